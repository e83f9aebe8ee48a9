package documents

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	maxClaim = 500
	maxWhy   = 2000
)

var (
	decisionTitles = []string{"decision outcome", "decision:", "decisions", "decision", "proposal", "resolution"}

	numbering      = regexp.MustCompile(`(?i)^(?:(?:adr[ #-]*|#|0)\d+[.:) –—-]+|\d+(?:[.:)]| [–—-]) )\s*`)
	chosen         = regexp.MustCompile(`(?is)^chosen option:?\s*(?:["“'](.+?)["”'](?:[,.]\s*because\s+(.*)|\s+because\s+(.*)|[,.]?\s*$)|([^,]+),?\s*(?:because\s+(.*))?)`)
	verdictPattern = regexp.MustCompile(`(?im)^.*\b(we (have )?(decided|chose|will go|prefer|propose|recommend)|(chosen|preferred|recommended) (option|approach)|decision is)\b.*$`)
	turnedDown     = regexp.MustCompile(`(?i) (rather than|instead of|over|not) .*`)
)

// readRecord reads Nygard's form and MADR's. The first section is the preamble
// and the second the title.
func readRecord(file string, head header, all []*section) (Document, error) {
	title := numbering.ReplaceAllString(all[1].title, "")
	d := Document{Path: file, Proposal: vault.Proposal{Kind: vault.Decision, Basis: vault.Stated, Tags: []string{"adr"}}}
	outcome := find(all, decisionTitles...)
	if strings.HasPrefix(strings.ToLower(outcome.title), "decision driver") {
		others := slices.DeleteFunc(slices.Clone(all), func(s *section) bool { return s == outcome })
		outcome = find(others, decisionTitles...)
	}
	decision := outcome.prose()
	for _, child := range below(all, outcome) {
		decision = cmp.Or(decision, child.prose())
	}
	context := text.Clip(find(all, "context", "problem", "background").prose(), maxWhy/2)
	opening := ""
	if len(outcome.blocks) > 0 {
		opening = text.Line(outcome.blocks[0])
	}
	if match := chosen.FindStringSubmatch(opening); match != nil {
		option := strings.Trim(cmp.Or(match[1], match[4]), `"“”`)
		reason := reasonFor(option, cmp.Or(match[2], match[3], match[5]), outcome, all)
		d.Proposal.Claim = title + ": " + option + "."
		d.Proposal.Why = strings.TrimSpace(sentence(reason) + "\n\n" + context)
		d.Proposal.Rejected = losers(option, all)
	} else {
		first, rest := lead(decision)
		d.Proposal.Claim = strings.TrimSuffix(title+": "+first, ": ")
		d.Proposal.Why = strings.TrimSpace(context + "\n\n" + text.Clip(rest, maxWhy/2))
		winner := turnedDown.ReplaceAllString(first, "")
		// An exported record gives its whole claim as title, decision and winning option.
		if text.Letters(first) == text.Letters(title) {
			d.Proposal.Claim = first
			winner = first
		}
		d.Proposal.Rejected = losers(winner, all)
	}
	err := d.readStanding(head, all)
	return d, err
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

// verdicts joins an option's "Good, because" or "Bad, because" lines.
func verdicts(option, kind string, all []*section) string {
	var reasons []string
	for _, s := range below(all, find(all, "pros and cons")) {
		if terms.SetOf(s.title).Likeness(terms.SetOf(option)) < 0.8 {
			continue
		}
		for _, own := range append([]*section{s}, below(all, s)...) {
			for _, item := range own.items {
				_, reason, found := strings.Cut(item, "because ")
				if found && strings.HasPrefix(strings.ToLower(item), kind) {
					reasons = append(reasons, strings.TrimSuffix(reason, "."))
				}
			}
		}
	}
	return strings.Join(reasons, "; ")
}

// losers are the considered options but the one that is most like the winner.
func losers(winner string, all []*section) (rejected []vault.Rejected) {
	considered := find(all, "considered options", "options considered", "alternatives", "options")
	options := considered.items
	if len(options) == 0 {
		for _, child := range below(all, considered) {
			options = append(options, child.title)
		}
	}
	won := -1
	best := 0.0
	for i, option := range options {
		options[i], _, _ = strings.Cut(strings.ReplaceAll(option, " – ", " - "), " - ")
		own := terms.SetOf(options[i])
		wanted := terms.SetOf(winner)
		for term := range own {
			// People shorten a name once they have given it: Postgres for PostgreSQL.
			if slices.ContainsFunc(strings.Fields(winner), func(word string) bool {
				return len(text.Letters(word)) >= 5 && strings.HasPrefix(term, text.Letters(word))
			}) {
				wanted[term] = true
			}
		}
		fit := own.Likeness(wanted) + max(own.Within(wanted), wanted.Within(own))
		if fit > best && fit > 0.6 || text.Letters(options[i]) == text.Letters(winner) {
			won = i
			best = fit
		}
	}
	for i, option := range options[:min(len(options), vault.MaxItems)] {
		if i != won && option != "" {
			rejected = append(rejected, vault.Rejected{Option: text.Clip(option, 200), Because: verdicts(option, "bad", all)})
		}
	}
	return rejected
}
