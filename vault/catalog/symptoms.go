package catalog

import (
	"slices"
	"strings"

	"kedge/internal/symptom"
	"kedge/vault"
)

// A cue shorter than these would match errors that it has nothing to do with.
const (
	minSymptomWords = 3
	// minSymptomLength is for a cue with capitals, as the name of an error has.
	minSymptomLength = 12
)

// KnowsErrors reports whether OnError could find anything.
func (c *Catalog) KnowsErrors() bool { return len(c.lines(keySymptoms)) > 0 }

// OnError lists the live gotchas whose symptom is in a tool's output.
func (c *Catalog) OnError(output string) (ids []string) {
	printed := symptom.Read(output)
	for _, l := range c.lines(keySymptoms) {
		if printed.Shows(symptom.Parse(l.value())) {
			ids = append(ids, l.id())
		}
	}
	return vault.Distinct(ids)
}

func (r *record) addSymptoms(c *vault.Conclusion) {
	messages := slices.Clone(c.Cues)
	for _, evidence := range c.Evidence {
		if evidence.Speaker == string(vault.RoleTool) && c.Origin != vault.ByTools {
			messages = append(messages, evidence.Quote)
		}
	}
	for _, message := range messages {
		s := symptom.Of(message)
		named := len(s.Wording) >= minSymptomLength && strings.ToLower(message) != message
		if named || len(strings.Fields(s.Wording)) >= minSymptomWords {
			r.addValue(keySymptoms, s.String())
		}
	}
}
