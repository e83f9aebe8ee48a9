package review

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/checkkind"
	"kedge/internal/text"
	"kedge/vault"
)

// The keys that a person may write at each level of a conclusion's file.
const (
	noteKeys     = "kind claim why basis premises rejected open surprise fix tags refs files cues links evidence"
	rejectedKeys = "option because premises"
	premiseKeys  = "text check"
	checkKeys    = "kind file key value"
)

// synonyms maps the words that people use to the keys that they may mean.
var synonyms = map[string]string{
	"check": "premises", "checks": "premises", "assumes": "premises", "assumptions": "premises",
	"version": "value", "range": "value", "path": "file", "name": "key", "package": "key",
	"type": "kind", "reason": "why", "title": "claim",
}

// Slips names the keys that an edit adds to a conclusion and that kedge would ignore. A person
// may add keys of their own at the top, so there only one that resembles a known key counts.
func Slips(c *vault.Conclusion, markdown []byte) []string {
	edited, err := vault.ParseConclusion(markdown, filepath.Base(c.Path))
	if err != nil {
		return nil
	}
	var known []string
	if old, err := vault.ReadConclusion(c.Path); err == nil {
		known = slipsIn(old)
	}
	return slices.DeleteFunc(slipsIn(edited), func(slip string) bool { return slices.Contains(known, slip) })
}

func slipsIn(c *vault.Conclusion) (slips []string) {
	look := func(unknown vault.Unknown, where, keys string) {
		for _, key := range slices.Sorted(maps.Keys(unknown)) {
			slip := fmt.Sprintf("`%s:`%s is ignored", text.Clip(key, 40), where)
			if meant := keyMeant(key, strings.Fields(keys)); meant != "" {
				slips = append(slips, fmt.Sprintf("%s: did you mean `%s:`?", slip, meant))
			} else if keys != noteKeys {
				slips = append(slips, slip+": the keys there are "+strings.ReplaceAll(keys, " ", ", "))
			}
		}
	}
	look(c.Unknown, "", noteKeys)
	for _, rejected := range c.Rejected {
		look(rejected.Unknown, " in a rejected option", rejectedKeys)
	}
	for _, premise := range c.AllPremises() {
		look(premise.Unknown, " in a premise", premiseKeys)
		if premise.Check == nil {
			continue
		}
		// A check of a later release's kind has keys of its own.
		if _, known := checkkind.Named(premise.Check.Kind); known {
			look(premise.Check.Unknown, " in a check", checkKeys)
		}
	}
	return vault.Distinct(slips)
}

func keyMeant(key string, keys []string) string {
	if slices.Contains(keys, synonyms[key]) {
		return synonyms[key]
	}
	return text.Nearest(key, keys)
}
