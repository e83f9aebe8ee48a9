// Command count prints the table of package everyday, from the commit messages of the git
// repositories that it is given. docs/measurements.md names those that were used.
package main

import (
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"kedge/index/internal/everyday"
	"kedge/internal/terms"
)

const termsPerLine = 14

// notTalk matches trailers, addresses and the lines of a template.
var notTalk = regexp.MustCompile(`(?m)^[\w-]+-(?i:by|id|on):.*|^#.*|\S+(?:@|://)\S+`)

func main() {
	var projects []map[string]float64
	for _, repository := range os.Args[1:] {
		messages, err := exec.Command("git", "-C", repository, "log", "-z", "--no-merges", "-n20000", "--format=%B").Output()
		if err != nil {
			log.Fatalf("reading the log of %s: %v", repository, err)
		}
		projects = append(projects, rates(string(messages)))
	}
	byRarity := map[float64][]string{}
	for term := range union(projects) {
		rarity := math.Round(-2*math.Log2(medianRate(projects, term))) / 2
		if rarity < everyday.Rarest {
			byRarity[rarity] = append(byRarity[rarity], term)
		}
	}
	for _, rarity := range slices.Sorted(maps.Keys(byRarity)) {
		slices.Sort(byRarity[rarity])
		for line := range slices.Chunk(byRarity[rarity], termsPerLine) {
			fmt.Printf("%g %s .\n", rarity, strings.Join(line, " "))
		}
	}
}

// rates counts a term once in a message, since a word that has come up tends to come up again.
func rates(messages string) map[string]float64 {
	counts := map[string]float64{}
	total := 0.0
	for message := range strings.SplitSeq(messages, "\x00") {
		for term := range terms.SetOf(notTalk.ReplaceAllString(message, "")) {
			counts[term]++
			total++
		}
	}
	for term := range counts {
		counts[term] /= total
	}
	return counts
}

func union(projects []map[string]float64) map[string]float64 {
	all := map[string]float64{}
	for _, project := range projects {
		maps.Copy(all, project)
	}
	return all
}

// medianRate leaves out the words that are everyday in one project alone.
func medianRate(projects []map[string]float64, term string) float64 {
	var all []float64
	for _, project := range projects {
		all = append(all, project[term])
	}
	slices.Sort(all)
	return all[len(all)/2]
}
