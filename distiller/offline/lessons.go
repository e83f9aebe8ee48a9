package offline

import (
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"kedge/internal/shell"
	"kedge/internal/symptom"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	// A success this many calls after a failure is no longer an answer to it.
	attemptWindow = 6
	// A host's limits and blocks change without notice.
	rateLimitLife = 14 * text.Day
	quirkLife     = 90 * text.Day
)

func (a act) cause() string {
	line, rest, _ := strings.Cut(a.Detail, "\n")
	// Every traceback opens with the same words.
	if strings.HasPrefix(line, "Traceback") {
		line, _, _ = strings.Cut(rest, "\n")
	}
	return line
}

// telling is the line by which a failure is known again: the first that has a port,
// a code or a missing name, since a line such as "the test failed" may stand above it.
func (a act) telling() string {
	for line := range strings.SplitSeq(a.Detail, "\n") {
		s := symptom.Of(line)
		if len(s.Details) > 0 && len(strings.Fields(s.Wording)) >= 3 {
			return line
		}
	}
	return a.cause()
}

// Lessons pairs each failure with a later success at the same thing by another
// route. A failure alone teaches nothing. Only successes in fresh anchors count.
func Lessons(session []*vault.Anchor, fresh func(*vault.Anchor) bool) (lessons []vault.Proposal) {
	var attempts []act
	for _, a := range session {
		for _, e := range a.Entries {
			if e.Role == vault.RoleTool && !a.Abandoned {
				attempts = append(attempts, act{e, a})
			}
		}
	}
	taught := map[int]bool{}
	for i, failure := range attempts {
		if !failure.failed() || len(symptom.Wording(failure.telling())) < 8 {
			continue
		}
		edited := false
		for n := i + 1; n < min(len(attempts), i+1+attemptWindow); n++ {
			next := attempts[n]
			edited = edited || next.is(vault.ToolEdit)
			if next.Outcome != vault.Succeeded || next.anchor.Agent != failure.anchor.Agent {
				continue
			}
			lesson, same := hostLesson(failure, next)
			// After an edit, the edit is what helped, and the repository shows it.
			if !same && !edited {
				lesson, same = commandLesson(failure, next, attempts[i+1:n])
			}
			if same && lesson != nil && fresh(next.anchor) && !taught[n] {
				lesson.Kind = vault.Gotcha
				lesson.Basis = vault.Observed
				lesson.Cues = []string{failure.telling()}
				lesson.Evidence = []vault.Evidence{failure.quote(failure.telling()), next.quote(next.Text)}
				lessons = append(lessons, *lesson)
				taught[n] = true
			}
			if same {
				break
			}
		}
	}
	return lessons
}

func addressIn(a act) *url.URL {
	for _, word := range slices.Concat(shell.Steps(strings.ReplaceAll(a.Text, "&", "%26"))...) {
		if u, err := url.Parse(word); err == nil && u.Host != "" && strings.HasPrefix(u.Scheme, "http") {
			return u
		}
	}
	return nil
}

func routeOf(a act) string {
	if !a.is(vault.ToolShell) {
		return a.Tool
	}
	step := mainStep(a.Text)
	if len(step) == 0 {
		return a.Tool
	}
	return path.Base(step[0])
}

