package policy

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/vault"
)

// A session counts as running for this long after its last hook.
const runningFor = 4 * time.Hour

// Session is one that a hook is called for.
type Session struct {
	ID         string `json:"-"`
	Dir        string `json:"dir"`
	Transcript string `json:"transcript"`
}

// Record saves what only a hook can know of a session, for the readers that come later.
// p is the hook's policy, or the zero value if it has none. After an error, the hook must
// neither file nor queue anything.
func (p Policy) Record(home vault.Home, s Session) error {
	own := fromEnvironment()
	excludedByOwn := len(own.ExcludeProjects) > 0 && own.Excludes(git.Resolve(s.Dir))
	if p.Excluded && !excludedByOwn {
		return nil
	}
	var holdErr error
	if p.Paused || own.Paused || excludedByOwn {
		holdErr = save(places(home, holdsDir, ident.Safe(s.ID)), Hold{Session: s, Own: own.Paused || excludedByOwn})
	}
	own.Redact = union(own.Redact, p.repository.Redact)
	own.ExcludePaths = union(own.ExcludePaths, p.repository.ExcludePaths)
	return errors.Join(holdErr, saveRules(home, s, own))
}

// fromEnvironment returns the settings of this process's variables alone.
func fromEnvironment() (own lean.Capture) {
	for _, field := range lean.Fields(&own) {
		field.Key = "capture." + field.Key
		if _, err := field.Override(); err != nil {
			// Only the pause can be misspelt, and then it may well be meant.
			own.Paused = true
		}
	}
	return own
}

// ForProject is For, narrowed by every session that is running in a project. It is
// for work that belongs to no one session, and would show a model what they have changed.
func ForProject(project *vault.Project, user lean.Capture) (Policy, error) {
	home := project.Home
	p, err := For(home, user, project.Checkout.Root)
	if err != nil {
		return p, err
	}
	since := time.Now().Add(-runningFor)
	// A record that names no folder may be of any project.
	isHere := func(dir string) bool {
		there, _ := home.Find(dir)
		return dir == "" || there.ID == project.ID
	}
	for _, hold := range Holds(home) {
		if !hold.Resumed && touchedSince(hold.path, since) && isHere(hold.Dir) {
			p.Paused = true
		}
	}
	for _, path := range rulesFiles(home) {
		if !touchedSince(path, since) {
			continue
		}
		r, err := readRules(path)
		if !isHere(r.Dir) {
			continue
		}
		if err != nil {
			return Policy{}, err
		}
		p.narrow(r.capture())
	}
	return p, nil
}

// Expire removes the records of sessions that have had no hook since a time. The
// hold on a session that was never resumed stays, since it can still be imported.
func Expire(home vault.Home, before time.Time) (err error) {
	for _, path := range rulesFiles(home) {
		if !touchedSince(path, before) {
			err = errors.Join(err, disk.Remove(path))
			// This fails, as it should, unless the folder is empty.
			_ = os.Remove(filepath.Dir(path))
		}
	}
	for _, hold := range Holds(home) {
		if hold.Resumed && !touchedSince(hold.path, before) {
			err = errors.Join(err, disk.Remove(hold.path))
		}
	}
	return err
}
