package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"kedge/internal/disk"
	"kedge/internal/guard"
	"kedge/internal/table"
	"kedge/vault"
)

// parseBatch is how many files one goroutine parses. A file takes so little time
// that a goroutine for each would slow a large build down.
const parseBatch = 32

var folders = []string{vault.LogDir, vault.ConceptsDir, vault.RetiredDir, vault.LiveDir}

// source is a file that the catalog is built from.
type source struct {
	vault.File
	scope  vault.Scope
	folder string
}

// fingerprint hashes the sizes and times that are cheap to read. Every write by
// kedge shows in a log or a folder's time. Git changes shared files without
// either, so each of those is looked at.
func fingerprint(p *vault.Project) string {
	hash := fnv.New64a()
	_, _ = io.WriteString(hash, disk.Stamp(p.CitationsPath("")))
	for _, shelf := range p.Shelves() {
		if !disk.Exists(shelf.Dir) {
			continue
		}
		for _, folder := range folders {
			if shelf.Scope != vault.Shared && folder != vault.LogDir {
				_, _ = io.WriteString(hash, disk.Stamp(filepath.Join(shelf.Dir, folder)))
				continue
			}
			files, _ := shelf.Files(folder)
			for _, file := range files {
				_, _ = io.WriteString(hash, file.Path+file.Stamp)
			}
		}
	}
	return fmt.Sprint(hash.Sum64())
}

func listSources(p *vault.Project) (sources []source, stamp string, problems []error) {
	hash := fnv.New64a()
	for _, shelf := range p.Shelves() {
		for _, folder := range folders {
			files, skipped := shelf.Files(folder)
			problems = append(problems, skipped...)
			for _, file := range files {
				sources = append(sources, source{file, shelf.Scope, folder})
				_, _ = io.WriteString(hash, file.Path+file.Stamp)
			}
		}
	}
	return sources, fmt.Sprint(hash.Sum64(), len(problems)), problems
}

// rebuild returns old if it is up to date, and otherwise closes it. A limit
// above zero reads only so many conclusions, and saves nothing if there are more.
func rebuild(ctx context.Context, p *vault.Project, old *Catalog, limit int) (*Catalog, error) {
	// Stamps come first: a write during the build must leave the table stale.
	summary := Summary{Version: version, Glance: fingerprint(p)}
	sources, listing, problems := listSources(p)
	if old != nil && old.Listing == listing && old.Glance == summary.Glance && old.sound() {
		return old, nil
	}
	if old == nil {
		old = load(p, p.Path("cache", "catalog"))
	}
	summary.Listing = listing
	notes := notesAmong(sources)
	partial := limit > 0 && len(notes) > limit
	if partial {
		notes = newest(notes, limit)
	}
	summary.Problems = messages(problems)
	data, summary, err := build(ctx, p, summary, sources, notes, old)
	if err != nil {
		return nil, err
	}
	if !partial && disk.Exists(p.Path()) {
		// Reading goes on without a cache when the disk is full or read-only.
		_ = disk.WriteCache(tablePath(p), data)
	}
	built, err := table.Open(bytes.NewReader(data), int64(len(data)))
	return &Catalog{Summary: summary, Project: p, Stale: partial, table: built}, err
}

func notesAmong(sources []source) []source {
	return slices.DeleteFunc(slices.Clone(sources), func(s source) bool {
		return s.folder != vault.LiveDir && s.folder != vault.RetiredDir
	})
}

// build encodes a table of some notes, and fills in its summary. It closes old.
func build(ctx context.Context, p *vault.Project, summary Summary, sources, notes []source, old *Catalog) ([]byte, Summary, error) {
	parsed, unreadable := parseAll(ctx, p, notes, old)
	old.Close()
	if ctx.Err() != nil {
		return nil, summary, context.Cause(ctx)
	}
	for _, c := range parsed {
		if c != nil {
			p.LoadCitations(c)
		}
	}
	events, torn := Events(p)
	concepts, badConcepts := readConcepts(sources)
	summary.Problems = append(summary.Problems, messages(slices.Concat(unreadable, torn, badConcepts))...)
	data := encode(&summary, notes, parsed, vault.Fold(events), concepts)
	return data, summary, nil
}

func messages(problems []error) (list []string) {
	for _, problem := range problems {
		list = append(list, problem.Error())
	}
	return list
}

// sound reads every conclusion's entry, so that damage anywhere leads to a rebuild.
func (c *Catalog) sound() bool {
	ids := c.IDs()
	unreadable := func(id string) bool { return c.raw(keyConclusion+id) == nil }
	return len(ids) == c.Total && !slices.ContainsFunc(ids, unreadable)
}

// newest keeps the most recently written files, in their order.
func newest(notes []source, limit int) []source {
	written := func(s source) string { return s.Stamp[strings.IndexByte(s.Stamp, '.'):] }
	newestFirst := func(a, b source) int { return cmp.Compare(written(b), written(a)) }
	ordered := slices.SortedFunc(slices.Values(notes), newestFirst)
	recent := map[string]bool{}
	for _, s := range ordered[:limit] {
		recent[s.Path] = true
	}
	return slices.DeleteFunc(notes, func(s source) bool { return !recent[s.Path] })
}

