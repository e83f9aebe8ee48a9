package offline

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/vault"
)

var (
	namesCause = lazy.Regexp(`(?i)root cause(:| is| was)|the cause (is|was)|culprit|turn(s|ed) out|(is|was) caused by|根本原因|原因は`)
	fixLabel   = lazy.Regexp(`(?i)^(the )?(fix|solution)( applied)?(: | (is|was)( to|:) )`)
	confirms   = lazy.Regexp(`(?i)\b(works|worked|fixed it|that did it|solved|is gone)\b`)
	disputes   = lazy.Regexp(`(?i)^\W*(no|nope|wrong)\b|\bstill\b|\bsame (error|problem|issue|result)|(didn't|did not|doesn't|does not) (help|work|fix)|not fixed`)
)

// provenCause returns the cause that the agent gave in the first of some exchanges, if it then
// made a fix and that worked: the tests passed, or the person said so. The rest stays a passage.
func provenCause(turns []*exchange) (vault.Proposal, bool) {
	x := turns[0]
	at, cause := x.cause()
	if at < 0 || len(x.edited()) == 0 || len(turns) > 1 && turns[1].disputes() {
		return vault.Proposal{}, false
	}
	said := x.work[at]
	p := vault.Proposal{
		Kind: vault.Gotcha, Basis: vault.Observed, Claim: withoutOpener(prose.Plain(cause)),
		Files: x.edited()[:min(len(x.edited()), maxFiles)], Evidence: []vault.Evidence{said.quote(cause)},
	}
	p.Why = cmp.Or(sequelOf(said.Text, cause), reasonIn(p.Claim))
	if fix := x.fixAfter(at, cause); fix != "" {
		p.Fix = sentence(fixLabel().ReplaceAllString(prose.Plain(fix), ""))
	}
	if run, passed := x.lastTest(); passed {
		p.Evidence = append(p.Evidence, run.quote(run.Text))
	} else if len(turns) > 1 && turns[1].typed() && confirms().MatchString(turns[1].reply.Text) {
		p.Evidence = append(p.Evidence, turns[1].reply.quote(turns[1].reply.Text))
	} else {
		return vault.Proposal{}, false
	}
	return p, true
}

// fixAfter is the last sentence, from a cause on, that the agent gave as its fix, or "".
func (x *exchange) fixAfter(at int, cause string) (fix string) {
	for _, a := range x.work[at:] {
		if a.Role != vault.RoleAssistant || a.anchor.Agent != "" {
			continue
		}
		sentences := prose.Sentences(a.Text)
		for i, s := range sentences {
			words := prose.Plain(s.Text)
			headed := opensProposal(sentences, i)
			if (headed || fixLabel().MatchString(words)) && s.Text != cause && namesSubject(words) && !strings.HasSuffix(words, ":") {
				fix = s.Text
			}
		}
	}
	return fix
}

// sequelOf is the sentence that goes on from one in its paragraph, or "". A diagnosis
// often takes two: what was meant, and what happened instead.
func sequelOf(message, sentence string) string {
	sentences := prose.Sentences(message)
	at := slices.IndexFunc(sentences, func(s prose.Sentence) bool { return s.Text == sentence })
	if at < 0 || at+1 == len(sentences) {
		return ""
	}
	next := sentences[at+1]
	if !continues(sentences[at], next) || next.Cues.Has(prose.Narrates) || strings.HasSuffix(next.Text, ":") {
		return ""
	}
	return prose.Plain(next.Text)
}

// cause is the last one that the agent gave, since that replaces its earlier guesses.
func (x *exchange) cause() (at int, words string) {
	for i, a := range slices.Backward(x.work) {
		if a.Role != vault.RoleAssistant || !namesCause().MatchString(a.Text) {
			continue
		}
		for _, s := range slices.Backward(prose.Sentences(a.Text)) {
			plain := withoutOpener(prose.Plain(s.Text))
			if namesCause().MatchString(plain) && !s.Cues.Has(prose.Hedges|prose.Asks) && len(prose.Subject(plain)) >= 5 && standsAlone(plain) && !isChore(plain) && !strings.HasSuffix(plain, ":") {
				return i, s.Text
			}
		}
	}
	return -1, ""
}

// lastTest returns the last run of tests, and whether it came after an edit and passed.
func (x *exchange) lastTest() (act, bool) {
	for i, a := range slices.Backward(x.work) {
		if a.is(vault.ToolShell) && testRunIn(a.Text).command != "" {
			edited := slices.ContainsFunc(x.work[:i], func(a act) bool { return a.is(vault.ToolEdit) })
			return a, edited && a.Outcome == vault.Succeeded
		}
	}
	return act{}, false
}

func (x *exchange) disputes() bool {
	first, _, _ := strings.Cut(x.reply.Text, "\n")
	return disputes().MatchString(first)
}

// Disproved returns the records in which the agent gave a cause that the person's next words deny.
func Disproved(session []*vault.Anchor, fresh func(*vault.Anchor) bool) (records []string) {
	for _, x := range exchanges(session) {
		if x.earlier == nil || !fresh(x.reply.anchor) || !x.disputes() {
			continue
		}
		if at, _ := x.earlier.cause(); at >= 0 {
			records = append(records, x.earlier.work[at].Record)
		}
	}
	return records
}
