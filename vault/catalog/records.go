package catalog

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/internal/ident"
	"kedge/vault"
)

// The lists. A key that ends in a slash is followed by a name.
const (
	keyIDs       = "/ids"
	keyPrefix    = "/prefix/"
	keyRevisions = "/revisions"
	keySubjects  = "/subjects"
	keySources   = "/sources"
	keyPath      = "/path/"
	keyShared    = "/shared"
	keyProblems  = "/problems"
	keyRecord    = "/record/"
	keyNear      = "/near/"
	keySame      = "/same/"

	keyFront     = "/front"
	keyRules     = "/rules"
	keyContested = "/contested"
	keyUncited   = "/uncited"
	keyRoutes    = "/routes"
	keyGlobs     = "/globs"
	keyNamed     = "/named"
	keySymptoms  = "/symptoms"
	keyGroup     = "/group/"
	keyFile      = "/file/"
	keyChecked   = "/checked/"
	keyInto      = "/into/"

	keyConcepts    = "/concepts"
	keyConceptWord = "/concept-word/"
	keyConceptInto = "/concept-into/"
)

// cutAt has the long lists of which only the start is wanted: half of this many lines.
// The other half is there for when higher layers have replaced some.
var cutAt = map[string]int{keyFront: 200, keyRules: 50}

// prefixLength is how much of an id finds it without a search.
const prefixLength = 2

// stored is the value of a record that is made of files.
type stored struct {
	// Paths are all its files. Stamp is that of the conclusion's.
	Paths      []string
	Stamp      string            `json:",omitempty"`
	Conclusion *vault.Conclusion `json:",omitempty"`
	Concept    *vault.Concept    `json:",omitempty"`
}

// record is a record that is being made, with its lines.
type record struct {
	name    string
	stored  stored
	value   []byte
	entries []entry
	// order sorts the lines that are added next. It has no spaces.
	order string
}

type entry struct {
	key  string
	line line
}

func newRecord(name string, files []file) *record {
	r := &record{name: name}
	for _, f := range files {
		r.stored.Paths = append(r.stored.Paths, f.Path)
		r.addValue(keySources, f.String())
		r.add(keyPath + f.Path)
	}
	return r
}

func (r *record) add(key string) { r.addValue(key, "") }

func (r *record) addValue(key, value string) {
	clean := func(s string) string { return strings.ReplaceAll(s, endOfLine, "") }
	r.entries = append(r.entries, entry{clean(key), line(r.order + " " + r.name + " " + clean(value))})
}

// finish gives the record its value. Without files it is a removal.
func (r *record) finish() *record {
	r.value = []byte{}
	if len(r.stored.Paths) > 0 {
		// Nothing that is stored can fail to encode.
		r.value, _ = json.Marshal(r.stored)
	}
	if strings.HasPrefix(r.name, kindNote) {
		revision := ""
		if r.stored.Conclusion != nil {
			revision = ident.Of(string(r.value))
		}
		r.order = fmt.Sprintf("%016x", time.Now().UnixNano())
		r.addValue(keyRevisions, revision)
	}
	slices.SortFunc(r.entries, func(a, b entry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.line, b.line)) })
	r.entries = slices.Compact(r.entries)
	return r
}

func eventsRecord(id string, events []vault.Event) *record {
	r := &record{name: kindEvents + id, value: []byte{}}
	if len(events) > 0 {
		// Events are made of strings, a number and a time that was read from JSON.
		r.value, _ = json.Marshal(vault.Ordered(events))
		r.addValue(keySubjects, revisionOf(events))
	}
	return r
}

func (r *record) addUnread(files []file) {
	for _, f := range files {
		r.addValue(keyProblems, f.err.Error())
	}
}

// addNote takes the files with one id, the winner last, and returns their conclusion, or nil.
func (r *record) addNote(p *vault.Project, files []file, state vault.State) *vault.Conclusion {
	files = slices.DeleteFunc(files, func(f file) bool { return f.note == nil })
	if len(files) == 0 || state.Forgotten {
		return nil
	}
	for i, f := range files[1:] {
		if twin := files[i]; twin.rank == f.rank {
			r.addValue(keyProblems, fmt.Sprintf("%s: line 3: has the id of %s and hides it: remove the id from one", f.Path, twin.Path))
		}
	}
	winner := files[len(files)-1]
	c := winner.note
	p.LoadCitations(c)
	c.Scope = winner.scope
	c.SupersededBy = state.SupersededBy
	c.Status = cmp.Or(state.Status, statusByPlace(winner.source))
	// News is not in doubt for going against another's premise.
	c.Contests = slices.DeleteFunc(slices.Clone(state.Contests), func(id string) bool { return c.DoubtedPremise(id) != "" })
	r.stored.Stamp = winner.Stamp
	r.stored.Conclusion = c

	const afterAnyDate = 1 << 49
	age := fmt.Sprintf("%013x", afterAnyDate-c.Created.UnixMilli())
	r.order = age
	r.add(keyIDs)
	if c.Scope == vault.Shared {
		r.add(keyShared)
	}
	r.add(keyPrefix + c.ID[:min(len(c.ID), prefixLength)])
	for _, evidence := range c.Evidence {
		if evidence.Record != "" {
			r.add(keyRecord + evidence.Record)
		}
	}
	r.addNeighbors(c)
	if c.Status.Live() {
		// The kept come before the unreviewed.
		r.order = string(c.Status[:1]) + age
		r.addLive(c)
	}
	return c
}

// statusByPlace is for a file that no log knows, such as one written by hand.
func statusByPlace(note source) vault.Status {
	switch {
	case note.folder == vault.RetiredDir:
		return vault.Dropped
	case note.scope == vault.Shared:
		return vault.Kept
	}
	return vault.Unreviewed
}