// parseAll returns each file's conclusion, or nil, reusing what old has parsed.
func parseAll(ctx context.Context, p *vault.Project, notes []source, old *Catalog) ([]*vault.Conclusion, []error) {
	parsed := make([]*vault.Conclusion, len(notes))
	problems := make([]error, len(notes))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for first := 0; first < len(notes); first += parseBatch {
		group.Go(func() error {
			for i := first; i < min(first+parseBatch, len(notes)); i++ {
				if err := ctx.Err(); err != nil {
					return err
				}
				parsed[i], problems[i] = parseGuarded(p, notes[i], old)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, []error{err}
	}
	return parsed, slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

// parseGuarded reports a file that makes the parser panic as unreadable.
func parseGuarded(p *vault.Project, note source, old *Catalog) (*vault.Conclusion, error) {
	var c *vault.Conclusion
	err := guard.Run(func() (err error) {
		c, err = parse(p, note, old)
		return err
	})
	if caught, ok := errors.AsType[*guard.PanicError](err); ok {
		return nil, fmt.Errorf("%s: line 1: cannot be read: %v", note.Path, caught.Value)
	}
	return c, err
}

func parse(p *vault.Project, note source, old *Catalog) (*vault.Conclusion, error) {
	var s stored
	id := old.raw(keyParsed + note.Path)
	if id != nil && old.get(keyConclusion+string(id), &s) && s.Stamp == note.Stamp {
		return s.Conclusion, nil
	}
	c, err := vault.ReadConclusion(note.Path)
	if err != nil {
		return nil, err
	}
	p.MarkEditedQuotes(c)
	return c, nil
}

// Events returns the events of all the project's shelves.
func Events(p *vault.Project) (events []vault.Event, problems []error) {
	for _, shelf := range p.Shelves() {
		files, _ := shelf.Files(vault.LogDir)
		for _, file := range files {
			found, torn := vault.ReadLog(file.Path)
			events = append(events, found...)
			problems = append(problems, torn...)
		}
	}
	return events, problems
}

func readConcepts(sources []source) (concepts []*vault.Concept, problems []error) {
	var accounts []*vault.Concept
	for _, s := range sources {
		if s.folder != vault.ConceptsDir {
			continue
		}
		concept, err := vault.ReadConcept(s.Path)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		concept.Scope = s.scope
		accounts = append(accounts, concept)
	}
	slices.SortStableFunc(accounts, func(a, b *vault.Concept) int { return a.Revision - b.Revision })
	byID := map[string]*vault.Concept{}
	for _, account := range accounts {
		if known := byID[account.ID]; known != nil {
			known.Absorb(account)
			known.Scope = account.Scope
			known.Path = account.Path
			known.Origin = account.Origin
		} else {
			byID[account.ID] = account
		}
	}
	return slices.SortedFunc(maps.Values(byID), func(a, b *vault.Concept) int {
		return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
	}), problems
}

// encode builds the table's bytes, and fills in the summary's counts.
func encode(
	summary *Summary, notes []source, parsed []*vault.Conclusion, ledger vault.Ledger, concepts []*vault.Concept,
) []byte {
	byID := map[string]*vault.Conclusion{}
	from := map[string]source{}
	for i, c := range parsed {
		if c == nil || ledger[c.ID].Forgotten {
			continue
		}
		if twin, ok := from[c.ID]; ok && twin.scope == notes[i].scope && twin.folder == notes[i].folder {
			problem := fmt.Sprintf("%s: line 3: has the id of %s and hides it: remove the id from one", c.Path, twin.Path)
			summary.Problems = append(summary.Problems, problem)
		}
		byID[c.ID] = c
		from[c.ID] = notes[i]
	}
	all := slices.SortedFunc(maps.Values(byID), byAge)
	for _, c := range all {
		state := ledger[c.ID]
		note := from[c.ID]
		c.Scope = note.scope
		c.SupersededBy = state.SupersededBy
		c.Status = cmp.Or(state.Status, statusByPlace(note))
	}
	gone := func(id string) bool { return byID[id] == nil || !byID[id].Status.Live() }
	values := make(map[string][]byte, 2*len(all))
	addClosedWork(values, ledger)
	for _, c := range all {
		c.Contests = slices.DeleteFunc(ledger[c.ID].Contests, gone)
		// News is not in doubt for going against another's premise.
		c.Contests = slices.DeleteFunc(c.Contests, func(id string) bool { return c.DoubtedPremise(id) != "" })
		c.Contested = c.Status.Live() && len(c.Contests) > 0
		values[keyConclusion+c.ID], _ = json.Marshal(stored{from[c.ID].Stamp, c})
		values[keyParsed+c.Path] = []byte(c.ID)
		if c.Status.Live() {
			summary.Live++
		}
		if c.Status == vault.Unreviewed {
			summary.Unreviewed++
		}
	}
	summary.Total = len(all)
	addLookups(values, all)
	values[keyConcepts], _ = json.Marshal(concepts)
	values[keySummary], _ = json.Marshal(summary)
	return table.Build(values)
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
