package deps

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// lockedGem is one entry of a Gemfile.lock.
type lockedGem struct {
	Version string
	Source  gemSource
}

// parseGemLock returns the entries of each gem. A gem has several only if its
// platforms have different versions.
func parseGemLock(content string) (map[string][]lockedGem, error) {
	gems := map[string][]lockedGem{}
	var from gemSource
	complete := false
	for line := range strings.Lines(content) {
		text := strings.TrimSpace(line)
		indent := len(line) - len(strings.TrimLeft(line, " "))
		key, value, _ := strings.Cut(text, " ")
		switch {
		case text == "":
		case indent == 0:
			from = gemSource{Kind: text}
			complete = complete || text == "DEPENDENCIES"
		case indent == 2 && key == "remote:" && from.Kind != "GEM":
			from.Remote = value
		case indent == 2 && key == "ref:":
			from.Revision = value
		case indent == 2 && (key == "branch:" || key == "tag:"):
			from.Revision = cmp.Or(from.Revision, value)
		case indent == 4:
			// A platform follows the first hyphen. A pre-release is written with a dot.
			version, _, _ := strings.Cut(strings.Trim(value, "()"), "-")
			entry := lockedGem{version, from}
			if !slices.Contains(gems[key], entry) {
				gems[key] = append(gems[key], entry)
			}
		}
	}
	if !complete {
		return nil, errors.New("it has no DEPENDENCIES section")
	}
	return gems, nil
}
