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
	"kedge/hooks/capture"
	"kedge/hooks/transcript"
	"kedge/index"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/queue"
)

const (
	// A session that goes on is distilled once this many anchors wait.
	batchAnchors = 30
	lockPatience = 10 * time.Second
	// Work that failed or waits is looked at again this often.
	retryEvery = time.Minute
	// A signal whose work has failed for this long is given up.
	signalLife = 7 * text.Day
)

// Result says what a pass did, and what is left.
type Result struct {
	distiller.Outcome
	// Pending counts the anchors and signals that still wait.
	Pending int `json:"pending"`

	// busy is true if there was work, or a session is still going.
	busy bool
	// soon is true if a signal only waits for its transcript to catch up.
	soon bool
}

// memory is what one pass leaves for the next.
type memory struct {
	log func(string)
	// thorough asks for a look at every project, signalled or not.
	thorough  bool
	lastLook  time.Time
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
	p := &pass{home: home, config: settings, now: true, options: options, memory: &memory{log: options.Log, thorough: true}}
	result, err := guardedPass(ctx, p)
	home.Report("watcher", p.failures())
	return result, err
}

// pass is one look at the queue.
type pass struct {
	*memory
	home   vault.Home
	config config.Config
	// now is true when nothing is left to ripen.
	now     bool
	options Options

	result   Result
	problems []error
	// waits are the reasons that work stays queued on purpose.
	waits []error
	// down is true once the provider has failed, so that it is not tried for every session.
	down bool
}

// work is what one project needs.
type work struct {
	project *vault.Project
	config  config.Config
	// going has the sessions that are not due; ended those that are over.
	going, ended map[string]bool
	due          bool
	claimed      []*queue.Signal
}

func (p *pass) fail(err error) bool {
	if errors.Is(err, distiller.ErrWaiting) {
		p.waits = []error{err}
	} else if err != nil {
		p.problems = append(p.problems, err)
	}
	return err != nil
}

func (p *pass) failures() error { return errors.Join(p.problems...) }

func (p *pass) run(ctx context.Context) (Result, error) {
	if time.Since(p.lastLook).Abs() > retryEvery {
		p.thorough, p.lastLook = true, time.Now()
	}
	byProject := map[string]*work{}
	for _, signal := range queue.List(p.home) {
		p.follow(ctx, signal, byProject)
	}
	for _, project := range p.home.Projects() {
		if p.thorough && byProject[project.ID] == nil && (p.now || project.CountPending() > 0 || upkeepDue(project)) {
			p.workFor(project, byProject)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(byProject)) {
		if w := byProject[id]; w != nil {
			p.finish(ctx, w)
		}
	}
	p.thorough = false
	if p.now {
		return p.result, errors.Join(p.failures(), errors.Join(p.waits...))
	}
	return p.result, p.failures()
}

// workFor is nil for a project that is left alone.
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
		// Premises are then grounded in a checkout that is left.
		for _, known := range p.home.Projects() {
			if known.ID == project.ID {
				project = known
			}
		}
	}
	w := &work{project: project, config: p.config, going: map[string]bool{}, ended: map[string]bool{}, due: p.now}
	var err error
	if w.config.Settings, _, err = p.config.In(project.Checkout.Root); p.fail(err) {
		p.result.Pending++
		w = nil
	}
	byProject[project.ID] = w
	return w
}

// follow catches up on a signal's transcript, and claims the signal if it is due.
func (p *pass) follow(ctx context.Context, s *queue.Signal, byProject map[string]*work) {
	if s.Claimed() && !p.thorough {
		return
	}
	if p.config.Capture.Excludes(git.Resolve(s.Dir)) || s.Claimed() && time.Since(s.Sent) > signalLife && !disk.Exists(s.Transcript) {
		p.fail(errors.Join(s.Claim(), s.Done()))
		return
	}
	project, err := p.home.Open(ctx, s.Dir)
	if p.fail(err) {
		p.result.Pending++
		return
	}
	w := p.workFor(project, byProject)
	if w == nil {
		return
	}
	due := p.due(s, w)
	if p.result.busy = p.result.busy || !s.Claimed(); due && p.fail(s.Claim()) {
		return
	}
	if s.Transcript != "" {
		// Sessions of one project may be in different worktrees.
		reader := capture.Reader{Project: project, Settings: w.config.Capture, Final: due && s.Kind != queue.Flush, Patience: lockPatience}
		for _, target := range (capture.Target{Transcript: s.Transcript, Session: s.Session}).WithSubagents() {
			if _, err := reader.Read(ctx, target); p.fail(err) && !errors.Is(err, transcript.ErrNotAFile) {
				p.result.Pending++
				return
			}
		}
	}
	if !due {
		w.going[s.Session] = true
		return
	}
	w.due, w.claimed = true, append(w.claimed, s)
	if s.Kind != queue.Refresh {
		w.ended[s.Session] = w.ended[s.Session] || s.Kind != queue.Flush
	}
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
	case p.now || s.Claimed() || s.Kind == queue.Refresh:
		return true
	case s.Kind == queue.Active:
		return age >= p.config.Watcher.Quiet() || w.ended[s.Session]
	}
	p.result.soon = p.result.soon || age < lag
	return age >= lag
}

// finish distills what is due in a project, indexes it, and lets its signals go.
func (p *pass) finish(ctx context.Context, w *work) {
	project := w.project
	if upkeepDue(project) || project == p.options.Here {
		w.due = true
		p.fail(Upkeep(ctx, project, w.config, time.Now()))
	}
	if unlock, err := project.Lock(ctx); !p.fail(err) {
		p.fail(capture.Recover(project))
		unlock()
	}
	pending := project.Pending()
	for _, session := range inOrder(project, pending) {
		_, flushed := w.ended[session]
		ripe := flushed || len(pending[session]) >= batchAnchors || !w.going[session] && (p.thorough || w.due)
		if !ripe || p.options.NoDistill || p.down || ctx.Err() != nil || !p.now && disk.Locked(handoverLock(p.home)) {
			continue
		}
		d := distiller.Distiller{Project: project, Config: w.config, Insist: p.options.Insist}
		outcome, err := d.Session(ctx, session, pending[session], !w.going[session])
		p.result.Add(outcome)
		if p.fail(err) {
			p.down = distiller.SpendUnder(p.home, w.config.Distiller).Outage.Waiting()
		}
		if w.due = w.due || p.thorough; outcome.Anchors > 0 {
			w.due, p.result.busy = true, true
			p.log(fmt.Sprintf("%s: %s of session %.8s gave %s", project.ID, text.Count(outcome.Anchors, "anchor"), session, text.Count(outcome.Added, "conclusion")))
		}
	}
	p.result.Pending += project.CountPending()
	if w.due && p.fail(index.Sync(ctx, project)) {
		p.result.Pending++
		return
	}
	for _, signal := range w.claimed {
		p.fail(signal.Done())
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
	return slices.SortedFunc(maps.Keys(pending), func(a, b string) int { return cmp.Or(cmp.Compare(began[a], began[b]), cmp.Compare(a, b)) })
}
