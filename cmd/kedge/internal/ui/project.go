package ui

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"kedge/cmd/kedge/internal/health"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/vault"
)

// Stamps miss a file edited in place, and checks of globs and nested manifests.
// So a snapshot also has a time to live. It is given here for each conclusion,
// since a new snapshot takes time in proportion to their number. The poll's is
// shorter, so that an open page renews the snapshot before a view must wait for that.
const (
	viewTTL  = 3 * time.Millisecond
	pulseTTL = 500 * time.Microsecond
)

// project is what the server remembers of one project between requests.
type project struct {
	// ctx is the server's: a request that is cancelled must not leave half a verdict behind.
	ctx        context.Context
	background *sync.WaitGroup
	workspace  workspace.Workspace

	reading sync.Mutex
	latest  atomic.Pointer[reading]

	indexing sync.Mutex
	// indexed is the state of the files that the index was last brought up to.
	indexed atomic.Value

	usage    memo[[]vault.Usage]
	health   memo[health.Status]
	drifted  memo[outdatedData]
	outlines outlines
	sitting  sitting
}

// reading is a snapshot, and what it takes to tell whether it is still true.
type reading struct {
	*snapshot
	// listed is when every file of the vault was last looked at.
	listed   time.Time
	checkout string
}

func (r *reading) expired(ttl time.Duration) bool {
	return time.Since(r.listed) >= ttl*time.Duration(len(r.all)+1)
}

func (r *reading) matchesCheckout(p *vault.Project) bool {
	return r.checkout == checkoutStamp(p, r.checked)
}

func (r *reading) fresh(p *vault.Project, ttl time.Duration) bool {
	return !r.expired(ttl) && r.stamp == vaultStamp(p) && r.matchesCheckout(p)
}

func openProject(ctx context.Context, background *sync.WaitGroup, w *workspace.Workspace) *project {
	p := &project{ctx: ctx, background: background, workspace: *w}
	p.latest.Store(&reading{snapshot: &snapshot{contents: &contents{}}})
	background.Go(p.warm)
	return p
}

// warm does the slow first reading while the browser is still starting.
func (p *project) warm() {
	if now, err := p.current(viewTTL); err == nil {
		now.network()
		now.searchable()
		now.workItems()
		p.outlines.all(p.workspace.Project)
	}
}

// current returns the project's conclusions with their present verdicts.
func (p *project) current(ttl time.Duration) (*snapshot, error) {
	files := p.workspace.Project
	if last := p.latest.Load(); last.fresh(files, ttl) {
		return last.snapshot, nil
	}
	p.reading.Lock()
	defer p.reading.Unlock()
	last := p.latest.Load()
	if last.fresh(files, ttl) {
		return last.snapshot, nil
	}
	next := *last
	known := last.contents
	expired := last.expired(ttl)
	if expired || last.stamp != vaultStamp(files) {
		var err error
		known, err = readContents(p.ctx, files, known, expired)
		if err != nil {
			return nil, err
		}
	}
	if expired {
		next.listed = time.Now()
	}
	next.checkout = checkoutStamp(files, known.checked)
	// After a change to the vault alone, the verdicts of the other conclusions still stand.
	standing := last.snapshot
	if expired || !last.matchesCheckout(files) {
		standing = &snapshot{contents: &contents{}}
	}
	judged, err := judge(p.ctx, &p.workspace, known, standing)
	if err != nil {
		return nil, err
	}
	// If nothing differs the old snapshot stays, since its graph is already built.
	if judged.version != last.version {
		next.snapshot = judged
	}
	p.latest.Store(&next)
	return next.snapshot, nil
}

// pulseOf changes whenever a view might.
func (p *project) pulseOf(now *snapshot) string {
	checkout := p.latest.Load().checkout
	return ident.Of(now.version, checkout, activityStamp(p.workspace.Project), fmt.Sprint(p.indexed.Load()))
}

// catchUpIndex starts indexing what is new. No search waits for it: the pulse
// changes when it is done.
func (p *project) catchUpIndex(now *snapshot) {
	state := now.summary.Listing + anchorStamp(p.workspace.Project)
	if p.indexed.Load() == state {
		return
	}
	if !p.indexing.TryLock() {
		return
	}
	p.background.Go(func() {
		defer p.indexing.Unlock()
		if view, err := p.workspace.QuickView(p.ctx); err == nil {
			p.workspace.Index(p.ctx, view.Catalog)
			view.Close()
		}
		p.indexed.Store(state)
	})
}

// writable is a copy of the workspace, since a first write changes it.
func (p *project) writable() *workspace.Workspace {
	w := p.workspace
	return &w
}

func (p *project) recentUsage() []vault.Usage {
	return p.usage.get(ownFilesStamp(p.workspace.Project.Path()), p.workspace.Project.Usage)
}

// memo holds one value for as long as its key stays the same.
type memo[T any] struct {
	mu    sync.Mutex
	key   string
	value T
}

func (m *memo[T]) get(key string, compute func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.key != key {
		m.value = compute()
		m.key = key
	}
	return m.value
}
