package pack

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// A step that is cut shorter than this no longer says what to do.
	shortestStep = 60
	longestStep  = 400
)

// stillApplies is true for another session's handover that is recent and whose branch lives on.
func (b *Builder) stillApplies(h *vault.Handover) bool {
	return h.ID != b.Session && time.Since(h.Time.Time) < vault.TaskLifetime && !b.Catalog.Project.BranchGone(h)
}

// offerHandover offers what is still open of a handover, in at most two thirds of a budget.
func (b *Builder) offerHandover(h *vault.Handover, budget int) {
	// What a note in this pack says, or takes back, is not repeated as of last time.
	ruledOut := terms.SetOf(string(h.RuledOut))
	if len(ruledOut) > 0 && slices.ContainsFunc(b.items, func(item *Item) bool { return ruledOut.Within(terms.SetOf(item.Text)) >= 0.6 }) {
		h.RuledOut = ""
	}
	closed := func(step string) bool { return b.Catalog.StepClosed(h, step) }
	for _, part := range h.Parts() {
		*part.Text = vault.PhraseOf(slices.DeleteFunc(part.Text.Steps(), closed))
	}
	if h.Empty() {
		return
	}
	b.barIfUnreviewed(b.offer(&Item{
		Key:     "handover!" + h.ID,
		Text:    fittedHandover(h, budget*2/3),
		Rank:    urgent + 50,
		Why:     "the last handover on this branch",
		section: closing,
	}))
}

// fittedHandover shortens every step before it leaves any out.
func fittedHandover(h *vault.Handover, room int) string {
	length := longestStep
	count := len(h.Steps()) + len(h.InFlight.Steps())
	for {
		line := handoverLine(h, length, max(1, count))
		switch {
		case text.Units(line) <= room || length == shortestStep && count <= 1:
			return line
		case length > shortestStep:
			length = max(shortestStep, length*3/4)
		default:
			count--
		}
	}
}

// handoverLine tells up to count steps of each part, each cut to a length.
func handoverLine(h *vault.Handover, length, count int) string {
	line := "Last time (" + text.Ago(h.Time.Time) + "):"
	if h.Branch != "" {
		line = fmt.Sprintf("Last time (branch %s, %s):", h.Branch, text.Ago(h.Time.Time))
	}
	for _, part := range h.Parts() {
		steps := part.Text.Steps()
		var told []string
		for i, step := range steps[:min(len(steps), count)] {
			step = sentence(text.Clip(step, length))
			if len(steps) > 1 {
				step = fmt.Sprintf("(%d) %s", i+1, step)
			}
			told = append(told, step)
		}
		if len(steps) > count {
			told = append(told, fmt.Sprintf("%d more: kedge work.", len(steps)-count))
		}
		if len(told) > 0 {
			line += " " + part.Label + ": " + strings.Join(told, " ")
		}
	}
	return line
}
