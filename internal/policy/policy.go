// Package policy works out what may be kept of a session. Every path by which a
// session's words reach the vault or a model asks it, and none knows the rules itself.
//
// A policy is the strictest of four sources: the user's settings, those of the
// checkout that the session ran in, what the session's hooks have recorded for
// readers that lack its environment, and the pauses. If one of them cannot be read,
// there is no policy, and the caller files nothing.
package policy

import (
	"errors"
	"slices"
	"sync"
	"time"

	"kedge/config/lean"
	"kedge/internal/git"
	"kedge/vault"
)

// Policy is what may be kept of the work in one folder.
type Policy struct {
	// Capture has the rules. Its Paused is true for a pause of any kind.
	lean.Capture
	// Excluded is true in a folder that kedge is to leave alone.
	Excluded bool

	home     vault.Home
	dir      string
	checkout git.Checkout
	// repository has the settings of the checkout alone.
	repository lean.Capture
	pauses     []Pause
	// project looks up the id of the folder's project, which few calls need.
	project func() string
	hold    *Hold
	// inExcludedFolder is made on first use.
	inExcludedFolder func() func(path string) bool
}

// For narrows the user's settings for a folder.
func For(home vault.Home, user lean.Capture, dir string) (Policy, error) {
	pauses, err := readPauses()
	if err != nil {
		return Policy{}, err
	}
	p := Policy{Capture: user, home: home, pauses: pauses}
	if hasLists(fromEnvironment()) {
		// A variable takes the place of a saved list, but must let nothing in that the list keeps out.
		saved, err := lean.Saved()
		if err != nil {
			return Policy{}, err
		}
		saved.Capture.Paused = false
		p.narrow(saved.Capture)
	}
	return p.In(dir)
}

func hasLists(c lean.Capture) bool {
	return len(c.ExcludeProjects)+len(c.ExcludePaths)+len(c.Redact) > 0
}

// ForSession is For, narrowed by what a session's hooks have recorded.
func ForSession(home vault.Home, user lean.Capture, dir, session string) (Policy, error) {
	p, err := For(home, user, dir)
	if err != nil || session == "" {
		return p, err
	}
	recorded, err := rulesOf(home, session)
	if err != nil {
		return Policy{}, err
	}
	for _, r := range recorded {
		p.narrow(r.capture())
	}
	p.Excluded = p.Excluded || len(recorded) > 0 && p.Excludes(p.dir)
	p.hold, err = HoldOn(home, session)
	if p.hold != nil && !p.hold.Resumed {
		p.Paused = true
	}
	return p, err
}

// In narrows a policy for another folder that its session has worked in.
func (p Policy) In(dir string) (Policy, error) {
	there := p.at(dir)
	if there.checkout != p.checkout {
		repository, _, err := lean.Settings{}.In(there.checkout.Root)
		if err != nil {
			return Policy{}, err
		}
		there.repository = repository.Capture
		there.narrow(there.repository)
	}
	there.Excluded = p.Excluded || p.Excludes(there.dir)
	there.Paused = there.Paused || there.Commanded()
	return there, nil
}

// at moves a policy to a folder, and leaves its rules as they are.
func (p Policy) at(dir string) Policy {
	p.dir = git.Resolve(dir)
	p.checkout = git.Find(p.dir)
	p.prepareFolders()
	p.project = sync.OnceValue(func() string {
		project, _ := p.home.Find(dir)
		return project.ID
	})
	return p
}

// prepareFolders follows a change of the checkout, or of exclude_projects.
func (p *Policy) prepareFolders() {
	settings, root := p.Capture, p.checkout.Root
	p.inExcludedFolder = sync.OnceValue(func() func(string) bool { return settings.InExcludedFolder(root) })
}

// Root is that of the checkout.
func (p Policy) Root() string { return p.checkout.Root }

func (p *Policy) narrow(by lean.Capture) {
	p.Paused = p.Paused || by.Paused
	p.Redact = union(p.Redact, by.Redact)
	p.ExcludeProjects = union(p.ExcludeProjects, by.ExcludeProjects)
	p.ExcludePaths = union(p.ExcludePaths, by.ExcludePaths)
	p.prepareFolders()
}

func union(a, b []string) []string {
	if len(b) == 0 {
		return a
	}
	return vault.Distinct(slices.Concat(a, b))
}

// ForTranscript returns the policy for one of a session's transcripts. A turn that
// began during a pause may pass its words to a subagent after it.
func (p Policy) ForTranscript(path string) Policy {
	if p.hold != nil && git.Resolve(p.hold.Transcript) != path {
		p.Paused = true
	}
	return p
}

// Begun returns the policy of a session that began in a folder, which may be "".
func (p Policy) Begun(dir string) Policy {
	p.Excluded = p.Excluded || dir != "" && p.Excludes(git.Resolve(dir))
	return p
}

// Withholds reports whether what was said at a time is kept out. The time may be zero.
func (p Policy) Withholds(said time.Time) bool {
	return p.Paused || p.Excluded || p.covered(said)
}

// WithholdsAny is Withholds for words that were said at some time in a span.
func (p Policy) WithholdsAny(from, until time.Time) bool {
	beginsWithin := func(pause Pause) bool {
		return pause.From.After(from) && pause.From.Before(until) && p.Withholds(pause.From)
	}
	return p.Withholds(from) || slices.ContainsFunc(p.pauses, beginsWithin)
}

// Refusal says why nothing may be stored now, or is nil.
func (p Policy) Refusal() error {
	switch {
	case p.Excluded:
		return errors.New("this project is excluded: see capture.exclude_projects in `kedge config`")
	case p.Paused:
		return errors.New(p.Notice())
	}
	return nil
}
