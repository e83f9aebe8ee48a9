package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"kedge/internal/guard"
	"kedge/internal/ident"
	"kedge/vault"
)

// batchSize is how many files are held in memory, parsed.
const batchSize = 512

// update makes the records that some changed files and events call for.
type update struct {
	catalog *Catalog
	// save says to write the new layers to disk.
	save  bool
	paths []string
	// events has all the events of each subject whose events have changed.
	events map[string][]vault.Event

	draft *draft
	// parsed has the files of the batch at hand, by path.
	parsed map[string]file
	// states has the subjects that share events with others, so that each such group is folded once.
	states vault.Ledger
	// done has the notes that have been made with the new events.
	done map[string]bool
}

// file is a source, read. It has a conclusion, a concept or an error, or none of them if it is gone.
type file struct {
	source
	note    *vault.Conclusion
	concept *vault.Concept
	err     error
}

// name is that of the record that a file belongs to, if any.
func (f file) name() string {
	switch {
	case f.err != nil:
		return kindUnread + ident.Of(f.Path)
	case f.note != nil:
		return kindNote + f.note.ID
	case f.concept != nil:
		return kindConcept + f.concept.ID
	case f.folder == citationsFolder:
		return kindNote + strings.TrimSuffix(filepath.Base(f.Path), ".json")
	}
	return ""
}

func (u *update) apply(ctx context.Context) error {
	c := u.catalog
	u.draft = newDraft()
	u.states = vault.Ledger{}
	u.done = map[string]bool{}
	slices.Sort(u.paths)
	for paths := range slices.Chunk(slices.Compact(u.paths), batchSize) {
		if err := u.takeFiles(ctx, paths); err != nil {
			return err
		}
	}
	if err := u.takeEvents(ctx); err != nil {
		return err
	}
	if err := u.flush(); err != nil {
		return err
	}
	c.Version = version
	c.Problems = slices.Clone(c.sourceProblems)
	for _, l := range c.lines(keyProblems) {
		c.Problems = append(c.Problems, l.value())
	}
	return nil
}

// takeFiles makes again each record that one of some files belongs to, or did.
func (u *update) takeFiles(ctx context.Context, paths []string) error {
	files, err := readAll(ctx, u.catalog.Project, paths)
	if err != nil {
		return err
	}
	u.parsed = map[string]file{}
	affected := map[string][]string{}
	for _, f := range files {
		u.parsed[f.Path] = f
		names := []string{f.name()}
		for _, l := range u.catalog.lines(keyPath + f.Path) {
			names = append(names, l.name())
		}
		for _, name := range vault.Distinct(names) {
			affected[name] = append(affected[name], f.Path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(affected)) {
		if err := u.remake(name, affected[name]); err != nil {
			return err
		}
	}
	return nil
}

// takeEvents stores the events, and makes again each note whose state they may have changed.
func (u *update) takeEvents(ctx context.Context) error {
	for _, id := range slices.Sorted(maps.Keys(u.events)) {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err := u.put(eventsRecord(id, u.events[id])); err != nil {
			return err
		}
		// An event that has gone may have tied it to others, whose events have then changed too.
		u.stateOf(id)
		if _, tied := u.states[id]; !tied {
			if err := u.remakeOnce(id); err != nil {
				return err
			}
		}
	}
	for _, id := range slices.Sorted(maps.Keys(u.states)) {
		if err := u.remakeOnce(id); err != nil {
			return err
		}
	}
	return nil
}

func (u *update) remakeOnce(id string) error {
	if u.done[id] || len(u.catalog.raw(kindNote+id)) == 0 {
		return nil
	}
	return u.remake(kindNote+id, nil)
}

func (u *update) stateOf(id string) vault.State {
	if state, known := u.states[id]; known {
		return state
	}
	ledger := foldAround(id, func(id string) []vault.Event {
		if events, changed := u.events[id]; changed {
			return events
		}
		return u.catalog.History(id)
	})
	if len(ledger) > 1 {
		maps.Copy(u.states, ledger)
	}
	return ledger[id]
}

// remake makes a record from those that belong to it of the files that it had, and of some others.
func (u *update) remake(name string, paths []string) error {
	c := u.catalog
	if u.draft.records[name] != nil {
		if err := u.flush(); err != nil {
			return err
		}
	}
	var old stored
	c.get(name, &old)
	var own []file
	for _, path := range vault.Distinct(append(paths, old.Paths...)) {
		f, known := u.parsed[path]
		if !known {
			f = read(c.Project, path)
		}
		if f.Stamp != "" && f.name() == name {
			own = append(own, f)
		}
	}
	slices.SortFunc(own, func(a, b file) int { return cmp.Or(a.rank-b.rank, cmp.Compare(a.Path, b.Path)) })
	r := newRecord(name, own)
	switch id := name[1:]; name[:1] {
	case kindNote:
		u.done[id] = true
		note := r.addNote(c.Project, own, u.stateOf(id))
		c.count(old.Conclusion, -1)
		c.count(note, 1)
	case kindConcept:
		r.addConcept(own)
		c.ConceptCount += min(len(own), 1) - min(len(old.Paths), 1)
	case kindUnread:
		r.addUnread(own)
	}
	return u.put(r.finish())
}

func (s *Summary) count(c *vault.Conclusion, by int) {
	if c == nil {
		return
	}
	s.Total += by
	if c.Status.Live() {
		s.Live += by
	}
	if c.Status == vault.Unreviewed {
		s.Unreviewed += by
	}
}

func (u *update) put(r *record) error {
	if u.catalog.raw(r.name) != nil {
		u.draft.replaces[r.name] = true
		u.catalog.replaced++
	}
	u.draft.add(r)
	if u.draft.size >= maxLayer {
		return u.flush()
	}
	return nil
}

func (u *update) flush() error {
	d := u.draft
	if len(d.records) == 0 {
		return nil
	}
	u.draft = newDraft()
	d.made = time.Now().UnixNano()
	return u.catalog.push(d, u.save)
}

// readAll reads some files side by side.
func readAll(ctx context.Context, p *vault.Project, paths []string) ([]file, error) {
	files := make([]file, len(paths))
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() error {
			for i := first; i < len(paths) && ctx.Err() == nil; i += workers {
				files[i] = read(p, paths[i])
			}
			return context.Cause(ctx)
		})
	}
	return files, group.Wait()
}

// read reports a file that makes the parser panic as unreadable.
func read(p *vault.Project, path string) file {
	s, _ := sourceAt(p, path)
	f := file{source: s}
	if s.Stamp == "" {
		return f
	}
	f.err = guard.Run(func() (err error) {
		switch s.folder {
		case vault.ConceptsDir:
			f.concept, err = vault.ReadConcept(path)
		case vault.LiveDir, vault.RetiredDir:
			f.note, err = vault.ReadConclusion(path)
			if err == nil {
				p.MarkEditedQuotes(f.note)
			}
		}
		return err
	})
	if caught, ok := errors.AsType[*guard.PanicError](f.err); ok {
		f.err = fmt.Errorf("%s: line 1: cannot be read: %v", path, caught.Value)
	}
	return f
}
