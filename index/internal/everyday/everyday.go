// Package everyday knows how often programmers use a word when they write about their work.
package everyday

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"kedge/internal/terms"
)

// Rarest is the rarity of every term that the table lacks.
const Rarest = 17

// The table has a line for each rarity: the number, and its terms, each followed by a space.
// It is searched as it is, so that it costs nothing at the start of a hook. ./count makes it.
//
//go:embed rarity.txt
var table string

// asking is the vocabulary of asking for any change to any program and of handing it in, which commit messages have little of.
var asking = sync.OnceValue(func() terms.Set {
	return terms.SetOf(`add fix make change update create write run use check look see get set try need want help show tell find
		give go work think know code file test function thing way like new good ok okay yes yeah thanks now still also something
		implement existing without break behaviour one two first time sure right ahead continue done keep put explain maybe hmm
		actually really great perfect anything everything else got say said happen going
		git github commit push pull branch merge rebase pr repo review lint ci`)
})

// Asks reports whether a term belongs to any request, whatever it is about.
func Asks(term string) bool { return asking()[term] }

// Rarity is how surprising a term is, in bits: one term in 2 to this power is this one.
func Rarity(term string) float64 {
	const askingRarity = 7
	if Asks(term) {
		return askingRarity
	}
	at := strings.Index(table, " "+term+" ")
	if at < 0 {
		return Rarest
	}
	line := table[strings.LastIndexByte(table[:at], '\n')+1:]
	number, _, _ := strings.Cut(line, " ")
	// count writes a number at the start of every line.
	rarity, _ := strconv.ParseFloat(number, 64)
	return rarity
}
