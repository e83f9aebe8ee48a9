package documents

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"kedge/internal/text"
	"kedge/vault"
)

const (
	maxClaim = 500
	maxWhy   = 2000
)

var (
	// notOutcomes open as a decision's heading does, and are about something else.
	notOutcomes = []string{
		"decision driver", "decision maker", "decision-maker", "decision date", "decision status", "decision criteria",
		"decision record", "decision log", "entscheidungstr",
	}

	numbering = regexp.MustCompile(`(?i)^(?:[^\pL\d]*(?:(?:\pL+-)?adr(?:-\pL+)?[ #-]*|#|0)\d+[.:) –—-]+|` +
		`\d+(?:[.:)]| [–—-]) )\s*`)
	chosen = regexp.MustCompile(`(?is)^chosen option\b:?\s*(?:["“'](.+?)["”']` +
		`(?:[,.]\s*because\b:?\s*(.*)|\s+because\b:?\s*(.*)|[,.]?\s*$)|([^,]+),?\s*(?:because\s+(.*))?)`)
	verdictPattern = regexp.MustCompile(`(?im)^.*\b(we (have )?(decided|chose|will go|prefer|propose|recommend)|(chosen|preferred|recommended) (option|approach)|decision is)\b.*$`)
	turnedDown     = regexp.MustCompile(`(?i) (rather than|instead of|over|not|because) .*`)
)

// outcomeOf finds the section that gives the decision.
func outcomeOf(all []*section, titles []string) *section {
	others := slices.DeleteFunc(slices.Clone(all[2:]), func(s *section) bool { return s.titled(notOutcomes...) })
	return find(slices.Concat(all[:2], others), titles...)
}

// opening stands in for a decision that has no heading: the record's first prose that is no field.
func opening(all []*section) *section {
	for _, s := range all {
		blocks := slices.DeleteFunc(slices.Clone(s.blocks), labelled.MatchString)
		if len(blocks) > 0 && fieldOf(s.title) == "" {
			return &section{blocks: blocks}
		}
	}
	return &section{}
}

// readRecord reads a decision record. The first section is the preamble and the second the title.
func readRecord(file string, facts fields, all []*section) Document {
	title := numbering.ReplaceAllString(all[1].title, "")
	d := Document{Path: file, Proposal: vault.Proposal{Kind: vault.Decision, Basis: vault.Stated, Tags: []string{"adr"}}}
	outcome := outcomeOf(all, slices.Concat(decisionTitles, foreignDecisionTitles, outcomeTitles))
	if outcome.title == "" {
		outcome = opening(all)
	}
	decision := outcome.prose()
	for _, child := range below(all, outcome) {
		decision = cmp.Or(decision, child.prose())
	}
	context := text.Clip(find(all, contextTitles...).prose(), maxWhy/2)
	firstBlock := ""
	if len(outcome.blocks) > 0 {
		firstBlock = text.Line(outcome.blocks[0])
	}
	if match := chosen.FindStringSubmatch(firstBlock); match != nil && strings.Trim(match[1]+match[4], ": ") != "" {
		option := strings.Trim(cmp.Or(match[1], match[4]), `"“”`)
		reason := reasonFor(option, cmp.Or(match[2], match[3], match[5]), outcome, all)
		d.Proposal.Claim = title + ": " + sentence(option)
		d.Proposal.Why = strings.TrimSpace(sentence(reason) + "\n\n" + context)
		d.Proposal.Rejected = d.losers(option, all)
	} else {
		first, rest := lead(decision)
		d.Proposal.Claim = strings.TrimSuffix(title+": "+first, ": ")
		d.Proposal.Why = strings.TrimSpace(context + "\n\n" + text.Clip(rest, maxWhy/2))
		winner := turnedDown.ReplaceAllString(first, "")
		if strings.HasSuffix(firstBlock, ":") {
			for _, item := range outcome.items {
				winner += " " + turnedDown.ReplaceAllString(item, "")
			}
		}
		// An exported record gives its whole claim as title, decision and winning option.
		if text.Letters(first) == text.Letters(title) {
			d.Proposal.Claim = first
			winner = first
		}
		d.Proposal.Rejected = d.losers(winner, all)
	}
	d.readRelations(facts, all)
	d.readStanding(facts[statusField], all)
	d.readDate(facts[dateField])
	return d
}

// lead splits a decision after its first paragraph, with the list that it introduces.
func lead(decision string) (first, rest string) {
	first, rest, _ = strings.Cut(decision, "\n\n")
	// Some records weigh their options first, and say further down which one won.
	verdict := verdictPattern.FindString(rest)
	if verdict != "" && !verdictPattern.MatchString(first) && strings.Contains(strings.ToLower(first), "option") {
		return text.Clip(verdict, maxClaim), decision
	}
	introducesList := strings.HasSuffix(first, ":")
	for introducesList && rest != "" && len(first) < maxClaim/2 {
		var next string
		next, rest, _ = strings.Cut(rest, "\n\n")
		first += " " + strings.TrimRight(next, ".:") + ";"
	}
	if len(first) > maxClaim {
		rest = decision
	}
	return text.Clip(strings.TrimRight(first, ";:"), maxClaim), rest
}

// reasonFor looks past "because it comes out best (see below)".
func reasonFor(option, because string, outcome *section, all []*section) string {
	if because != "" && !strings.Contains(because, "see below") {
		return because
	}
	return cmp.Or(strings.Join(outcome.items, " "), verdicts(option, "good", all))
}
