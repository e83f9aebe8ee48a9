package offline

import (
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	handoverFiles = 20
	// handoverTurns is how many turns back an option counts as just ruled out, and
	// for how many a word on what is left outlasts talk of other things.
	handoverTurns = 8
)

// Handover says where a session stopped: what the person and the agent said was
// left, less what the session went on to do, and what its tools left behind.
func Handover(session []*vault.Anchor) vault.Handover {
	var h vault.Handover
	for _, a := range session {
		if onMainLine(a) {
			h.ID = a.Session
			h.Branch = a.Branch
			h.Time = a.Time
			h.Origin = vault.ByRules
		}
	}
	rounds := roundsOf(session)
	var left leftOver
	for _, r := range rounds {
		left.follow(r)
	}
	list := taskList(rounds)
	h.Said = vault.PhraseOf(left.said)
	h.Failing = vault.PhraseOf(failingTests(rounds))
	h.InFlight = vault.PhraseOf(list.doing)
	h.RuledOut = lastRuledOut(rounds)
	h.LeftBehind = stashLeft(rounds)
	h.Waiting = vault.Phrase(left.question)
	h.Next = vault.PhraseOf(withSteps(list.open, left.steps))
	h.Files = editedFiles(rounds)
	return h
}

// onMainLine is true for an anchor of the conversation between the person and the agent.
func onMainLine(a *vault.Anchor) bool { return !a.Abandoned && !a.Mark && a.Agent == "" }

// round is a prompt and all that the agent said and did until the next one.
type round struct {
	prompt string
	// replies are all the agent's words, and closing those after its last edit.
	replies []string
	closing string
	calls   []act
	tasks   []task
	edits   bool
	// read caches the result of account.
	read *account
}

func roundsOf(session []*vault.Anchor) []*round {
	r := &round{}
	rounds := []*round{r}
	for _, a := range session {
		if !onMainLine(a) {
			continue
		}
		for _, e := range a.Entries {
			switch e.Role {
			case vault.RoleUser:
				r = &round{prompt: e.Text}
				rounds = append(rounds, r)
			case vault.RoleAssistant:
				r.replies = append(r.replies, e.Text)
				r.closing = e.Text
			case vault.RoleTask:
				r.tasks = append(r.tasks, task{e, len(r.calls)})
			case vault.RoleTool:
				call := act{e, a}
				r.calls = append(r.calls, call)
				if call.is(vault.ToolEdit) && !call.failed() && call.Outcome != vault.Refused {
					r.edits = true
					r.closing = ""
				}
			}
		}
	}
	return rounds
}

// leftOver is what has been said to be left, as of some round.
type leftOver struct {
	// said is the person's word, and steps the agent's. The ages count rounds.
	said     []string
	saidAge  int
	steps    []string
	stepsAge int
	question string
}

// follow moves on by one round.
func (l *leftOver) follow(r *round) {
	said := personsWord(r)
	reply := readReply(r.closing)
	if len(r.calls) == 0 && len(said) == 0 && len(reply.steps) == 0 && isFarewell(r.prompt) {
		return
	}
	l.saidAge++
	l.said = slices.DeleteFunc(l.said, r.did)
	if len(said) > 0 {
		l.said = withSteps(said, l.said)
		l.saidAge = 0
	} else if l.saidAge > handoverTurns {
		l.said = nil
	}

	l.stepsAge++
	before := len(l.steps)
	l.steps = slices.DeleteFunc(l.steps, r.did)
	switch {
	case len(reply.steps) > 0:
		l.steps = reply.steps
		l.stepsAge = 0
	case len(l.steps) < before && !reply.finished:
		l.stepsAge = 0
	case reply.finished || r.edits || l.stepsAge > handoverTurns:
		// Edits that match no step either did the list in other words or left it for other work.
		l.steps = nil
	}
	if len(said) == 0 || reply.question != "" {
		l.question = reply.question
	}
}

// withSteps appends the further steps that do not repeat one of the first.
func withSteps(first, further []string) []string {
	all := slices.Clone(first)
	for _, step := range further {
		if !slices.ContainsFunc(first, func(other string) bool { return sameStep(step, other) }) {
			all = append(all, step)
		}
	}
	return all
}

// task is an item of the agent's task list, and how many calls of its round came before it.
type task struct {
	vault.Entry
	after int
}

// tasks are the titles of those that the agent did not tick off, in the order in
// which it first named them. The unticked ones were done all the same.
type tasks struct{ doing, open, unticked []string }

func taskList(rounds []*round) (list tasks) {
	latest := map[string]task{}
	namedIn := map[string]int{}
	var order []string
	for i, r := range rounds {
		for _, t := range r.tasks {
			latest[t.Text] = t
			namedIn[t.Text] = i
			order = append(order, t.Text)
		}
	}
	for _, title := range vault.Distinct(order) {
		t := latest[title]
		if t.Outcome != catalog.WorkDoing && t.Outcome != catalog.WorkOpen {
			continue
		}
		own := rounds[namedIn[title]]
		rest := &round{calls: own.calls[t.after:], closing: own.closing}
		rest.edits = slices.ContainsFunc(rest.calls, func(call act) bool { return call.is(vault.ToolEdit) })
		switch {
		case rest.did(title) || (Progress{rounds[namedIn[title]+1:]}).Did(title):
			list.unticked = append(list.unticked, title)
		case t.Outcome == catalog.WorkDoing:
			list.doing = append(list.doing, title)
		default:
			list.open = append(list.open, title)
		}
	}
	return list
}

// UntickedTasks returns the titles of the tasks that a session did and left open in its list.
func UntickedTasks(session []*vault.Anchor) []string { return taskList(roundsOf(session)).unticked }

// editedFiles lists the files that were edited, latest first.
func editedFiles(rounds []*round) (files []string) {
	for _, r := range slices.Backward(rounds) {
		for _, call := range slices.Backward(r.calls) {
			if call.is(vault.ToolEdit) && slices.Contains(call.anchor.Files, call.Text) {
				files = append(files, call.Text)
			}
		}
	}
	files = vault.Distinct(files)
	return files[:min(len(files), handoverFiles)]
}

func stashLeft(rounds []*round) (left vault.Phrase) {
	for _, r := range rounds {
		for _, call := range r.calls {
			switch {
			case !call.is(vault.ToolShell) || call.Outcome != vault.Succeeded:
			case text.ContainsAny(call.Text, "stash list", "stash show"):
			case text.ContainsAny(call.Text, "stash pop", "stash apply", "stash drop"):
				left = ""
			case strings.Contains(call.Text, "git stash"):
				left = "a git stash"
			}
		}
	}
	return left
}

func lastRuledOut(rounds []*round) (last vault.Phrase) {
	for _, r := range rounds[max(0, len(rounds)-handoverTurns):] {
		for _, words := range append([]string{r.prompt}, r.replies...) {
			for _, s := range prose.Sentences(words) {
				plain := prose.Plain(s.Text)
				// A line of a list of changes is "`file`: what was done".
				narrates := s.Cues.Has(prose.Narrates) || s.Item && strings.Contains(plain, "`: ")
				if s.Words >= 6 && s.Words <= 70 && prose.RulesOut(plain) && !narrates && !dangles(plain) && !strings.HasSuffix(plain, ":") {
					last = vault.Phrase(plain)
				}
			}
		}
	}
	return last
}
