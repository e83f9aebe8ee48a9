// Package corpus says what is searched and how a match is scored, apart from
// the engine that holds the postings.
package corpus

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/internal/topic"
	"kedge/vault"
)

const (
	// A passage is about one screen of text, from a few records at most.
	passageLength  = 1400
	passageRecords = 3
)

// Passage is a run of words from one anchor.
type Passage struct {
	ID      string    `json:"id"`
	Session string    `json:"session"`
	Anchor  string    `json:"anchor"`
	Time    time.Time `json:"time"`
	// Source is set for a passage from a summary or an abandoned branch.
	Source string        `json:"source,omitempty"`
	Parts  []vault.Entry `json:"parts"`
	Cues   prose.Cue     `json:"cues"`
	Weight float64       `json:"weight"`
}

// Text is the passage with each part under its speaker.
func (p *Passage) Text() string {
	var parts []string
	for _, part := range p.Parts {
		parts = append(parts, part.Speaker()+": "+part.Text)
	}
	return strings.Join(parts, "\n")
}

// Records lists the transcript records that it quotes.
func (p *Passage) Records() []string {
	var records []string
	for _, part := range p.Parts {
		records = append(records, part.Record)
	}
	return vault.Distinct(records)
}

// Terms are the passage's words.
func (p *Passage) Terms() (all []string) {
	for _, part := range p.Parts {
		all = append(all, terms.Of(part.Text)...)
	}
	return all
}

// Tags are terms that no text can produce, for narrowing a search.
func (p *Passage) Tags() (tags []string) {
	if p.Source != "" {
		return nil
	}
	tags = []string{Said, Spans(p.Session, p.Time)[0]}
	if p.Cues.Has(prose.Amends) {
		tags = append(tags, Amending)
	}
	return tags
}

const (
	// Amending tags the passages that change something settled earlier.
	Amending = "!amending"
	// Said tags the passages that were said live, and not rewound.
	Said = "!said"
	// AnyPassage narrows a search to passages, whatever their source.
	AnyPassage = "!passage"
	// Concluded tags every conclusion.
	Concluded = "!concluded"
)

// Spans are the tags of a session's passages in the half hour around a moment,
// and in the next, so that a long session need not be read whole.
func Spans(session string, at time.Time) []string {
	span := at.Unix() / 1800
	return []string{fmt.Sprint("!span ", session, span), fmt.Sprint("!span ", session, span+1)}
}

// Passages cuts an anchor's words, and the errors that its tools met, into passages.
func Passages(a *vault.Anchor) []*Passage {
	var passages []*Passage
	var open *Passage
	length := 0
	for i, entry := range a.Entries {
		if entry.Outcome == vault.Failed || entry.Outcome == vault.FailedQuietly {
			entry = vault.Entry{Role: vault.RoleTool, Record: entry.Record, Text: text.Clip(entry.Text, 200) + "\n" + text.Clip(entry.Detail, 400)}
		} else if !entry.Spoken() || a.Refused(i) || a.Mark && entry.Role != vault.RoleMark {
			continue
		}
		for _, piece := range pieces(entry.Text) {
			if open == nil || length+len(piece) > passageLength || len(open.Parts) == passageRecords || aside(entry.Role) != aside(open.Parts[0].Role) {
				open, length = &Passage{
					ID: fmt.Sprintf("%s/%s/%d", a.Session, a.ID, len(passages)), Session: a.Session, Anchor: a.ID,
					Time: a.Time.Time, Source: a.Quote(entry, "").Source,
				}, 0
				passages = append(passages, open)
			}
			open.Parts = append(open.Parts, vault.Entry{Role: entry.Role, Record: entry.Record, Text: piece})
			length += len(piece)
			if cues, weight := prose.Weigh(piece); entry.Role != vault.RoleTool {
				open.Cues, open.Weight = open.Cues|cues, max(open.Weight, weight*Trust(entry.Role))
			}
		}
	}
	return passages
}

// aside is true for what is not part of the conversation proper.
func aside(role vault.Role) bool { return role == vault.RoleThinking || role == vault.RoleTool }

// Trust is how likely words in a role are to be a settled statement. Thinking
// tries things out, and briefs and summaries repeat what was said elsewhere.
func Trust(role vault.Role) float64 {
	switch role {
	case vault.RoleUser, vault.RoleAssistant, vault.RoleMark:
		return 1
	case vault.RolePlan:
		return 0.7
	}
	return 0.5
}

// pieces cuts a long text at paragraphs, lines or words, whichever is first possible.
func pieces(s string) (found []string) {
	for len(s) > passageLength {
		cut := len(strings.ToValidUTF8(s[:passageLength], ""))
		for _, gap := range []string{"\n\n", "\n", ". ", " "} {
			if at := strings.LastIndex(s[:passageLength], gap); at > passageLength/3 {
				cut = at + len(gap)
				break
			}
		}
		cut = max(cut, 1)
		found, s = append(found, strings.TrimSpace(s[:cut])), s[cut:]
	}
	return append(found, strings.TrimSpace(s))
}

// ConclusionTerms are the words that find a conclusion. Its claim, cues and
// rejected options count twice.
func ConclusionTerms(c *vault.Conclusion) []string {
	return append(Hit{Conclusion: c}.Fields().Weighted(), Concluded)
}

// Fields are a document's terms, in order.
type Fields struct {
	// Title is what a conclusion is about, and Text the rest of it, or a passage's words.
	Title, Text []string
	Tags        []string
}

// Weighted is the terms with those of the title twice.
func (f Fields) Weighted() []string { return slices.Concat(f.Title, f.Title, f.Text) }

// Fields returns what the index holds of a hit's document.
func (h Hit) Fields() Fields {
	if h.fields != nil {
		return *h.fields
	}
	if h.Passage != nil {
		return Fields{Text: h.Passage.Terms(), Tags: h.Passage.Tags()}
	}
	c := h.Conclusion
	claim := topic.Without(c.Claim)
	title := slices.Concat([]string{claim}, c.Cues, c.Linked(vault.About))
	// Every note of one piece of work has its topic, so that is not what this one is about.
	rest := []string{strings.TrimSuffix(c.Claim, claim), c.Why, c.Fix, c.Surprise}
	for _, rejected := range c.Rejected {
		title = append(title, rejected.Option)
		rest = append(rest, rejected.Because)
	}
	for _, premise := range c.AllPremises() {
		rest = append(rest, premise.Text)
	}
	for _, evidence := range c.Evidence {
		if !strings.Contains(c.Claim+" "+c.Why, prose.Plain(evidence.Quote)) {
			rest = append(rest, evidence.Quote)
		}
	}
	rest = slices.Concat(rest, c.Open, c.Tags, c.Refs, c.Paths())
	return Fields{terms.Of(strings.Join(title, "\n")), terms.Of(strings.Join(rest, "\n")), []string{Concluded}}
}
