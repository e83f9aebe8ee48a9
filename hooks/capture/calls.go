package capture

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"kedge/hooks/internal/host"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/redact"
	"kedge/internal/shell"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	maxTarget = 400
	maxDetail = 240
	// Only this much of an edit or an output is redacted, and so only this much is used.
	editHead   = 2 << 10
	outputSpan = 64 << 10
	maxFiles   = 100

	excluded = "[excluded]"
)

// line redacts before it shortens, since half a secret is not recognised.
func (f *filer) line(s string, limit int) string {
	return text.Clip(text.Line(f.redactor.Text(text.Head(s, editHead))), limit)
}

// relative spells a path from the project's root, and says if it is inside.
func (f *filer) relative(file string) (string, bool) {
	if !filepath.IsAbs(file) {
		file = filepath.Join(f.record.Dir, file)
	}
	if rel, inside := f.project.Checkout.Relative(file); inside {
		return strings.TrimPrefix(rel, f.innerWorktree()), true
	}
	// An imported session may be from another machine.
	return strings.CutPrefix(file, f.record.Dir+"/")
}

// innerWorktree is git.InnerWorktree for the folder that the record was written in.
func (f *filer) innerWorktree() string {
	if !strings.Contains(f.record.Dir, "worktrees") {
		return ""
	}
	dir, _ := f.project.Checkout.Relative(f.record.Dir)
	return git.InnerWorktree(dir)
}

func (f *filer) call(part host.Part) {
	action := f.host.Action(part.Tool, part.Input)
	target := cmp.Or(part.Text, action.Target)
	inside := false
	if len(action.Files) > 0 {
		target, inside = f.relative(action.Files[0])
	}
	waiting := call{ID: ident.Safe(part.CallID), Tool: ident.Safe(part.Tool), Class: action.Class, Record: f.record.ID}
	detail := ""
	switch {
	case action.Tasks != nil:
		waiting.Task = f.tasks(action.Tasks)
	case f.excludes(action, part):
		waiting.Target = excluded
	default:
		target = withoutKeyDocument(target)
		waiting.Target = cmp.Or(f.line(target, maxTarget), "-")
		if action.Class == vault.ToolEdit && !redact.HoldsKeys(target) {
			detail = f.excerpt(action.Old, action.New)
		}
	}
	f.sayPlan(action.Plan, f.sayOnce)
	f.say(vault.RoleAssistant, action.Asked)
	if waiting.Target != "" {
		f.addCall(waiting, vault.NoResult, detail)
		waiting.Anchor = f.open.ID
	}
	if inside && waiting.Target != excluded && len(f.open.Files) < maxFiles {
		f.open.Files = vault.Distinct(append(f.open.Files, waiting.Target))
	}
	f.sayOnce(vault.RoleBrief, action.Brief)
	f.cursor.Calls = latest(append(f.cursor.Calls, waiting))
}

// addCall files a call's line, and notes its tool's class on the anchor.
func (f *filer) addCall(c call, outcome, detail string) {
	f.add(vault.Entry{Role: vault.RoleTool, Tool: c.Tool, Text: c.Target, Outcome: outcome, Detail: detail})
	if c.Class == "" || slices.Contains(f.open.ToolClasses[c.Class], c.Tool) {
		return
	}
	if f.open.ToolClasses == nil {
		f.open.ToolClasses = map[vault.ToolClass][]string{}
	}
	f.open.ToolClasses[c.Class] = append(f.open.ToolClasses[c.Class], c.Tool)
}

// withoutKeyDocument drops the here-document of a command that names a file of secrets.
func withoutKeyDocument(line string) string {
	command, _, found := strings.Cut(line, "<<")
	if found && slices.ContainsFunc(wordsOf(command), redact.HoldsKeys) {
		return command
	}
	return line
}

// wordsOf lists what may be paths in a command, also after a flag's = or a redirection.
func wordsOf(command string) (words []string) {
	for _, word := range slices.Concat(shell.Steps(command)...) {
		words = append(words, strings.FieldsFunc(word, func(r rune) bool { return r == '=' || r == '<' || r == '>' })...)
	}
	return words
}

