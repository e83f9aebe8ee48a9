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
	clauseBreaks  = strings.NewReplacer(", ", "\n", ". ", "\n", " (", "\n", " — ", "\n", " - ", "\n", " so ", "\n", " because ", "\n")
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

// account is a round as terms, read once, since every open step is held against it.
type account struct {
	// ticked are the tasks that were finished, and commands those that worked and did more than look.
	ticked   []string
	commands []string
	tested   bool
	// Each of these has the terms of one sentence or step: what the person says is done,
	// what they asked for and got, what the agent says is done, and what it says is left.
	vouched  []terms.Set
	obeyed   []terms.Set
	reported []terms.Set
	open     []terms.Set
}

func (r *round) account() *account {
	if r.read != nil {
		return r.read
	}
	a := &account{}
	r.read = a
	for _, t := range r.tasks {
		if t.Outcome == catalog.WorkDone {
			a.ticked = append(a.ticked, t.Text)
		}
	}
	for _, call := range r.calls {
		if call.is(vault.ToolShell) && call.Outcome == vault.Succeeded && !shell.OnlyReads(call.Text) {
			a.commands = append(a.commands, call.Text)
			a.tested = a.tested || testRunIn(call.Text).command != ""
		}
	}
	if len(r.prompt) <= longestPartingWord {
		unreserved := r.closing != "" && !isPending(r.closing) && !strings.Contains(r.closing, "?")
		a.readPrompt(r.prompt, unreserved)
	}
	for _, s := range prose.Sentences(r.closing) {
		if !s.Cues.Has(prose.Asks) && !isPending(s.Text) {
			a.reported = append(a.reported, terms.SetOf(s.Text))
		}
	}
	for _, step := range readReply(r.closing).steps {
		a.open = append(a.open, terms.SetOf(step))
	}
	return a
}

// readPrompt takes what was asked for as done if the agent closed with no reservation.
func (a *account) readPrompt(prompt string, unreserved bool) {
	for _, s := range prose.Sentences(prompt) {
		switch {
		case s.Cues.Has(prose.Asks | prose.Negates):
		case hasPhrase(s.Text, nextSitting...) || hasPhrase(s.Text, "leave", "skip", "before"):
		case hasPhrase(s.Text, finishedWords...) && !isPending(s.Text):
			a.vouched = append(a.vouched, terms.SetOf(s.Text))
		case unreserved:
			a.obeyed = append(a.obeyed, terms.SetOf(s.Text))
		}
	}
}

// reports is true if the agent's closing words tell of a step as done.
func (a *account) reports(subject terms.Set) bool {
	return anyNames(a.reported, subject) && !anyNames(a.open, subject)
}

// did reports whether the round ticked a step off, ran its command, or says that it is done.
func (r *round) did(step string) bool {
	a := r.account()
	subject := stepSubject(step)
	if anyNames(a.vouched, subject) || slices.ContainsFunc(a.ticked, func(title string) bool { return sameStep(step, title) }) {
		return true
	}
	if opensWith(step, "run", "rerun", "re run") {
		command := quotedCommand(step)
		ran := func(line string) bool { return strings.Contains(line, command) }
		if strings.Contains(command, " ") && slices.ContainsFunc(a.commands, ran) {
			return true
		}
		if a.tested && subject["test"] && subject.Within(anyTests) == 1 {
			return true
		}
	}
	acted := r.edits || len(a.commands) > 0
	return acted && (a.reports(subject) || anyNames(a.obeyed, subject) && !anyNames(a.open, subject))
}

func isPending(words string) bool {
	return hasPhrase(words, notYet...) || strings.Contains(spaced(words), "n't ")
}

// stepSubject is the terms of a step's first clause. Later clauses give reasons and asides.
func stepSubject(step string) terms.Set {
	var subject terms.Set
	read := ""
	for clause := range strings.SplitSeq(clauseBreaks.Replace(step), "\n") {
		read += " " + clause
		subject = prose.Subject(read)
		// A number may be all that tells "review batch 1" from "review batch 2".
		for _, term := range terms.Of(read) {
			if strings.Trim(term, "0123456789") == "" {
				subject[term] = true
			}
		}
		maps.DeleteFunc(subject, func(term string, _ bool) bool { return stepFiller[term] })
		if len(subject) >= 2 {
			break
		}
	}
	return subject
}

func namesStep(words, subject terms.Set) bool {
	for term := range subject {
		if !words[term] && strings.Trim(term, "0123456789") == "" {
			return false
		}
	}
	share := subject.Within(words)
	// With few terms, the one that is missing is what tells two steps apart.
	return share == 1 || len(subject) > 3 && share >= stepShare
}

func anyNames(sentences []terms.Set, subject terms.Set) bool {
	return slices.ContainsFunc(sentences, func(words terms.Set) bool { return namesStep(words, subject) })
}

func sameStep(a, b string) bool {
	if a == b {
		return true
	}
	return namesStep(terms.SetOf(a), stepSubject(b)) && namesStep(terms.SetOf(b), stepSubject(a))
}

// quotedCommand returns the first code span of a line.
func quotedCommand(line string) string {
	_, rest, _ := strings.Cut(line, "`")
	command, _, _ := strings.Cut(rest, "`")
	return command
}
