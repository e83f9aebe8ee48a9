package pack

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/offer"
	"kedge/internal/prose"
	"kedge/internal/reply"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

// The limits of what is shown beside a person's words.
const (
	askedLength    = 240
	optionLength   = 160
	declinedLength = 60
)

// A turn up to this long loses no rank for its length.
const shortTurn = 400

// turn is what the person said on one matter, as a line with what it answered.
type turn struct {
	reply.Reply
	entry   int
	line    string
	subject terms.Set
	// changes is true for words that may go back on earlier ones.
	changes bool
	// opens is true for the session's first turn, which sets its task.
	opens  bool
	chosen bool
}

// addTurns reads one of the person's entries.
func (c *conversation) addTurns(e vault.Entry) {
	for _, r := range reply.Read(e.Text, c.recent[max(0, len(c.recent)-recentMessages):]) {
		t := &turn{Reply: r, entry: c.entries, opens: len(c.turns) == 0}
		c.last.answers = append(c.last.answers, t)
		t.Words = c.soundWords(e.Record, r)
		if c.refused != "" {
			t.Force = max(t.Force, reply.Choice)
		}
		if t.Words == "" || t.Force == reply.None {
			continue
		}
		if t.opens {
			t.Force = max(t.Force, reply.Choice)
		}
		answered := t.answered(c.refused)
		if c.withdrawn.has(c.last.Record, answered) {
			if prose.SmallTalk(t.Words) || offer.IsLabel(t.Words) {
				continue
			}
			answered = ""
		}
		t.line = text.Line(speakerLabel(e.Role) + " " + t.Words + " " + answered)
		t.subject = prose.Subject(t.Words)
		cues, _ := prose.Weigh(t.Words)
		t.changes = t.Force >= reply.Choice || cues.Has(prose.Negates|prose.Contrasts)
		// Words that were said again count where they were said last.
		c.turns = slices.DeleteFunc(c.turns, func(earlier *turn) bool { return earlier.line == t.line })
		c.turns = append(c.turns, t)
	}
}

// soundWords is a reply without its sentences that have been withdrawn.
func (c *conversation) soundWords(record string, r reply.Reply) string {
	if r.Asked {
		if c.withdrawn.has(record, r.To+r.Words) {
			return ""
		}
		return r.Words
	}
	if !c.withdrawn.has(record, r.Words) {
		return r.Words
	}
	words := r.Words
	for _, s := range prose.Sentences(words) {
		if c.withdrawn.has(record, s.Text) {
			words = strings.Replace(words, s.Text, "…", 1)
		}
	}
	if words == r.Words || prose.SmallTalk(words) {
		return ""
	}
	return words
}

// answered says, in brackets, what a turn took up or turned down. It may be empty.
func (t *turn) answered(refused string) string {
	var parts []string
	if refused != "" {
		parts = append(parts, "refusing "+text.Clip(refused, askedLength))
	} else if t.To != "" {
		parts = append(parts, "in reply to "+quoted(t.To, askedLength))
	}
	for _, option := range t.Chosen {
		switch {
		case !t.Asked:
			described := strings.TrimSuffix(option.Title+": "+option.Detail, ": ")
			parts = append(parts, "picks "+quoted(described, optionLength))
		case option.Detail != "" && len(t.Chosen) == 1:
			parts = append(parts, "that is "+quoted(option.Detail, optionLength))
		}
	}
	var declined []string
	for _, option := range t.Declined[:min(len(t.Declined), maxAsides)] {
		declined = append(declined, quoted(option.Title, declinedLength))
	}
	if declined != nil {
		parts = append(parts, "not "+strings.Join(declined, ", "))
	}
	if parts == nil {
		return ""
	}
	return "[" + strings.Join(parts, "; ") + "]"
}

func quoted(words string, limit int) string { return `"` + text.Clip(prose.Plain(words), limit) + `"` }

// quotes is true for a sentence that the restored turn already shows.
func (t *turn) quotes(s prose.Sentence) bool {
	return t.chosen && strings.Contains(t.line, strings.TrimRight(prose.Plain(s.Text), "."))
}

// overrules is true for a sentence, of the message that the turn answers, which
// speaks for what the person did not take. Alone it would read as what was settled.
func (t *turn) overrules(s prose.Sentence) bool {
	words := prose.Plain(s.Text)
	if t.Objects && (strings.Contains(t.To, words) || !t.chosen && reply.Advises(s)) {
		return true
	}
	for _, option := range t.Declined {
		described := strings.Contains(option.Line, s.Text) || s.Heading != "" && strings.Contains(option.Line, s.Heading)
		if described {
			return true
		}
	}
	if len(t.Declined) == 0 || !reply.Advises(s) {
		return false
	}
	claim, _ := prose.Reason(words)
	claim, _, _ = strings.Cut(claim, " over ")
	options := offer.List{Options: slices.Concat(t.Chosen, t.Declined)}
	named := options.ByName(claim).Chosen
	return len(named) == 0 || named[len(named)-1] >= len(t.Chosen)
}

// worth ranks turns: by force, and within a force the short and the late first.
func (t *turn) worth(last int) float64 {
	if t.opens {
		return float64(reply.Rule) + 1
	}
	lateness := float64(t.entry) / float64(last)
	if t.Force == reply.Rule {
		// A rule from the start has stood longest, and a summary is likeliest to have lost it.
		lateness = max(lateness, 1-lateness)
	}
	return float64(t.Force) + 0.9*lateness - float64(max(0, len(t.Words)-shortTurn))/(2*shortTurn)
}

// fitTurns chooses whole turns of at least a force. A turn comes only together
// with the latest one that may override it.
func fitTurns(turns []*turn, least reply.Force, room int) (chosen []*turn) {
	candidates := slices.DeleteFunc(slices.Clone(turns), func(t *turn) bool { return t.chosen || t.Force < least })
	last := 1
	if len(turns) > 0 {
		last = turns[len(turns)-1].entry
	}
	slices.SortStableFunc(candidates, func(a, b *turn) int { return cmp.Compare(b.worth(last), a.worth(last)) })
	for _, t := range candidates {
		if t.chosen || lineCost(t.line) > room {
			continue
		}
		together := []*turn{t}
		cost := lineCost(t.line)
		if later := t.overriddenBy(turns); later != nil && !later.chosen {
			together = append(together, later)
			cost += lineCost(later.line)
		}
		if cost > room {
			continue
		}
		room -= cost
		for _, each := range together {
			each.chosen = true
		}
		chosen = append(chosen, together...)
	}
	return chosen
}

// overriddenBy returns the last later turn that comes back to t's subject and may change it, or nil.
func (t *turn) overriddenBy(turns []*turn) *turn {
	for _, later := range slices.Backward(turns) {
		if later.entry <= t.entry {
			break
		}
		shared := t.subject.Shared(later.subject)
		if later.changes && shared > 0 && 2*shared >= min(len(t.subject), len(later.subject)) {
			return later
		}
	}
	return nil
}
