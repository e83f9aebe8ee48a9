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
// So a snapshot is trusted only for a while, given here per conclusion because
// that is how the cost of a new one grows. The pulse is the stricter, so that
// an open page has a large vault read before a view would have to.
const (
	viewTrust  = 3 * time.Millisecond
	pulseTrust = 500 * time.Microsecond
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

func (r *reading) matchesVault(p *vault.Project, trust time.Duration) bool {
	return time.Since(r.listed) < trust*time.Duration(len(r.all)+1) && r.stamp == vaultStamp(p)
}

func (r *reading) stands(p *vault.Project, trust time.Duration) bool {
	return r.matchesVault(p, trust) && r.checkout == checkoutStamp(p, r.checked)
}

func openProject(ctx context.Context, background *sync.WaitGroup, w *workspace.Workspace) *project {
	p := &project{ctx: ctx, background: background, workspace: *w}
	p.latest.Store(&reading{snapshot: &snapshot{contents: &contents{}}})
	background.Go(p.warm)
	return p
}

// warm does the slow first reading while the browser is still starting.
func (p *project) warm() {
	if now, err := p.current(viewTrust); err == nil {
		now.network()
		now.events()
		now.searchable()
		now.workItems()
		p.outlines.all(p.workspace.Project)
	}
}

// current returns the project's conclusions with their present verdicts.
func (p *project) current(trust time.Duration) (*snapshot, error) {
	files := p.workspace.Project
	if last := p.latest.Load(); last.stands(files, trust) {
		return last.snapshot, nil
	}
	p.reading.Lock()
	defer p.reading.Unlock()
	last := p.latest.Load()
	if last.stands(files, trust) {
		return last.snapshot, nil
	}
	next, known := *last, last.contents
	if !last.matchesVault(files, trust) {
		var err error
		if known, err = readContents(p.ctx, files, known); err != nil {
			return nil, err
		}
		next.listed = time.Now()
	}
	next.checkout = checkoutStamp(files, known.checked)
	// An equal snapshot is kept for what has been derived from it.
	if judged := judge(p.ctx, files, known); judged.version != last.version {
		next.snapshot = judged
	}
	p.latest.Store(&next)
	return next.snapshot, nil
}

// pulseOf changes whenever a view might.
func (p *project) pulseOf(now *snapshot) string {
	return ident.Of(now.version, activityStamp(p.workspace.Project), fmt.Sprint(p.indexed.Load()))
}

// catchUpIndex starts indexing what is new. No search waits for it: the pulse
// changes when it is done.
func (p *project) catchUpIndex(now *snapshot) {
	state := now.summary.Listing + anchorStamp(p.workspace.Project)
	if p.indexed.Load() == state || !p.indexing.TryLock() {
		return
	}
	p.background.Go(func() {
		defer p.indexing.Unlock()
		p.workspace.Index(p.ctx)
		p.indexed.Store(state)
	})
}

// writable is a copy of the workspace, since a first write changes it.
func (p *project) writable() *workspace.Workspace {
	w := p.workspace
	return &w
}

func (p *project) recentUsage() []vault.Usage {
	return p.usage.get(folderStamp(p.workspace.Project.Path()), p.workspace.Project.Usage)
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
		m.key, m.value = key, compute()
	}
	return m.value
}
