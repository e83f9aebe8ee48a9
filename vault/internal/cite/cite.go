// Package cite finds what a text names in a repository, and tells later whether
// that is still there.
//
// Only what is found becomes a citation, so a word that never was in the
// repository raises no alarm. A false alarm costs more than a miss: a word is
// cited only on good evidence, and is gone only when no trace of it is left in code.
package cite

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"kedge/vault"
	"kedge/vault/internal/source"
)

// MaxCitations is how many one text gets.
const MaxCitations = 24

// Passage is a text to find citations in, and what is known of its subject.
type Passage struct {
	Text string
	// Files are those that the text is known to be about.
	Files []string
	// Dir is the folder of the document that holds the text.
	Dir string
	// Folders are those that the document has named above the text, as written, outermost first.
	Folders []string
	// Fenced is true for a line of a code block.
	Fenced bool
	// Rejected are words for options that lost. What they name is expected to go.
	Rejected []string
}

// Standing says what has become of a citation.
type Standing int

// The standings.
const (
	// Unknown means that kedge cannot tell.
	Unknown Standing = iota
	Stands
	// Missing means that it is not in its file. Only a search can tell more.
	Missing
	Moved
	Changed
	Gone
)

// State is what has become of a citation. Its File is where the citation is now,
// or was last. Found is set if it is changed or gone, or says why it is unknown.
type State struct {
	Standing Standing
	vault.Outdated
}

// kind is the code for one kind of citation.
type kind struct {
	name string
	// find returns the citation that a mention stands for, if there is one.
	find func(s *subject, m mention) (vault.Citation, bool)
	// inPlace looks only at the citation's own file.
	inPlace func(files *source.Files, c vault.Citation) State
	// search looks everywhere for one that is Missing.
	search func(t *Tree, c vault.Citation) State
}

// A mention gets the first kind that finds it.
var kinds = []kind{
	{"task", findTask, taskInPlace, searchTask},
	{"tool", findTool, pathInPlace, searchTool},
	{"runtime", findRuntime, runtimeInPlace, searchRuntime},
	{Path, findPath, pathInPlace, searchPath},
	{"dependency", findDependency, dependencyInPlace, searchDependency},
	{"setting", findSetting, settingInPlace, searchSetting},
	{"value", findValue, valueInPlace, searchValue},
	{Literal, findLiteral, literalInPlace, searchLiteral},
	{"name", findName, nameInPlace, searchName},
	{"module", findModule, pathInPlace, searchModule},
}

func kindOf(c vault.Citation) *kind {
	at := slices.IndexFunc(kinds, func(k kind) bool { return k.name == c.Kind })
	if at < 0 {
		return nil
	}
	return &kinds[at]
}

// subject is a passage being looked up in a tree.
type subject struct {
	// values caches valuesIn, by sentence.
	values map[string][]literal
	*Tree
	Passage
	// folders are the passage's, resolved, innermost first.
	folders []string
	// about are the files in which a name is looked for first.
	about []string
}

// Cite returns what a passage names in the tree.
func (t *Tree) Cite(p Passage) (citations []vault.Citation) {
	mentions := mentionsIn(p.Text, p.Fenced)
	s := &subject{Tree: t, Passage: p, values: map[string][]literal{}}
	for _, folder := range p.Folders {
		s.enter(folder)
	}
	s.about = s.filesAbout(mentions)
	lost := namesIn(p.Rejected)
	for len(mentions) > 0 && len(citations) < MaxCitations && !t.files.Late() {
		m := mentions[0]
		mentions = mentions[1:]
		cited := func(c vault.Citation) bool {
			return c.Name == m.text && c.Value != "" || strings.HasSuffix(c.Name, " "+m.text)
		}
		if m.rejected || lost[strings.ToLower(m.text)] || slices.ContainsFunc(citations, cited) {
			continue
		}
		c, found := s.cite(m)
		if !found {
			mentions = append(m.parts(), mentions...)
		} else if !slices.Contains(citations, c) {
			citations = append(citations, c)
		}
	}
	return citations
}

func (s *subject) cite(m mention) (vault.Citation, bool) {
	for _, k := range kinds {
		if c, found := k.find(s, m); found {
			c.Kind = k.name
			return c, true
		}
	}
	return vault.Citation{}, false
}

func namesIn(texts []string) map[string]bool {
	names := map[string]bool{}
	for _, m := range mentionsIn(strings.Join(texts, "\n"), false) {
		names[strings.ToLower(m.text)] = true
	}
	return names
}

// Named reports whether some words still name what a citation is of.
func Named(c vault.Citation, words string) bool {
	return strings.Contains(words, c.Name) && (c.Kind == Literal || strings.Contains(words, string(c.Value)))
}

// InPlace says whether a citation is still in its file as it was.
func InPlace(files *source.Files, c vault.Citation) State {
	k := kindOf(c)
	if k == nil {
		return State{}
	}
	return k.inPlace(files, c).of(c)
}

// Search says what has become of a citation that is Missing from its file.
func (t *Tree) Search(c vault.Citation) State {
	state := kindOf(c).search(t, c)
	if state.Standing == Gone && t.listErr != nil {
		state = unknown(t.listErr)
	}
	return state.of(c)
}

func (s State) of(c vault.Citation) State {
	s.Name = c.Name
	s.File = cmp.Or(s.File, c.File)
	if s.Standing == Unknown && s.Found != "" {
		s.Found = fmt.Sprintf("cannot tell what became of %s: %s", c.Name, s.Found)
	}
	return s
}

func unknown(err error) State { return State{Unknown, vault.Outdated{Found: err.Error()}} }

// unread is the state of a citation whose file could not be read.
func unread(err error) State {
	if source.Missing(err) {
		return State{Standing: Missing}
	}
	return unknown(err)
}

func movedTo(file string) State { return State{Moved, vault.Outdated{File: file}} }

func gone(format string, args ...any) State {
	return State{Gone, vault.Outdated{Found: fmt.Sprintf(format, args...)}}
}

func changed(c vault.Citation, file, now, format string, args ...any) State {
	return State{Changed, vault.Outdated{File: file, Was: string(c.Value), Now: now, Found: fmt.Sprintf(format, args...)}}
}

// among reports whether a word is in a list of words with spaces between them.
func among(word, list string) bool {
	return word != "" && slices.Contains(wordLists(list), word)
}

var splitLists sync.Map

func wordLists(list string) []string {
	if words, known := splitLists.Load(list); known {
		return words.([]string)
	}
	words := strings.Fields(list)
	splitLists.Store(list, words)
	return words
}
