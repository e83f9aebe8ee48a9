package erase

import (
	"os"
	"strconv"
	"strings"

	"kedge/cmd/kedge/internal/mask"
	"kedge/internal/lazy"
	"kedge/internal/text"
)

// Remains is what a search finds after a job.
type Remains struct {
	// Left should have gone, or could not be searched.
	Left []Place
	// Spared are the files of other notes and sessions that have the same words as their own.
	Spared []string
}

// Place is a file, and why the words may still be there.
type Place struct{ Path, Why string }

// Search reads every byte and every name again. It does not rely on the edits having been right.
func (j Job) Search() (r Remains) {
	var inCaches []Place
	for f := range j.files() {
		why := j.stillIn(f)
		switch {
		case why == "":
		case f.kind == cacheFile:
			inCaches = append(inCaches, Place{f.path(), why})
		case j.spares(f):
			r.Spared = append(r.Spared, f.path())
		default:
			r.Left = append(r.Left, Place{f.path(), why})
		}
	}
	// A cache is made from the files, so it has whatever they have.
	if len(r.Left)+len(r.Spared) == 0 {
		r.Left = inCaches
	}
	return r
}

// stillIn says why a file may hold the words, if it may.
func (j Job) stillIn(f file) string {
	switch f.kind {
	case hashFile:
		return ""
	case historyFolder:
		return "git's history cannot be searched or changed from here"
	}
	data, err := f.read()
	if os.IsNotExist(err) {
		return ""
	}
	if err != nil {
		return "it cannot be searched: " + err.Error()
	}
	content := text.Decode(data)
	switch {
	case f.kind != cacheFile && j.Subject.is(f, content):
		return "it could not be removed"
	case !holds(j.Mask, content):
		return j.inName(f)
	case f.kind == cacheFile:
		return "it is made from a repository's files, which still have the words"
	case f.link:
		return "it is a link, and the file that it leads to has the words"
	case strings.Contains(content, "\x00"):
		return "it has the words, and is not text"
	}
	return "it has the words, and could not be changed"
}

func (j Job) inName(f file) string {
	names := f.steps
	if f.project != nil && f.name() == "project.json" {
		names = []string{f.project.ID}
	}
	for _, name := range names {
		if j.Mask.Name(name) != name {
			return "its path has the words"
		}
	}
	return ""
}

// spares reports whether a file's words are its own, and not a copy of the subject's.
func (j Job) spares(f file) bool {
	data, err := f.read()
	content := text.Decode(data)
	if j.Subject == nil || err != nil || j.Subject.is(f, content) {
		return false
	}
	if _, pending := j.change(f); pending {
		return false
	}
	return f.shared || f.kind == noteFile || f.kind == anchorFile && j.Subject.sparesSession(f.steps[1])
}

var escapes = lazy.Regexp(`\\(?:u[0-9a-fA-F]{4}|[nt"\\])`)

// holds also finds words that JSON or YAML has escaped.
func holds(m *mask.Mask, content string) bool {
	if m.Holds(content) {
		return true
	}
	if !strings.Contains(content, `\`) {
		return false
	}
	return m.Holds(escapes().ReplaceAllStringFunc(content, func(escape string) string {
		plain, _ := strconv.Unquote(`"` + escape + `"`)
		return plain
	}))
}
