package cite

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/code"
	"kedge/vault/internal/source"
)

// Digests keeps what is known of files' contents by git's hash of them, so that a
// file that is the same in many commits is read once.
type Digests map[string]*digest

type digest struct {
	class  class
	filter filter
	err    error
}

// Tree searches the files of a working tree or of a commit. It is for one goroutine.
type Tree struct {
	files   *source.Files
	digests Digests

	listed  bool
	listErr error
	// all is every file, and entries those that may hold code, source first.
	all     []string
	entries []*entry
	// byBase has every file and folder by the last part of its path. Folders end in a slash.
	byBase map[string][]string
	// byStem has the source files by the letters of their names, without the extension.
	byStem map[string][]string
}

type entry struct {
	name   string
	class  class
	digest *digest
}

// NewTree searches some files. It reads them only as far as a search needs.
func NewTree(files *source.Files, digests Digests) *Tree {
	return &Tree{files: files, digests: digests}
}

// Err says why the tree could not be listed in full.
func (t *Tree) Err() error { return t.listErr }

func (t *Tree) list() {
	if t.listed {
		return
	}
	t.all, t.listErr = t.files.All()
	t.listed = !errors.Is(t.listErr, source.ErrNoTime)
	t.entries = nil
	t.byBase = map[string][]string{}
	t.byStem = map[string][]string{}
	seen := map[string]bool{".": true}
	for i, name := range t.all {
		if i%1000 == 999 && t.files.Late() {
			t.listed = false
			t.listErr = source.ErrNoTime
			return
		}
		base := path.Base(name)
		t.byBase[base] = append(t.byBase[base], name)
		for dir := path.Dir(name); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			t.byBase[path.Base(dir)] = append(t.byBase[path.Base(dir)], dir+"/")
		}
		if class := classOf(name); class != notCode {
			t.entries = append(t.entries, &entry{name: name, class: class})
			stem := text.Letters(stemOf(name))
			t.byStem[stem] = append(t.byStem[stem], name)
		}
	}
	slices.SortStableFunc(t.entries, func(a, b *entry) int { return int(a.class - b.class) })
}

func stemOf(file string) string {
	stem, _, _ := strings.Cut(path.Base(file), ".")
	return stem
}

// matching lists the files of the project's own whose paths end in one of the globs.
func (t *Tree) matching(globs ...string) []string {
	found, _ := source.Memo(t.files, "matching", strings.Join(globs, " "), func() (found []string, err error) {
		t.list()
		for _, name := range t.all {
			if ecosystem.Matches(globs, name) && !source.Missing(t.files.Stat(name)) {
				found = append(found, name)
			}
		}
		slices.SortStableFunc(found, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
		return found, nil
	})
	return found
}

func (t *Tree) digestOf(e *entry) *digest {
	hash := t.files.Hash(e.name)
	if e.digest == nil && hash != "" {
		e.digest = t.digests[hash]
	}
	if e.digest != nil {
		return e.digest
	}
	content, err := t.files.Peek(e.name)
	e.digest = &digest{class: classByText(inSource, content), err: err}
	if err == nil && e.digest.class != notCode {
		e.digest.filter = filterOf(content)
	}
	if hash != "" {
		t.digests[hash] = e.digest
	}
	return e.digest
}

// candidates yields the files that may have all the words of a text, source first.
func (t *Tree) candidates(words string) iter.Seq2[string, class] {
	var hashes []uint64
	eachWord(words, func(hash uint64) { hashes = append(hashes, hash) })
	return func(yield func(string, class) bool) {
		t.list()
		for _, e := range t.entries {
			if len(hashes) == 0 || e.digest == nil && t.files.Late() {
				return
			}
			d := cmp.Or(e.digest, t.digestOf(e))
			if d.filter != nil && d.filter.mayHave(hashes) && !yield(e.name, max(e.class, d.class)) {
				return
			}
		}
	}
}

// goneUnlessUnread is the end of a search that found nothing. A file of the same
// language that could not be read may have what was looked for.
func (t *Tree) goneUnlessUnread(c vault.Citation, state State) State {
	for _, e := range t.entries {
		if e.digest != nil && e.digest.err != nil && !source.Missing(e.digest.err) && path.Ext(e.name) == path.Ext(c.File) {
			return unknown(e.digest.err)
		}
	}
	return state
}

// codeOf returns a file without its comments.
func codeOf(files *source.Files, name string) (string, error) {
	return source.Memo(files, "code", name, func() (string, error) {
		content, err := files.Text(name)
		if err != nil {
			return "", err
		}
		if classByText(inSource, content) == notCode {
			return "", fmt.Errorf("%s is a binary file", name)
		}
		return code.Strip(name, content), nil
	})
}
