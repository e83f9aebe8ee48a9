package watcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"kedge/config"
	"kedge/distiller"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/transcript"
	"kedge/index"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/guard"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/queue"
)

const (
	// A session that is still active is distilled once this many anchors wait.
	batchAnchors = 30
	lockTimeout  = 10 * time.Second
	// Work that failed or waits is looked at again this often.
	retryEvery = time.Minute
	// A signal whose work has failed for this long is given up.
	signalLifetime = 7 * text.Day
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
	config  config.Config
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
	for _, signal := range queue.List(p.home) {
		p.follow(ctx, signal, byProject)
	}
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
	settings, _, err := p.config.In(project.Checkout.Root)
	if err != nil {
		p.postpone(err)
		byProject[project.ID] = nil
		return nil
	}
	w := &work{project: project, config: p.config, active: map[string]bool{}, ended: map[string]bool{}, due: p.flush}
	w.checkouts = map[string]*vault.Project{project.Checkout.Root: project}
	w.config.Settings = settings
	byProject[project.ID] = w
	return w
}

// follow catches up on a signal's transcript, and claims the signal if it is due.
func (p *pass) follow(ctx context.Context, s *queue.Signal, byProject map[string]*work) {
	if s.Claimed() && !p.scanAll {
		return
	}
	expired := s.Claimed() && time.Since(s.Sent) > signalLifetime && !disk.Exists(s.Transcript)
	if expired || p.config.Capture.Excludes(git.Resolve(s.Dir)) {
		claimErr := s.Claim()
		doneErr := s.Done()
		p.note(errors.Join(claimErr, doneErr))
		return
	}
	project, err := p.home.Open(ctx, s.Dir)
	if err != nil {
		p.postpone(err)
		return
	}
	w := p.workFor(project, byProject)
	if w == nil {
		return
	}
	due := p.due(s, w)
	if !s.Claimed() {
		p.result.busy = true
	}
	if due {
		if err := s.Claim(); err != nil {
			p.note(err)
			return
		}
	}
	// Sessions of one project may be in different worktrees, so this is not w.project.
	reader := capture.Reader{
		Project:  project,
		Settings: w.config.Capture,
		Final:    due && s.Kind != queue.Flush,
		Patience: lockTimeout,
	}
	if err := p.catchUp(ctx, reader, s); err != nil {
		p.postpone(err)
		return
	}
	if !due {
		w.active[s.Session] = true
		return
	}
	w.due = true
	w.checkouts[project.Checkout.Root] = project
	w.claimed = append(w.claimed, s)
	if s.Kind != queue.Refresh {
		w.ended[s.Session] = w.ended[s.Session] || s.Kind != queue.Flush
	}
}

// catchUp reads the new lines of a signal's transcript and of its subagents'. A
// path that is not a file is only noted, since trying again would not help.
func (p *pass) catchUp(ctx context.Context, reader capture.Reader, s *queue.Signal) error {
	if s.Transcript == "" {
		return nil
	}
	session := capture.Target{Transcript: s.Transcript, Session: s.Session}
	for _, target := range session.WithSubagents() {
		_, err := reader.Read(ctx, target)
		if errors.Is(err, transcript.ErrNotAFile) {
			p.note(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// due says whether a signal's session should be distilled now. Signals come
// latest first, so the end of a session is seen before its activity.
func (p *pass) due(s *queue.Signal, w *work) bool {
	last := s.Sent
	if info, err := os.Stat(s.Transcript); err == nil && s.Kind == queue.Active && info.ModTime().After(last) {
		last = info.ModTime()
	}
	// A time in the future is a clock that jumped back.
	age := time.Since(last).Abs()
	switch {
	case p.flush || s.Claimed() || s.Kind == queue.Refresh:
		return true
	case s.Kind == queue.Active:
		return age >= p.config.Watcher.Quiet() || w.ended[s.Session]
	}
	p.result.soon = p.result.soon || age < lag
	return age >= lag
}

// finish distills what is due in a project, indexes it, and removes its claimed signals.
func (p *pass) finish(ctx context.Context, w *work) {
	project := w.project
	if upkeepDue(project) || project == p.options.Here {
		w.due = true
		p.note(Upkeep(ctx, project, w.config, time.Now()))
	}
	p.note(recoverCapture(ctx, project))
	pending := project.Pending()
	for _, session := range inOrder(project, pending) {
		if p.ready(w, session, len(pending[session])) && p.mayDistill(ctx) {
			p.distill(ctx, w, session, pending[session])
		}
	}
	p.result.Pending += project.CountPending()
	if w.due {
		if err := index.Sync(ctx, project); err != nil {
			p.postpone(err)
			return
		}
		for _, checkout := range w.checkouts {
			p.note(survey(ctx, checkout, w.config.Capture))
		}
	}
	for _, signal := range w.claimed {
		p.note(signal.Done())
	}
}

// recoverCapture finishes a capture that a crash interrupted.
func recoverCapture(ctx context.Context, project *vault.Project) error {
	unlock, err := project.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	return capture.Recover(project)
}

// ready reports whether a session's pending anchors have waited long enough.
func (p *pass) ready(w *work, session string, anchors int) bool {
	_, signalled := w.ended[session]
	if signalled || anchors >= batchAnchors {
		return true
	}
	return !w.active[session] && (p.scanAll || w.due)
}

// mayDistill is false if distilling is off or failing, or the pass should end soon.
func (p *pass) mayDistill(ctx context.Context) bool {
	if p.options.NoDistill || p.providerDown || ctx.Err() != nil {
		return false
	}
	// A watcher gives way to a command that wants its place.
	return p.flush || !disk.Locked(handoverLock(p.home))
}

func (p *pass) distill(ctx context.Context, w *work, session string, anchors []string) {
	d := distiller.Distiller{
		Project:      w.project,
		Config:       w.config,
		Insist:       p.options.Insist,
		Instructions: hooks.Instructions,
	}
	outcome, err := d.Session(ctx, session, anchors, !w.active[session])
	p.result.Add(outcome)
	if err != nil {
		p.note(err)
		p.providerDown = distiller.SpendUnder(p.home, w.config.Distiller).Outage.Waiting()
	}
	if p.scanAll {
		w.due = true
	}
	if outcome.Anchors > 0 {
		w.due = true
		p.result.busy = true
		read := text.Count(outcome.Anchors, "anchor")
		added := text.Count(outcome.Added, "conclusion")
		p.log(fmt.Sprintf("%s: %s of session %.8s gave %s", w.project.ID, read, session, added))
	}
}

// inOrder sorts sessions by when they happened, so that an amendment is read
// after what it amends.
func inOrder(project *vault.Project, pending map[string][]string) []string {
	began := map[string]int64{}
	for session, ids := range pending {
		if a, err := project.Anchor(session, ids[0]); err == nil {
			began[session] = a.Time.UnixNano()
		}
	}
	return slices.SortedFunc(maps.Keys(pending), func(a, b string) int {
		return cmp.Or(cmp.Compare(began[a], began[b]), cmp.Compare(a, b))
	})
}
