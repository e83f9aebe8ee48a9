package erase

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/mask"
	"kedge/internal/disk"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
)

// change works out what must happen to a file.
func (j Job) change(f file) (change Change, needed bool) {
	change = Change{Path: f.path(), file: f}
	if f.kind >= cacheFile {
		return change, false
	}
	data, err := f.read()
	if err != nil {
		return change, false
	}
	content := text.Decode(data)
	if j.Subject.is(f, content) {
		change.Remove = true
		return change, !j.Subject.copiesOnly
	}
	if j.Subject != nil && (f.shared || !j.Subject.mayBeIn(f, content, j.Mask)) {
		return change, false
	}
	title := ""
	// A link leads out of the vault, and a binary file would not survive an edit.
	if !f.link && !strings.Contains(content, "\x00") {
		var edited string
		edited, title = j.edit(f, content)
		if edited != content {
			change.content = []byte(edited)
		}
	}
	if strings.HasPrefix(f.name(), disk.TempPrefix) {
		change.Remove = true
		return change, change.content != nil
	}
	if renamed := j.renamed(f, title); renamed != change.Path {
		change.newPath = renamed
		if f.kind == noteFile && !f.link {
			change.content = withID(change.content, content, f.name())
		}
	}
	return change, change.content != nil || change.newPath != ""
}

// edit masks a file's content in the way that keeps its kind readable. title is that of a note, masked.
func (j Job) edit(f file, content string) (edited, title string) {
	switch f.kind {
	case stateFile:
		return j.editState(f, content), ""
	case anchorFile:
		if a, err := f.anchor(); err == nil {
			return j.editAnchor(a, content), ""
		}
	case noteFile, derivedFile:
		if note, err := parseNote(content); err == nil {
			return j.editNote(f, note, content)
		}
	}
	return j.editUnparsed(content), ""
}

// editUnparsed masks all of a text. What is masked in a line of JSON is its strings.
func (j Job) editUnparsed(content string) string {
	everyField := func(_ mask.Object, _, value string) string { return j.Mask.Text(value) }
	return j.Mask.Text(editJSON(content, everyField, func(line string) string { return line }))
}

// wordFields are the fields of kedge's state that hold words. The others, such as
// offsets, paths of transcripts and recorded settings, must stay as they are.
var wordFields = []string{
	"text", "message", "claim", "reason", "cause", "found", "title", "target", "task", "echoes", "first_skip",
	"name", "value", "file", "branch",
}

func (j Job) editState(f file, content string) string {
	return editJSON(content, func(_ mask.Object, key, value string) string {
		if !slices.Contains(wordFields, key) {
			return value
		}
		if j.Subject.saidExactly(f, value) {
			return vault.ForgottenWords
		}
		return j.Mask.Text(value)
	}, j.Mask.Text)
}

// editJSON changes the strings of JSON or JSON Lines, and gives a line that is neither to other.
func editJSON(content string, change func(mask.Object, string, string) string, other func(string) string) string {
	if json.Valid([]byte(content)) {
		return string(mask.Strings([]byte(content), change))
	}
	var out bytes.Buffer
	for line := range strings.Lines(content) {
		if json.Valid([]byte(line)) {
			out.Write(mask.Strings([]byte(line), change))
		} else {
			out.WriteString(other(line))
		}
	}
	return out.String()
}

func (f file) anchor() (*vault.Anchor, error) {
	if f.project == nil {
		return nil, fs.ErrNotExist
	}
	return f.project.Anchor(f.steps[1], strings.TrimSuffix(f.name(), ".md"))
}

func (j Job) editAnchor(a *vault.Anchor, content string) string {
	if j.Subject.sparesSession(a.Session) {
		return content
	}
	changed := false
	masked := func(words string) string {
		after := j.Mask.Text(words)
		changed = changed || after != words
		return after
	}
	for _, field := range []any{&a.Worktree, &a.Branch, &a.Files, &a.Unknown} {
		redact.Strings(field, masked)
	}
	before := slices.Clone(a.Entries)
	for i := range a.Entries {
		e := &a.Entries[i]
		j.Subject.removeFrom(e)
		e.Text = masked(e.Text)
		e.Detail = masked(e.Detail)
	}
	if !changed && slices.Equal(before, a.Entries) {
		return content
	}
	data, err := a.Markdown()
	if err != nil {
		return content
	}
	return string(data)
}

// renamed returns a file's path with the names masked that were made from words.
func (j Job) renamed(f file, title string) string {
	steps := slices.Clone(f.steps)
	last := len(steps) - 1
	switch {
	case f.kind == noteFile && (j.Subject == nil || title == ""):
		steps[last] = j.Mask.NoteName(f.name(), title)
	case f.kind == derivedFile && last == 2:
		// A branch's folder ends in a hash.
		cut := max(0, strings.LastIndex(steps[1], "-"))
		steps[1] = j.Mask.Name(steps[1][:cut]) + steps[1][cut:]
	case f.kind == strayFile:
		for i, step := range steps {
			own := i == 0 && slices.Contains(ownFolders, step) || i == 1 && i < last && steps[0] == "anchors"
			if !own {
				steps[i] = j.Mask.Name(step)
			}
		}
	}
	return filepath.Join(f.shelf, filepath.Join(steps...))
}