// hostLesson is for a host that refused one tool and answered another, or the
// same one called differently. same is true if both calls were for one thing.
func hostLesson(failure, next act) (lesson *vault.Proposal, same bool) {
	wanted, got := addressIn(failure), addressIn(next)
	if wanted == nil || wanted.Hostname() == "localhost" || strings.HasPrefix(wanted.Host, "127.") {
		return nil, false
	}
	host, cause := strings.TrimPrefix(wanted.Hostname(), "www."), strings.ToLower(failure.cause())
	// A site's own command-line tool names the thing without its address.
	pieces := slices.DeleteFunc(strings.Split(wanted.Path, "/"), func(piece string) bool { return len(piece) < 2 || !strings.Contains(next.Text, piece) })
	sameHost := got != nil && strings.HasSuffix(got.Hostname(), host)
	if !sameHost && len(pieces) < 2 || !next.is(vault.ToolShell) && got == nil {
		return nil, false
	}
	limited := text.ContainsAny(cause, "429", "rate limit", "too many requests")
	otherRoute := routeOf(failure) != routeOf(next)
	samePage := got != nil && got.Path == wanted.Path
	// A page that is not found may be private, if another tool gets that very page.
	mistyped := text.ContainsAny(cause, "404", "not found") && (!otherRoute || !samePage && (got != nil || len(pieces) < 2))
	if !otherRoute && (failure.Text == next.Text || !samePage) || mistyped {
		return nil, failure.Text == next.Text
	}
	life, route := quirkLife, "a changed call"
	if otherRoute {
		route = routeOf(next)
	}
	if limited {
		life = rateLimitLife
	}
	return &vault.Proposal{
		Claim:       fmt.Sprintf("%s fails on %s with %q; %s gets through.", routeOf(failure), host, text.Clip(failure.cause(), 120), route),
		Fix:         fmt.Sprintf("Use %s: `%s`", next.Tool, text.Clip(next.Text, 200)),
		Operational: true, Tags: []string{catalog.RouteTag, host},
		Premises: []vault.Premise{{
			Text:  host + " still behaves so",
			Check: &vault.Check{Kind: vault.CheckUntil, Value: vault.Loose(next.anchor.Time.Add(life).Format(time.DateOnly))},
		}},
	}, true
}

// mainStep is the last command of a line that does more than look, from its program on.
func mainStep(line string) []string {
	for _, step := range slices.Backward(shell.Steps(line)) {
		if !shell.Looks(step) {
			return shell.Program(step)
		}
	}
	return nil
}

// asksLess are the flags with which a command only tells, or does a part of its work.
var asksLess = strings.Fields(`--help -h --version --dry-run --dryrun --collect-only --list --listTests -list -run -k --grep --testNamePattern`)

// commandLesson is for a command that worked once it was changed, or once
// something else had been run first.
func commandLesson(failure, next act, between []act) (lesson *vault.Proposal, same bool) {
	before, after := mainStep(failure.Text), mainStep(next.Text)
	if !failure.is(vault.ToolShell) || !next.is(vault.ToolShell) || before == nil || after == nil {
		return nil, false
	}
	kept := func(word string) bool { return slices.Contains(slices.Concat(shell.Steps(next.Text)...), word) }
	lost := slices.DeleteFunc(slices.Clone(before), kept)
	// The program and its flags may change; what it is asked to do may not.
	aimChanged := slices.ContainsFunc(before[1:], func(word string) bool { return !kept(word) && !strings.HasPrefix(word, "-") })
	if aimChanged || len(lost) == len(before) && (len(before) > 1 || !strings.Contains(next.Text, path.Base(before[0]))) {
		return nil, false
	}
	if program, _, _ := strings.Cut(failure.cause(), ": "); !strings.Contains(program, " ") && shell.Looks([]string{program}) {
		// The error is that of a look along the way.
		return nil, true
	}
	// A success proves nothing if its status is hidden, or if less was asked for.
	added := func(part string) bool {
		return strings.Contains(next.Text+" ", part) && !strings.Contains(failure.Text+" ", part)
	}
	if slices.ContainsFunc([]string{"|", "; echo", "; true"}, added) {
		return nil, true
	} else if slices.ContainsFunc(asksLess, func(flag string) bool { return added(" "+flag+" ") || added(" "+flag+"=") }) {
		return nil, false
	}
	fix := next.Text
	if failure.Text == next.Text {
		at := slices.IndexFunc(between, func(a act) bool {
			return a.is(vault.ToolShell) && a.Outcome == vault.Succeeded && preparesGround(a.Text)
		})
		if at < 0 {
			return nil, true
		}
		fix = between[at].Text + " && " + next.Text
	} else if !changesRoute(failure, next.Text, lost) {
		return nil, true
	}
	// Red tests that only a variable turns green were the environment's fault.
	setsVariable := slices.ContainsFunc(shell.Steps(next.Text), func(step []string) bool {
		return strings.Contains(step[0], "=") && len(step) > 1 && !strings.Contains(failure.Text, step[0])
	})
	// A fix that names its branch is done once and for all.
	once := failure.anchor.Branch != "" && slices.Contains(after, failure.anchor.Branch) && !slices.Contains(before, failure.anchor.Branch)
	if !aboutRoute(failure.Detail) && !setsVariable || once || text.ContainsAny(failure.Text+fix, "…", "<<") || len(fix) > 240 {
		return nil, true
	}
	if missing := missingProgram(failure.cause()); missing != "" && missing != before[0] && !kept(missing) {
		// It is a wrapper that is missing, and not the program that it was to run.
		return &vault.Proposal{
			Claim: fmt.Sprintf("`%s` is not installed on this machine.", missing), Fix: "Run commands without it.", Operational: true,
		}, true
	}
	command := text.Clip(strings.Join(before, " "), 100)
	return &vault.Proposal{
		Claim:       fmt.Sprintf("`%s` fails with %q.", command, text.Clip(failure.telling(), 160)),
		Fix:         "`" + fix + "` worked.",
		Operational: text.ContainsAny(strings.ToLower(failure.cause()), "command not found", "permission denied"),
	}, true
}

