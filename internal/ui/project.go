package ui

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"kedge/internal/health"
	"kedge/internal/ident"
	"kedge/internal/workspace"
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

// warm does the slow first reading while the browser is still starting.
func (p *project) warm() {
	if now, err := p.current(viewTrust); err == nil {
		p.outlines.all(p.workspace.Project)
		now.network()
		now.events()
	}
}

// current returns the project's conclusions with their present verdicts.
func (p *project) current(trust time.Duration) (*snapshot, error) {
	last := p.latest.Load()
	if last.stands(p.workspace.Project, trust) {
		return last.snapshot, nil
	}
	p.reading.Lock()
	defer p.reading.Unlock()
	if newer := p.latest.Load(); newer != last && newer.stands(p.workspace.Project, trust) {
		return newer.snapshot, nil
	}
	next, err := read(p.ctx, p.workspace.Project, p.latest.Load())
	if err != nil {
		return nil, err
	}
	p.latest.Store(next)
	return next.snapshot, nil
}

// pulseOf takes in the minute, so that ages and whatever no stamp covers are renewed too.
func (p *project) pulseOf(now *snapshot) string {
	return ident.Of(now.version, activityStamp(p.workspace.Project), fmt.Sprint(p.indexed.Load(), time.Now().Unix()/60))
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
