package offline

import (
	"regexp"
	"slices"
	"strings"

	"kedge/index/corpus"
	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

// A longer prompt is mostly pasted.
const typedLength = 900

// rating is what is known about a statement while it is scored.
type rating struct {
	*statement
	// plain is the claim without Markdown; lower is claim and sequel, between spaces.
	plain, lower string
	// typed is true for the user's own words, and false for what they pasted.
	typed bool
	// reasoned is true for a decision that comes with its reason.
	reasoned, closes bool
	// midTurn is true for words before a tool call, which are mostly a guess at what it will show.
	midTurn bool
}

// rate says how likely a statement is to be worth keeping for months. own is its
// sentence, one of so many in its entry, and later is the rest of the turn.
func (s *statement) rate(own prose.Sentence, sentences int, later []vault.Entry) float64 {
	if !own.Cues.Has(argues) || s.cues.Has(prose.Asks) || len(s.subject) < 3 {
		return 0
	}
	role := s.entry.Role
	r := rating{
		statement: s, plain: prose.Plain(s.claim), lower: " " + strings.ToLower(prose.Plain(s.words())) + " ",
		typed:    role == vault.RoleUser && len(s.entry.Text) < typedLength && !strings.Contains(s.entry.Text, "```"),
		reasoned: s.cues.Has(prose.Decides) && s.cues.Has(prose.Explains|prose.Rejects|prose.Assumes),
		closes:   s.cues.Has(prose.Closes),
		midTurn:  role != vault.RoleUser && role != vault.RolePlan && slices.ContainsFunc(later, func(e vault.Entry) bool { return e.Role == vault.RoleTool }),
	}
	if own.Cues.Has(prose.Revises) && r.has(" make it ", " make that ") || !r.closes && r.passing(own, later) {
		return 0
	}
	score := (s.cues | prose.CuesIn(r.plain)&prose.Narrates).Weight() + min(1, prose.CuesIn(own.Heading).Weight()/3) + r.argument() + r.clarity() + r.durability()
	switch {
	case role != vault.RoleThinking:
		return score * corpus.Trust(role)
	case s.cues.Has(prose.Decides|prose.Settles) && sentences <= 3:
		// Current models say what they do between tool calls in short thinking blocks.
		return score * 0.9
	}
	return score * 0.4
}

func (r rating) has(parts ...string) bool { return text.ContainsAny(r.lower, parts...) }

func when(applies bool, weight float64) float64 {
	if applies {
		return weight
	}
	return 0
}

// passing is true for what nobody concluded, whatever its cues.
func (r rating) passing(own prose.Sentence, later []vault.Entry) bool {
	// "I'll use A because B" opens like narration, and is a decision with its reason.
	// "I need to drop A since we use B" only recalls one.
	main, _ := prose.Reason(own.Text)
	narrates := own.Cues.Has(prose.Narrates) && (!r.reasoned || !prose.CuesIn(main).Has(prose.Decides))
	// A pasted page, log or review is someone else's word, unless it decides or argues.
	quoted := r.entry.Role == vault.RoleUser && !r.typed && !r.cues.Has(prose.Decides|prose.Rejects|prose.Prescribes|prose.Explains)
	isEdit := func(e vault.Entry) bool { return r.anchor.ClassOf(e) == vault.ToolEdit }
	// The diff says what was wrong with the code that it mends.
	mended := r.midTurn && !r.cues.Has(prose.Decides|prose.Warns|prose.Rejects) && !r.has("root cause", "turned out", "turns out") &&
		slices.ContainsFunc(later[:min(len(later), 3)], isEdit)
	return narrates || quoted || mended || !r.reasoned && (momentPattern.MatchString(r.lower) || linePattern.MatchString(r.plain))
}

// argument weighs how firmly something is concluded, and by whom.
func (r rating) argument() float64 {
	return when(r.reasoned, 0.5) +
		when(r.reasoned && prose.Condition(r.plain) != "", 1) +
		when(r.reasoned && text.HasAnyPrefix(r.lower, " i'll ", " i will ") && !r.has(" let me", " first"), 2) +
		when(r.has("root cause is", "root cause was", "root cause:"), 3) +
		when(r.has("turned out", "turns out"), 1.75) +
		when(prose.RulesOut(r.plain) && r.cues.Has(prose.Explains), 0.75) +
		when(r.cues.Has(prose.Hedges) || r.has(" could ", " may ") || r.has(" must be ") && !r.typed, -0.75) +
		when(r.cues.Has(prose.Diagnoses) && !r.cues.Has(prose.Warns|prose.Explains|prose.Rejects|prose.Decides), -0.5) +
		// A reason alone mostly explains how the code works, which the code says too.
		when(!r.cues.Has(argues&^prose.Explains) && r.entry.Role == vault.RoleAssistant, -0.5) +
		when(r.midTurn && !r.cues.Has(prose.Decides|prose.Settles|prose.Warns), -1) +
		when(r.cues.Has(prose.Confirms) && r.turn > 1 && !r.midTurn && len(r.subject) >= 8, 1) +
		// The user's word is the decision.
		when(r.typed && r.cues.Has(prose.Decides|prose.Rejects|prose.Prescribes|prose.Warns|prose.Closes), 0.75) +
		when(r.typed && strings.HasPrefix(r.lower, " no ") && r.cues.Has(prose.Explains), 1.5) +
		when(r.typed && rulePattern.MatchString(r.plain), 1.25) +
		// What an approved plan gives a reason for has been decided.
		when(r.entry.Role == vault.RolePlan && r.has(" because "), 3)
}

// clarity weighs whether a reader who was not there can tell what it is about.
func (r rating) clarity() float64 {
	named, whole := prose.Names(r.plain), strings.ContainsAny(r.plain[max(0, len(r.plain)-3):], ".!。")
	return when(len(r.subject) >= 8, 0.5) +
		when(len(r.subject) < 6 && !r.typed && !r.reasoned, -0.75) +
		when(named, 0.75) +
		when(!named && !r.typed && !r.closes && !r.cues.Has(prose.Decides), -0.75) +
		when(text.HasAnyPrefix(r.lower, " if ", " with ", " once ", " when ", " since the ", " since this ", " without ", " check ", " summary", " key "), -1) +
		when(!whole && !r.typed && !r.closes, -2) +
		when(r.entry.Role != vault.RoleUser && r.has(" your ", " you ", " you'"), -0.25)
}

// durability weighs what ties a statement to its moment, or to a change that the diff shows.
func (r rating) durability() float64 {
	weight := when(linePattern.MatchString(r.plain), -2) +
		when(r.has(" the test ", " tests ", " existing test", " test command", " linter", " lint ", " unused", " compil", " typo", " assertion"), -0.75)
	if r.closes {
		return weight
	}
	return weight +
		when(r.has(" line ", " lines ", " above.", " above,", " above)", " below.", " below,", " below)", " here ", " here.", " here,", " option ", " step ", " my ", " pr ", " this test", " this commit", " this change", " same:", " earlier ", " #"), -0.75) +
		when(r.has(" now ", " still ", " current ", " recently", " we discussed") && !r.has("for now", "now on"), -0.5) +
		when(r.has("for now") && !r.cues.Has(prose.Decides), -1) +
		when(reportPattern.MatchString(r.plain) && !prose.CuesIn(r.plain).Has(prose.Decides), -2) +
		when(changePattern.MatchString(r.plain) && !r.typed, -1)
}

var (
	// rulePattern finds "always" and "never" said as an order.
	rulePattern = regexp.MustCompile(`(?i)(^|[:,] |\b(we|you|please|should|must|and) )(always|never)\b|from now on`)
	// momentPattern finds a suggestion, an offer, a forecast or a red test.
	momentPattern = regexp.MustCompile(`(^|[,;.]) consider |(^|,) (we|you) (can|could) | should now |^ the (\S+ )?tests? (fail|is failing|are failing)`)
	// linePattern finds a number of a line, a list item or a commit, which soon means nothing.
	linePattern = regexp.MustCompile(`:\d{2,}\b|#\d|\b[0-9a-f]{8,}\b|\blines? \d`)
	// changePattern finds "now returns", which the diff says too.
	changePattern = regexp.MustCompile(` now \pL+s `)
	// reportPattern finds a line of a change log: "Moved the parser to ...".
	reportPattern = regexp.MustCompile(`(^|: )(\p{Lu}\p{Ll}+ed (the|a|an|into|to|in|for|it|all|` + "`)|I('ve| have| also)+ \\pL+ed )")
)