// missingProgram is the one that a shell's error says it could not find, or "".
func missingProgram(cause string) string {
	if _, name, found := strings.Cut(cause, "command not found: "); found {
		return name
	}
	if before, found := strings.CutSuffix(cause, ": command not found"); found {
		return before[strings.LastIndexByte(before, ' ')+1:]
	}
	return ""
}

func preparesGround(line string) bool {
	step := mainStep(line)
	return len(step) > 1 && slices.ContainsFunc(step[:min(len(step), 4)], func(word string) bool {
		return text.ContainsAny(word, "install", "generate", "migrate", "setup", "tidy", "download", "chmod", "trust", "deps") || word == "up" || word == "start" || word == "ci" || word == "sync"
	})
}

// changesRoute is true if the second line adds a flag, a variable, a folder or
// a program, or drops a flag that the error names. Mending a typo does not, nor does aiming at something else.
func changesRoute(failure act, worked string, lost []string) bool {
	old := slices.Concat(shell.Steps(failure.Text)...)
	var added []string
	for _, step := range shell.Steps(worked) {
		for i, word := range step {
			route := i == 0 || strings.HasPrefix(word, "-") || strings.Contains(word, "=") && !strings.Contains(word, " ")
			if !slices.Contains(old, word) && route && (!shell.Looks(step) || step[0] == "cd") {
				added = append(added, word)
			}
		}
	}
	unknown := text.ContainsAny(strings.ToLower(failure.Detail), "not found", "unknown", "unrecognized", "invalid", "not a ", "no such", "not defined")
	typo := unknown && len(lost) == 1 && len(added) == 1 && text.Nearest(lost[0], added) != "" && !strings.HasPrefix(added[0], lost[0]) && !strings.HasPrefix(lost[0], added[0])
	droppedFlag := len(added) == 0 && slices.ContainsFunc(lost, func(word string) bool {
		return len(word) > 3 && word[0] == '-' && strings.Contains(failure.Detail, strings.TrimLeft(word, "-"))
	})
	return len(added) > 0 && !typo || droppedFlag
}

// aboutRoute is false for a failure that is the code's own: a red test, a
// compile error, a lint finding.
func aboutRoute(detail string) bool {
	lower := strings.ToLower(detail)
	environment := text.ContainsAny(lower, "connection refused", "not set", "must be set", "no module named", "not found", "permission denied", "out of memory", "requires", "timed out")
	return environment || !text.ContainsAny(lower, "--- fail", "fail\t", "fail ", "failed ", "assert", "expected", "undefined", "syntax", "tests failed", "failures", "issues:", "did you mean", "most similar")
}
