package offline

import (
	"maps"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/shell"
	"kedge/internal/terms"
	"kedge/vault"
	"kedge/vault/catalog"
)

// stepShare is how much of a step's subject a report of it must name.
const stepShare = 0.66

var (
	// stepFiller says that a step is one, and when, but not which.
	stepFiller = terms.SetOf(`next step todo tomorrow later session remaining left finish continue add write fix make implement
		please let against first then`)
	// anyTests are the words of a step that asks for the tests and names none.
	anyTests = terms.SetOf("rerun re tests unit full whole suite again verify check confirm changes lint format fmt build")
	// notYet marks a sentence that speaks of a step without having done it.
	notYet = []string{
		"not", "never", "yet", "still", "will", "i'll", "we'll", "would", "could", "should", "need", "needs", "next", "todo", "remaining",
		"remains", "left", "leave", "leaving", "later", "tomorrow", "let me", "let's", "going to", "if", "unable", "cannot", "failed",
		"fails", "failing", "skipped", "pending", "before", "can", "started", "starting",
	}
	finishedWords = []string{"done", "finished", "did", "already", "merged", "landed", "fixed", "shipped"}
)

// Progress is what a session did, for telling which steps of another it has dealt with.
type Progress struct{ rounds []*round }

// ProgressAfter reads the part of a session that came after a time.
func ProgressAfter(session []*vault.Anchor, since vault.Time) Progress {
	earlier := func(a *vault.Anchor) bool { return !a.Time.After(since.Time) }
	return Progress{roundsOf(slices.DeleteFunc(slices.Clone(session), earlier))}
}

// Did reports whether a step was carried out.
func (p Progress) Did(step string) bool {
	return slices.ContainsFunc(p.rounds, func(r *round) bool { return r.did(step) })
}

// Passed reports whether a test that a handover names as failing has passed.
func (p Progress) Passed(failing string) bool {
	failed := testRunIn(quotedCommand(failing))
	for _, r := range p.rounds {
		for _, call := range r.calls {
			if call.Outcome == vault.Succeeded && call.is(vault.ToolShell) && testRunIn(call.Text).covers(failed) {
				return true
			}
		}
	}
	return false
}

// did reports whether the round ticked a step off, ran its command, or says that it is done.
func (r *round) did(step string) bool {
	for _, task := range r.tasks {
		if task.Outcome == catalog.WorkDone && sameStep(step, task.Text) {
			return true
		}
	}
	subject := stepSubject(step)
	for _, s := range prose.Sentences(r.prompt) {
		if hasPhrase(s.Text, finishedWords...) && !s.Cues.Has(prose.Asks) && !isPending(s.Text) && namesStep(s.Text, subject) {
			return true
		}
	}
	acted := r.edits
	command := quotedCommand(step)
	onlyCommand := strings.Contains(command, " ") && opensWith(step, "run", "rerun", "re run")
	onlyTests := subject["test"] && subject.Within(anyTests) == 1 && opensWith(step, "run", "rerun", "re run")
	for _, call := range r.calls {
		if !call.is(vault.ToolShell) || call.Outcome != vault.Succeeded || shell.OnlyReads(call.Text) {
			continue
		}
		if onlyCommand && strings.Contains(call.Text, command) || onlyTests && testRunIn(call.Text).command != "" {
			return true
		}
		acted = true
	}
	return acted && (r.reports(step) || r.obeyed(subject))
}

// reports is true if the agent's closing words tell of a step as done.
func (r *round) reports(step string) bool {
	subject := stepSubject(step)
	if r.leavesOpen(subject) {
		return false
	}
	return slices.ContainsFunc(prose.Sentences(r.closing), func(s prose.Sentence) bool {
		return !s.Cues.Has(prose.Asks) && !isPending(s.Text) && namesStep(s.Text, subject)
	})
}

// obeyed is true if the person asked for a step, and the agent closed with no reservation.
func (r *round) obeyed(subject terms.Set) bool {
	asked := len(r.prompt) <= longestPartingWord && slices.ContainsFunc(prose.Sentences(r.prompt), func(s prose.Sentence) bool {
		deferred := s.Cues.Has(prose.Negates|prose.Asks) || hasPhrase(s.Text, nextSitting...) || hasPhrase(s.Text, "leave", "skip", "before")
		return !deferred && namesStep(s.Text, subject)
	})
	return asked && r.closing != "" && !isPending(r.closing) && !strings.Contains(r.closing, "?") && !r.leavesOpen(subject)
}

func (r *round) leavesOpen(subject terms.Set) bool {
	return slices.ContainsFunc(readReply(r.closing).steps, func(step string) bool { return namesStep(step, subject) })
}

func isPending(words string) bool {
	return hasPhrase(words, notYet...) || strings.Contains(spaced(words), "n't ")
}

// stepSubject is the terms of a step's first clause. Later clauses give reasons and asides.
func stepSubject(step string) terms.Set {
	var subject terms.Set
	clauses := strings.NewReplacer(", ", "\n", ". ", "\n", " (", "\n", " — ", "\n", " - ", "\n", " so ", "\n", " because ", "\n").Replace(step)
	read := ""
	for clause := range strings.SplitSeq(clauses, "\n") {
		read += " " + clause
		subject = prose.Subject(read)
		maps.DeleteFunc(subject, func(term string, _ bool) bool { return stepFiller[term] })
		if len(subject) >= 2 {
			break
		}
	}
	return subject
}

func namesStep(words string, subject terms.Set) bool {
	share := subject.Within(terms.SetOf(words))
	// With few terms, the one that is missing is what tells two steps apart.
	return share == 1 || len(subject) > 3 && share >= stepShare
}

func sameStep(a, b string) bool {
	return a == b || namesStep(a, stepSubject(b)) && namesStep(b, stepSubject(a))
}

// quotedCommand returns the first code span of a line.
func quotedCommand(line string) string {
	_, rest, _ := strings.Cut(line, "`")
	command, _, _ := strings.Cut(rest, "`")
	return command
}
