package pack

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

// The labels that scripts and people look for.
const (
	labelBroken    = "NO LONGER HOLDS"
	labelReopened  = "REOPENED"
	labelOutdated  = "OUTDATED"
	labelContested = "CONTESTED"
	partlyChecked  = "partly checked"
)

const (
	maxReason = 600
	maxAside  = 200
	maxAsides = 3
)

func sentence(s string) string {
	s = text.Line(s)
	if last, _ := utf8.DecodeLastRuneInString(s); strings.ContainsRune(".!?…。", last) {
		return s
	}
	return s + "."
}

// clause fits a sentence into another. A name or an acronym keeps its capital.
func clause(s string) string {
	s = strings.TrimRight(text.Clip(text.Line(s), maxAside), ".")
	word, _, _ := strings.Cut(s, " ")
	if strings.Contains(" A An The It We There Only One All Each Every No Our This That They ", " "+word+" ") && word != "" {
		return string(unicode.ToLower(rune(s[0]))) + s[1:]
	}
	return s
}

func tag(c *vault.Conclusion) string { return "[" + ident.Short(c.ID) + "]" }

var sourceLabels = map[string]string{
	vault.FromSummary:   "from a summary",
	vault.FromAbandoned: "from a rewound branch",
	vault.FromEdit:      "quote edited",
}

// standing lists what a reader must know to weigh a claim.
func standing(c *vault.Conclusion) (labels []string) {
	if c.Status == vault.Unreviewed {
		labels = append(labels, "unreviewed")
	}
	if c.Basis == vault.Suspected {
		labels = append(labels, "suspected")
	}
	if c.Kind != vault.Decision && c.Kind != vault.Gotcha && c.Kind != vault.Convention {
		labels = append(labels, strings.ReplaceAll(c.Kind, "-", " "))
	}
	if len(c.Evidence) > 0 && sourceLabels[c.Evidence[0].Source] != "" {
		labels = append(labels, sourceLabels[c.Evidence[0].Source])
	}
	if c.Due() {
		labels = append(labels, "due for review")
	}
	return labels
}

func aside(c *vault.Conclusion) string {
	if labels := standing(c); len(labels) > 0 {
		return " (" + strings.Join(labels, ", ") + ")"
	}
	return ""
}

func holds(p vault.Premise) bool { return p.Verdict == vault.Holds }

// checkLabel claims no more than was checked. A conclusion's verdict passes over premises without a check.
func checkLabel(c *vault.Conclusion) string {
	switch {
	case !slices.ContainsFunc(c.Premises, holds):
		return string(vault.Unchecked)
	case slices.ContainsFunc(c.Premises, func(p vault.Premise) bool { return !holds(p) }):
		return partlyChecked
	}
	return string(vault.Holds)
}

// assumptions lists the unchecked premises that a line does not say already.
func assumptions(c *vault.Conclusion, line string) (assumed []string) {
	for _, premise := range c.Premises {
		said := strings.Contains(text.Letters(line), text.Letters(premise.Text))
		if premise.Verdict == vault.Unchecked && (!said || checkLabel(c) == partlyChecked) {
			assumed = append(assumed, clause(premise.Text))
		}
	}
	return assumed
}

// noteLine words a conclusion that is neither broken nor outdated. A brief one has its claim and fix alone.
func noteLine(c *vault.Conclusion, questions []string, brief bool) string {
	line := strings.Join(append([]string{checkLabel(c)}, standing(c)...), ", ") + " " + tag(c) + " " + sentence(c.Claim)
	add := func(label string, parts ...string) {
		if parts = vault.Distinct(parts); len(parts) > 0 {
			line += " " + label + ": " + sentence(strings.Join(parts[:min(len(parts), maxAsides)], "; "))
		}
	}
	if c.Changed != "" {
		line += " " + sentence(text.Clip(c.Changed, maxAside))
	}
	if brief {
		add("Why", text.Clip(c.FurtherReason(), maxAside))
		add("Fix", text.Clip(c.Fix, maxAside*2))
		if checkLabel(c) == partlyChecked {
			add("Assumes, unchecked", assumptions(c, line)...)
		}
		return line
	}
	add("Why", text.Clip(c.FurtherReason(), maxReason))
	add("Fix", text.Clip(c.Fix, maxReason))
	var losers []string
	for _, rejected := range c.Rejected {
		switch {
		case rejected.Reopened:
		case !strings.Contains(text.Letters(line), text.Letters(rejected.Because)):
			losers = append(losers, fmt.Sprintf("%s (%s)", clause(rejected.Option), clause(rejected.Because)))
		case !strings.Contains(line, rejected.Option):
			losers = append(losers, clause(rejected.Option))
		}
	}
	add("Assumes, unchecked", assumptions(c, line)...)
	add("Not", losers...)
	if len(questions) > 0 {
		add("Open", text.Clip(questions[0], maxAside))
	}
	if !c.Created.IsZero() {
		line += " " + text.ShortDate(c.Created.Time)
	}
	return line
}

// failure says what the first broken premise assumed and what was found.
func failure(premises []vault.Premise) string {
	for _, premise := range premises {
		if premise.Verdict == vault.Broken {
			return clause(premise.Text) + "; " + sentence(premise.Found)
		}
	}
	return ""
}

func brokenLine(c *vault.Conclusion) string {
	label := labelBroken
	if c.Kind == vault.DeadEnd && c.Origin == vault.ByRules {
		// Rules store a lone rejection as a claim, and its breaking opens the option again.
		label = labelReopened
	}
	return fmt.Sprintf("%s %s%s %s It assumed %s", label, tag(c), aside(c), sentence(text.Clip(c.Claim, maxAside*2)), failure(c.Premises))
}

func reopenedLine(c *vault.Conclusion, r vault.Rejected) string {
	return fmt.Sprintf("%s %s%s %s lost because %s", labelReopened, tag(c), aside(c), strings.TrimRight(text.Clip(r.Option, maxAside), "."), failure(r.Premises))
}

func contestedLine(a, b *vault.Conclusion) string {
	side := func(c *vault.Conclusion, other *vault.Conclusion) string {
		line := tag(c) + aside(c) + " " + sentence(text.Clip(c.Claim, maxAside*2))
		if !c.Created.IsZero() {
			line += " (" + text.ShortDate(c.Created.Time) + ")"
		}
		for _, link := range c.Links {
			if link.To == other.ID && link.Rel == vault.Contradicts && link.Note != "" {
				line += " Note: " + sentence(text.Clip(link.Note, maxAside))
			}
		}
		return line
	}
	return fmt.Sprintf("%s %s Against: %s Nobody has settled this.", labelContested, side(a, b), side(b, a))
}
