package offer

import (
	"slices"
	"strings"
	"unicode"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/terms"
)

// A label further into a clause than this is more likely a count or an article.
const labelReach = 7

var ordinals = []string{
	"first former erste ersten premier première primero primera primeiro primeira первый первое",
	"second latter zweite zweiten deuxième seconde segundo segunda второй второе",
	"third dritte dritten troisième tercero tercera terceiro terceira третий третье",
	"fourth vierte vierten quatrième cuarto cuarta quarto quarta четвёртый",
}

var (
	clauseEnd = lazy.Regexp(`[,;!?\n，。；！？]|\.(\s|$)| [—–-] |\b(?:but|because|since|then)\b`)
	token     = lazy.Regexp(`[#(]?[\p{Latin}\p{Cyrillic}\d][\p{Latin}\p{Cyrillic}\d'_./-]*\)?`)
	// Numerals of scripts without spaces, as in 第二个.
	numerals = strings.NewReplacer("第一", " 1 ", "第二", " 2 ", "第三", " 3 ", "第四", " 4 ", "１", "1", "２", "2", "３", "3", "４", "4")
	refuses  = lazy.Regexp(`(?i)(^|\s)(not|no|never|skip|without|except|nicht|kein|pas|não|не)\s|n't |不要|不用`)
)

// Pick is what a reply does with a list. Options are given by their position.
type Pick struct {
	*List
	Chosen, Refused []int
	// Bare is true if the reply holds little but the labels.
	Bare bool
}

// ByLabel finds the options that a reply names by number, letter or ordinal.
// It takes the last list that has such labels.
func ByLabel(lists []*List, reply string) (Pick, bool) {
	reply = numerals.Replace(reply)
	named := func(l *List) bool { return l.Word != "" && strings.Contains(strings.ToLower(reply), l.Word) }
	if slices.ContainsFunc(lists, named) {
		lists = slices.DeleteFunc(slices.Clone(lists), func(l *List) bool { return !named(l) })
	}
	// Bullets are more often remarks than options, so they are tried last.
	for _, bulleted := range []bool{false, true} {
		for _, l := range slices.Backward(lists) {
			if bulleted != (l.Style == Bullets) {
				continue
			}
			if p := l.pick(reply, l.labelsIn); len(p.Chosen)+len(p.Refused) > 0 {
				p.Bare = len(token().FindAllString(reply, -1)) <= 3
				return p, true
			}
		}
	}
	return Pick{}, false
}

// ByName finds the options that a reply names by a word which no other option has.
func (l *List) ByName(reply string) Pick { return l.pick(reply, l.namesIn) }

func (l *List) pick(reply string, find func(clause string) []int) Pick {
	p := Pick{List: l}
	clauses := clauseEnd().Split(reply, -1)
	for _, clause := range clauses[:min(len(clauses), 3)] {
		wanted, unwanted := clause, ""
		if at := refuses().FindStringIndex(clause); at != nil {
			wanted, unwanted = clause[:at[0]], clause[at[1]:]
		} else if loser := prose.Loser(clause); loser != "" {
			wanted, unwanted, _ = strings.Cut(clause, loser)
			unwanted = loser + unwanted
		}
		p.Chosen = append(p.Chosen, find(wanted)...)
		p.Refused = append(p.Refused, find(unwanted)...)
	}
	slices.Sort(p.Chosen)
	p.Chosen = slices.Compact(p.Chosen)
	return p
}

func (l *List) labelsIn(clause string) (found []int) {
	words := token().FindAllString(clause, labelReach+1)
	for i, word := range words[:min(len(words), labelReach)] {
		next := ""
		if i+1 < len(words) {
			next = strings.ToLower(words[i+1])
		}
		// A label before a noun counts that noun: "3 workers", "a cache", "second thought".
		closed := next == "" || strings.HasSuffix(word, ")") || len(next) == 1 || len(terms.SetOf(next)) == 0 || prose.SmallTalk(next) ||
			slices.Contains([]string{"one", "option", "approach", "und", "et", l.Word}, next)
		if position, is := l.positionOf(strings.Trim(word, "()"), next); is && closed && position < len(l.Options) {
			found = append(found, position)
		}
	}
	return found
}

func (l *List) positionOf(word, next string) (position int, isLabel bool) {
	lower := strings.ToLower(word)
	if at := slices.IndexFunc(ordinals, func(list string) bool { return slices.Contains(strings.Fields(list), lower) }); at >= 0 {
		// "Run it first" picks nothing, and "the first one" does.
		return at, at > 0 || lower != "first" || next == "one" || next == "option"
	}
	if len(word) != 1 || word == "0" || word == "a" && next != "" && next != "and" || !unicode.IsLetter(rune(word[0])) && !unicode.IsDigit(rune(word[0])) {
		return 0, false
	}
	style, position := positionOf(word)
	return position, style == l.Style
}

func (l *List) namesIn(clause string) (found []int) {
	said := prose.Subject(clause)
	for i, option := range l.Options {
		own := prose.Subject(option.Title)
		size := len(own)
		for n, other := range l.Options {
			for term := range prose.Subject(other.Title) {
				if n != i {
					delete(own, term)
				}
			}
		}
		if shared := own.Shared(said); shared >= 2 || shared == 1 && (size <= 3 || len(said) == 1) {
			found = append(found, i)
		}
	}
	return found
}

var bareLabel = lazy.Regexp(`(?i)^((\S+ ){0,3}(option|do|with|take|use|pick) )?\(?[1-9a-h][.)]?$`)

// IsLabel reports whether a reply is the label of an option, alone or as in "let's do b".
func IsLabel(reply string) bool { return bareLabel().MatchString(reply) }
