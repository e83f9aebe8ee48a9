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
	doing, open := taskList(rounds)
	h.Said = vault.PhraseOf(left.said)
	h.Failing = vault.PhraseOf(failingTests(rounds))
	h.InFlight = vault.PhraseOf(doing)
	h.RuledOut = lastRuledOut(rounds)
	h.LeftBehind = stashLeft(rounds)
	h.Waiting = vault.Phrase(left.question)
	h.Next = vault.PhraseOf(withSteps(open, left.steps))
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
	calls   []attempt
	tasks   []vault.Entry
	edits   bool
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
				r.tasks = append(r.tasks, e)
			case vault.RoleTool:
				call := attempt{e, a}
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

// taskList returns the agent's unfinished tasks, in the order in which it first named them.
func taskList(rounds []*round) (doing, open []string) {
	status := map[string]string{}
	var order []string
	for _, r := range rounds {
		for _, task := range r.tasks {
			status[task.Text] = task.Outcome
			order = append(order, task.Text)
		}
	}
	for _, title := range vault.Distinct(order) {
		switch status[title] {
		case catalog.WorkDoing:
			doing = append(doing, title)
		case catalog.WorkOpen:
			open = append(open, title)
		}
	}
	return doing, open
}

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
				if s.Words >= 6 && s.Words <= 70 && prose.RulesOut(plain) && !s.Cues.Has(prose.Narrates) && namesItsSubject(plain) {
					last = vault.Phrase(plain)
				}
			}
		}
	}
	return last
}

// namesItsSubject is false for a sentence that leans on the one before it or leads into the next.
func namesItsSubject(sentence string) bool {
	leans := opensWith(sentence, "this", "that", "it", "they", "these", "those", "which", "both", "but", "and", "so", "also")
	return !leans && !strings.HasSuffix(sentence, ":")
}
