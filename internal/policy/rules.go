package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

const rulesDir = "rules"

// rules are what a session's environment and checkout add to the user's settings.
// The watcher lacks the first, and the second may be gone when it reads. Each set is
// a file named by its hash, so that hooks that run at once need no lock.
type rules struct {
	Dir             string   `json:"dir"`
	ExcludeProjects []string `json:"exclude_projects,omitempty"`
	ExcludePaths    []string `json:"exclude_paths,omitempty"`
	// Redact is stored in Base64, since a pattern may match itself, and masking
	// what is stored must not change it.
	Redact [][]byte `json:"redact,omitempty"`
}

func (r rules) capture() lean.Capture {
	c := lean.Capture{ExcludeProjects: r.ExcludeProjects, ExcludePaths: r.ExcludePaths}
	for _, pattern := range r.Redact {
		c.Redact = append(c.Redact, string(pattern))
	}
	return c
}

func saveRules(home vault.Home, s Session, own lean.Capture) error {
	if !hasLists(own) {
		return nil
	}
	r := rules{Dir: s.Dir, ExcludeProjects: own.ExcludeProjects, ExcludePaths: own.ExcludePaths}
	for _, pattern := range own.Redact {
		r.Redact = append(r.Redact, []byte(pattern))
	}
	name := ident.Of(slices.Concat([]string{s.Dir}, own.ExcludePaths, []string{""}, own.Redact, []string{""}, own.ExcludeProjects)...)
	return save(places(home, rulesDir, ident.Safe(s.ID), name+".json"), r)
}

func rulesOf(home vault.Home, session string) (all []rules, err error) {
	for _, dir := range places(home, rulesDir, ident.Safe(session)) {
		entries, err := os.ReadDir(dir)
		if err != nil && !absent(err) {
			return nil, unusable(dir, err)
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), disk.TempPrefix) {
				continue
			}
			r, err := readRules(filepath.Join(dir, entry.Name()))
			if err != nil {
				return nil, err
			}
			all = append(all, r)
		}
	}
	return all, nil
}

func readRules(path string) (rules, error) {
	var r rules
	if err := readJSON(path, &r); err != nil {
		return r, err
	}
	if r.Dir == "" {
		return r, unusable(path, os.ErrInvalid)
	}
	settings := lean.Settings{Capture: r.capture()}
	if err := settings.Validate(); err != nil {
		return r, unusable(path, err)
	}
	return r, nil
}

// rulesFiles lists the files of every session's rules.
func rulesFiles(home vault.Home) (paths []string) {
	for _, dir := range places(home, rulesDir) {
		for _, session := range disk.Names(dir) {
			for _, name := range disk.Names(filepath.Join(dir, session)) {
				paths = append(paths, filepath.Join(dir, session, name))
			}
		}
	}
	return paths
}

// ForgetRules removes the rules that a session had in some folders, since a pattern may spell
// out what it masks. The hold on the session stays, and so does every pause.
func ForgetRules(home vault.Home, session string, forgottenIn func(dir string) bool) (err error) {
	for _, dir := range places(home, rulesDir, ident.Safe(session)) {
		for _, name := range disk.Names(dir) {
			path := filepath.Join(dir, name)
			r, unreadable := readRules(path)
			if unreadable != nil || forgottenIn(r.Dir) {
				err = errors.Join(err, disk.Remove(path))
			}
		}
		// This fails, as it should, unless the folder is empty.
		_ = os.Remove(dir)
	}
	return err
}