// excerpt shows an edit from the first line that it changes.
func (f *filer) excerpt(old, updated string) string {
	before := strings.Split(f.redactor.Text(text.Head(old, editHead)), "\n")
	after := strings.Split(f.redactor.Text(text.Head(updated, editHead)), "\n")
	for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
		before, after = before[1:], after[1:]
	}
	for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	var sides []string
	for i, side := range [][]string{before, after} {
		if words := text.Line(strings.Join(side, " ")); words != "" {
			sides = append(sides, []string{"- ", "+ "}[i]+text.Clip(words, maxDetail*(i+1)/3))
		}
	}
	return strings.Join(sides, "\n")
}

// tasks files the tasks whose status changed, and returns the title of the last.
func (f *filer) tasks(changes []host.Task) (title string) {
	c := f.cursor
	for _, change := range changes {
		title = f.line(change.Title, maxDetail)
		isKnown := slices.ContainsFunc(c.Tasks, func(t task) bool { return t.Title == title })
		isWithheld := !isKnown && f.hasGap() && f.wasPassedOver(change.Title)
		if isWithheld || f.forgotten(vault.TaskID(c.Session, title)) {
			// The agent sends its whole list again with each change.
			title = ""
			continue
		}
		at := slices.IndexFunc(c.Tasks, func(t task) bool { return t.Title == title || title == "" && t.ID == change.ID })
		if at < 0 && title != "" {
			c.Tasks = latest(append(c.Tasks, task{Title: title}))
			at = len(c.Tasks) - 1
		}
		if at >= 0 && change.Status != "" && c.Tasks[at].Status != change.Status {
			c.Tasks[at].Status = change.Status
			f.add(vault.Entry{Role: vault.RoleTask, Text: c.Tasks[at].Title, Outcome: change.Status})
		}
	}
	return title
}

func (f *filer) result(part host.Part) {
	c := f.cursor
	answered := call{Tool: "unknown", Target: "-", Record: f.record.ID}
	if at := slices.IndexFunc(c.Calls, func(c call) bool { return c.ID == ident.Safe(part.CallID) }); at >= 0 {
		answered = c.Calls[at]
		c.Calls = slices.Delete(c.Calls, at, at+1)
	}
	outcome := f.host.Outcome(answered.Tool, answered.Target, part)
	f.conclude(answered, outcome.Status, f.errorLines(answered, outcome.Output))
	f.say(vault.RoleUser, outcome.Said)
	f.relay(outcome.Report)
	at := slices.IndexFunc(c.Tasks, func(t task) bool { return t.Title == answered.Task })
	if at >= 0 && outcome.Task != "" {
		c.Tasks[at].ID = ident.Safe(outcome.Task)
	}
}

func (f *filer) errorLines(failed call, output string) string {
	if output == "" || failed.Target == excluded {
		return ""
	}
	// A long log has its errors at one end or the other. Its middle can be left
	// out only if no private section or key could begin there.
	if len(output) > outputSpan && !text.ContainsAny(strings.ToLower(output), "<private>", "-----begin") {
		_, end, _ := strings.Cut(output[len(output)-outputSpan/2:], "\n")
		output = text.Head(output, outputSpan/2) + "\n" + end
	}
	lines := f.host.ErrorLines(f.redactor.Text(output))
	// The line that quotes a file's data is seldom the one that names it.
	if slices.ContainsFunc(lines, f.policy.ExcludesText) || f.policy.ExcludesOutput(output) {
		return ""
	}
	for i, line := range lines {
		lines[i] = text.Clip(text.Line(line), maxDetail)
	}
	return strings.Join(lines, "\n")
}

// conclude writes a call's outcome on its line. If that line has been distilled
// meanwhile, the outcome gets a line of its own.
func (f *filer) conclude(c call, outcome, detail string) {
	if a := f.unclosed(c.Anchor); a != nil {
		for i, e := range a.Entries {
			if e.Record == c.Record && e.Outcome == vault.NoResult && e.Text == c.Target {
				a.Entries[i].Outcome = outcome
				a.Entries[i].Detail = cmp.Or(detail, e.Detail)
				f.changed[a.ID] = a
				f.size += len(detail)
				return
			}
		}
	}
	if c.Target != "" && (c.Anchor != "" || outcome != vault.Succeeded) {
		f.addCall(c, outcome, detail)
	}
}
