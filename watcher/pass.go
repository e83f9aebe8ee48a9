package watcher

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"kedge/config"
	"kedge/distiller"
	"kedge/internal/disk"
	"kedge/internal/guard"
	"kedge/internal/policy"
	"kedge/vault"
	"kedge/vault/queue"
)

const (
	lockTimeout = 10 * time.Second
	// Work that failed or waits is looked at again this often.
	retryEvery = time.Minute
)

// Result says what a pass did, and what is left.
type Result struct {
	distiller.Outcome
	// Pending counts the anchors and signals that still wait.
	Pending int `json:"pending"`

	// busy is true if there was work, or a session is still active.
	busy bool
	// soon is true if a signal only waits for its transcript to catch up.
	soon bool
}

// memory is what one pass leaves for the next.
type memory struct {
	log func(string)
	// scanAll says to look at every project, signalled or not, and to retry claimed signals.
	scanAll   bool
	lastScan  time.Time
	lastError string
}

// report logs an error once, however many passes meet it.
func (m *memory) report(home vault.Home, err error) {
	if err != nil && err.Error() != m.lastError && !errors.Is(err, context.Canceled) {
		m.lastError = err.Error()
		m.log(m.lastError)
		home.Report("watcher", err)
	}
}

// Options say how Once works.
type Options struct {
	// Insist ignores the wait after a provider's failure.
	Insist bool
	// Here is the caller's project, which is seen from the caller's checkout.
	Here *vault.Project
	// OnlyHere leaves other projects alone.
	OnlyHere bool
	// NoDistill captures and indexes, and leaves the anchors pending.
	NoDistill bool
	Log       func(string)
	// Progress, if set, is told how many of a stage's items are done, before each and after the last.
	Progress func(stage string, done, total int)
}

// Once finishes all pending work now. Its caller has taken over from the watcher.
func Once(ctx context.Context, home vault.Home, settings config.Config, options Options) (Result, error) {
	state := &memory{log: options.Log, scanAll: true}
	p := &pass{home: home, config: settings, flush: true, options: options, memory: state}
	result, err := p.runGuarded(ctx)
	home.Report("watcher", p.failures())
	return result, err
}

// pass is one look at the queue.
type pass struct {
	*memory
	home   vault.Home
	config config.Config
	// flush says to distill at once, without waiting for a session to go quiet.
	flush   bool
	options Options

	result   Result
	problems []error
	// waits are the reasons that work stays queued on purpose.
	waits []error
	// providerDown is true once the provider has failed, so that it is not tried for every session.
	providerDown bool
}

// work is what one project needs.
type work struct {
	project *vault.Project
	// active has the sessions with a signal that is not yet due.
	active map[string]bool
	// ended has the sessions with a signal that is due. The value is false for one
	// that only asked for a flush, and so may go on.
	ended map[string]bool
	// due says that the project's index needs bringing up to date.
	due bool
	// checkouts are those that the due signals came from, by root.
	checkouts map[string]*vault.Project
	// claimed are the signals to remove once the work is done.
	claimed []*queue.Signal
}

// note keeps an error, if there is one, for the end of the pass.
func (p *pass) note(err error) {
	if errors.Is(err, distiller.ErrWaiting) {
		p.waits = []error{err}
	} else if err != nil {
		p.problems = append(p.problems, err)
	}
}

// postpone notes an error that leaves work for a later pass.
func (p *pass) postpone(err error) {
	p.note(err)
	p.result.Pending++
}

func (p *pass) progress(stage string, done, total int) {
	if p.options.Progress != nil && total > 0 {
		p.options.Progress(stage, done, total)
	}
}

func (p *pass) failures() error { return errors.Join(p.problems...) }

// runGuarded is run with a panic turned into an error, so that one bad input cannot stop the watcher.
func (p *pass) runGuarded(ctx context.Context) (Result, error) {
	var result Result
	err := guard.Run(func() (err error) {
		result, err = p.run(ctx)
		return err
	})
	return result, err
}

func (p *pass) run(ctx context.Context) (Result, error) {
	if time.Since(p.lastScan).Abs() > retryEvery {
		p.scanAll = true
		p.lastScan = time.Now()
	}
	byProject := map[string]*work{}
	p.followAll(ctx, byProject)
	for _, project := range p.home.Projects() {
		if p.scanAll && byProject[project.ID] == nil && (p.flush || project.CountPending() > 0 || upkeepDue(project)) {
			p.workFor(project, byProject)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byProject)) {
		if w := byProject[id]; w != nil {
			p.finish(ctx, w)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byProject)) {
		if w := byProject[id]; w != nil && w.due && p.mayVerify(ctx) {
			p.note(p.verify(ctx, w))
		}
	}
	p.scanAll = false
	if p.flush {
		return p.result, errors.Join(p.failures(), errors.Join(p.waits...))
	}
	return p.result, p.failures()
}

// workFor returns a project's entry in byProject, adding it if it is new. It is
// nil for a project that is left alone.
func (p *pass) workFor(project *vault.Project, byProject map[string]*work) *work {
	if w, known := byProject[project.ID]; known {
		return w
	}
	here := p.options.Here != nil && p.options.Here.ID == project.ID
	if here {
		project = p.options.Here
	}
	if p.options.OnlyHere && !here || p.config.Capture.Excludes(project.Checkout.Root) {
		byProject[project.ID] = nil
		return nil
	}
	if !disk.Exists(project.Checkout.Root) {
		// The worktree is gone, so premises are checked in the project's last known checkout.
		for _, known := range p.home.Projects() {
			if known.ID == project.ID {
				project = known
			}
		}
	}
	if _, err := policy.For(p.home, p.config.Capture, project.Checkout.Root); err != nil {
		p.postpone(err)
		byProject[project.ID] = nil
		return nil
	}
	w := &work{project: project, active: map[string]bool{}, ended: map[string]bool{}, due: p.flush}
	w.checkouts = map[string]*vault.Project{project.Checkout.Root: project}
	byProject[project.ID] = w
	return w
}
