package catalog

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"kedge/internal/disk"
	"kedge/vault"
)

const (
	// Every file is looked at in a project with this many, so that an edit in place shows at once.
	fewFiles = 300
	// A hook parses up to this many files, the newest, each of up to this many bytes.
	hookFiles    = 2000
	hookFileSize = 64 << 10
	// Each reader loads the names of the replaced records, so past this many the watcher builds anew.
	manyReplaced = 2000
)

// Peek opens the catalog as it is, or returns nil. It is for the capture hook,
// which only decides whether to hand over.
func Peek(p *vault.Project) *Catalog { return load(p, manifestPath(p)) }

// Open is for hooks. It is Latest, but that in a large project it does not wait to catch up.
func Open(ctx context.Context, p *vault.Project) (*Catalog, error) {
	old := Peek(p)
	if old != nil && old.Total > fewFiles {
		old.Stale = old.Glance != fingerprint(p)
		if !old.Stale || old.Total > hookFiles {
			return old, nil
		}
	}
	return reconcile(ctx, p, old, hookFiles)
}

// Latest notices every file that has been added, removed or replaced. Past a few files it looks only at
// folders, logs and shared files for that, and so an edit in place shows only when that note is read.
func Latest(ctx context.Context, p *vault.Project) (*Catalog, error) {
	old := Peek(p)
	if old != nil && old.Total > fewFiles && old.Glance == fingerprint(p) {
		return old, nil
	}
	return reconcile(ctx, p, old, 0)
}

// Refresh looks at every file, and returns a catalog that is up to date.
func Refresh(ctx context.Context, p *vault.Project) (*Catalog, error) {
	return reconcile(ctx, p, Peek(p), 0)
}

// Compact builds the catalog anew if many of its records have been replaced.
func Compact(ctx context.Context, p *vault.Project) error {
	c := Peek(p)
	defer c.Close()
	if c == nil || c.replaced < manyReplaced+c.Total/20 {
		return nil
	}
	c.discard()
	return c.catchUp(ctx, 0)
}

// isSlowToRead is true for a note that a hook leaves to the watcher, so that one file cannot cost a pack.
func isSlowToRead(source string) bool {
	digits, _, _ := strings.Cut(source, ".")
	size, _ := strconv.ParseInt(digits, 36, 64)
	return size > hookFileSize
}

// reconcile brings old up to date with the files. A limit above zero reads only so many,
// and saves nothing if there are more.
func reconcile(ctx context.Context, p *vault.Project, old *Catalog, limit int) (*Catalog, error) {
	c := old
	if c == nil {
		c = cmp.Or(borrow(p), &Catalog{Project: p, contents: &contents{}})
		c.path = manifestPath(p)
		unusable, _ := os.ReadFile(c.path)
		c.published = string(unusable)
		c.Glance = ""
		for _, l := range c.layers {
			l.File = ""
		}
	}
	if limit == 0 && slices.ContainsFunc(c.layers, func(l *layer) bool { return !l.sound() }) {
		c.discard()
	}
	if err := c.catchUp(ctx, limit); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// discard empties the catalog, so that catchUp builds it from the files alone.
func (c *Catalog) discard() {
	for _, l := range c.layers {
		c.retire(l)
	}
	c.layers = nil
	c.replaced = 0
	c.Summary = Summary{}
}

// catchUp compares every file and event with what the catalog has, and takes in those that differ.
func (c *Catalog) catchUp(ctx context.Context, limit int) error {
	p := c.Project
	// Stamps come first: a write meanwhile must leave the catalog stale.
	glance := fingerprint(p)
	sources, skipped := listSources(p)
	listing := strconv.FormatUint(sumOf(sources)+sumOf(messages(skipped)), 36)
	c.Stale = false
	if c.Glance == glance && c.Listing == listing {
		return nil
	}
	u := &update{catalog: c, save: disk.Exists(p.Path())}
	if c.Listing != listing {
		changed, gone := c.changedAmong(sources)
		// A hook has no time to copy the layers of a large catalog that it has borrowed.
		slowToCopy := c.Glance == "" && c.Total > limit
		c.Stale = limit > 0 && (len(changed) > limit || slowToCopy || slices.ContainsFunc(changed, isSlowToRead))
		if c.Stale {
			u.save = false
			changed = slices.DeleteFunc(changed, isSlowToRead)
			changed = newest(changed, min(len(changed), limit))
		}
		for _, source := range append(changed, gone...) {
			u.paths = append(u.paths, pathOf(source))
		}
		events, torn := Events(p)
		u.events = c.changedEvents(events)
		c.sourceProblems = messages(append(skipped, torn...))
	}
	if err := u.apply(ctx); err != nil {
		return err
	}
	c.Glance = glance
	c.Listing = listing
	if u.save {
		c.publish(ctx)
	}
	return nil
}

// changedAmong returns the sources that the catalog lacks, and those that only it has. It may reuse its argument.
func (c *Catalog) changedAmong(sources []string) (changed, gone []string) {
	slices.Sort(sources)
	known := make([]bool, len(sources))
	for i := range c.layers {
		for _, l := range c.linesIn(i, keySources) {
			if at, found := slices.BinarySearch(sources, l.value()); found {
				known[at] = true
			} else {
				gone = append(gone, strings.Clone(l.value()))
			}
		}
	}
	changed = sources[:0]
	for i, source := range sources {
		// Logs are compared event by event.
		if !known[i] && !strings.EqualFold(filepath.Ext(source), ".jsonl") {
			changed = append(changed, source)
		}
	}
	return changed, gone
}

// changedEvents returns all the events of each subject whose events the catalog has wrong.
func (c *Catalog) changedEvents(events []vault.Event) map[string][]vault.Event {
	changed := bySubject(events)
	for i := range c.layers {
		for _, l := range c.linesIn(i, keySubjects) {
			if own := changed[l.id()]; revisionOf(own) == l.value() {
				delete(changed, l.id())
			} else {
				changed[strings.Clone(l.id())] = own
			}
		}
	}
	return changed
}

// Commit runs write, which changes no files but some paths and logs no events but some, and
// takes those in. Its cost is that of the change. The caller holds the project's lock.
func (c *Catalog) Commit(ctx context.Context, paths []string, events []vault.Event, write func() error) error {
	p := c.Project
	paths = slices.Compact(slices.Sorted(slices.Values(paths)))
	undisturbed := c.Glance == fingerprint(p)
	before := listingOf(p, paths)
	if err := write(); err != nil {
		return err
	}
	listing, err := strconv.ParseUint(c.Listing, 36, 64)
	if !undisturbed || err != nil {
		return c.catchUp(ctx, 0)
	}
	glance := fingerprint(p)
	listing += listingOf(p, paths) - before
	if glance == c.Glance && c.Listing == strconv.FormatUint(listing, 36) {
		return nil
	}
	u := &update{catalog: c, save: true, paths: paths, events: bySubject(events)}
	for id, added := range u.events {
		u.events[id] = append(c.History(id), added...)
	}
	if err := u.apply(ctx); err != nil {
		return err
	}
	c.Glance = glance
	c.Listing = strconv.FormatUint(listing, 36)
	c.publish(ctx)
	return nil
}
