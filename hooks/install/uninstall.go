package install

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/vault"
)

// Uninstall takes out all that Install put in, in every scope. The vault stays.
func Uninstall(home vault.Home, project string, dryRun bool) (Receipt, error) {
	p := newPlan(hosts.Default())
	record := readRecord(home)
	// The record may have been lost, so the two usual files are always looked at.
	for _, scope := range []string{"", project} {
		path := settingsPath(p.host, scope)
		if _, known := record[path]; !known {
			record[path] = added{Project: scope}
		}
	}
	var scopes []string
	for _, path := range slices.Sorted(maps.Keys(record)) {
		if err := p.removeSettings(path, record[path]); err != nil {
			return Receipt{}, err
		}
		scopes = append(scopes, record[path].Project)
	}
	if err := p.removeServer(scopes); err != nil {
		p.warn("the MCP server was not taken out: %v", err)
	}
	p.removeSkills()
	p.steps = append(p.steps, func() error { return disk.Remove(recordPath(home)) })
	return p.run(dryRun)
}

func (p *plan) removeSettings(path string, extras added) error {
	f, err := readJSON(path)
	if err != nil {
		return err
	}
	before := f.bytes()
	f.takeOut(p.host, extras)
	if !bytes.Equal(before, f.bytes()) {
		p.add("the hooks in "+path, f.restore)
	}
	return nil
}

func (f *jsonFile) takeOut(h hosts.Row, extras added) {
	for _, name := range f.eventNames() {
		f.unregister(name)
	}
	thinkingKey := h.Profile().ThinkingSetting
	thinking := f.lookup(thinkingKey) == true
	switch {
	case thinking && extras.Thinking == "absent":
		f.remove(thinkingKey)
	case thinking && extras.Thinking == "false":
		_ = f.set(false, thinkingKey)
	}
	isOurs := func(rule *hujson.Value) bool {
		return slices.ContainsFunc(extras.Rules, func(added string) bool { return equal(rule, added) })
	}
	allowKey := h.Settings().AllowKey
	emptied := pull(f.get(allowKey...), isOurs)
	if emptied {
		f.remove(allowKey...)
	}
}

// removeServer takes the server out of each project; "" is the user's scope.
func (p *plan) removeServer(projects []string) error {
	f, err := readJSON(p.host.Server("", "").File)
	if err != nil {
		return err
	}
	for _, project := range projects {
		f.remove(p.host.Server(project, "").Key...)
	}
	if len(bytes.TrimSpace(f.original)) == 0 || !f.changed() {
		return nil
	}
	// The client rewrites this file all the time, so an old copy is of no use to anyone.
	p.add("the MCP server in "+f.path, func() error {
		return errors.Join(f.restore(), disk.Remove(f.path+backupSuffix))
	})
	return nil
}

func (p *plan) removeSkills() {
	dir, _ := p.host.Skills()
	for _, name := range skills {
		path := skillPath(dir, name)
		present, _ := os.ReadFile(path)
		if bytes.Contains(present, []byte(skillMarker)) {
			p.add("the /"+name+" skill in "+path, func() error { return removeWithEmptyFolders(path, 2) })
		}
	}
}

func removeWithEmptyFolders(path string, levels int) error {
	err := disk.Remove(path)
	for range levels {
		path = filepath.Dir(path)
		_ = os.Remove(path)
	}
	return err
}
