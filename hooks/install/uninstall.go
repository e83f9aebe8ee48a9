package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/vault"
)

// Uninstall takes out all that Install put in, for every host and in every scope. The vault stays.
func Uninstall(home vault.Home, project string, dryRun bool) (Receipt, error) {
	return UninstallFrom(nil, home, project, dryRun)
}

// UninstallFrom is Uninstall for the named hosts, or with no names for all.
// One host's broken file does not keep kedge in the others.
func UninstallFrom(names []string, home vault.Home, project string, dryRun bool) (Receipt, error) {
	all := Receipt{Changes: []string{}, Warnings: []string{}}
	var failures error
	for _, h := range hosts.All {
		if len(names) > 0 && !slices.Contains(names, h.Profile().Name) {
			continue
		}
		receipt, err := newPlan(h).uninstall(home, project, dryRun)
		all.Changes = append(all.Changes, receipt.Changes...)
		all.Warnings = append(all.Warnings, receipt.Warnings...)
		failures = errors.Join(failures, err)
	}
	return all, failures
}

func (p *plan) uninstall(home vault.Home, project string, dryRun bool) (Receipt, error) {
	record := recordOf(home, p.host)
	// The record may have been lost, so the two usual files are always looked at.
	for _, scope := range []string{"", project} {
		path := settingsPath(p.host, scope)
		if _, known := record[path]; !known {
			record[path] = added{Project: scope}
		}
	}
	paths := slices.Sorted(maps.Keys(record))
	for _, path := range paths {
		if err := p.removeSettings(path, record[path]); err != nil {
			return Receipt{}, err
		}
	}
	for _, path := range paths {
		if err := p.removeServer(record[path].Project); err != nil {
			p.warn("the MCP server was not taken out: %v", err)
		}
	}
	p.removeSkills()
	p.steps = append(p.steps, func() error { return dropFromRecord(home, paths) })
	p.Warnings = vault.Distinct(p.Warnings)
	return p.run(dryRun)
}

func dropFromRecord(home vault.Home, paths []string) error {
	record := readRecord(home)
	maps.DeleteFunc(record, func(path string, _ added) bool { return slices.Contains(paths, path) })
	if len(record) == 0 {
		return disk.Remove(recordPath(home))
	}
	return disk.WriteJSON(recordPath(home), record)
}

// edit applies a removal to a file. However many there are, the file is restored once.
func (p *plan) edit(f editor, change string, remove func()) {
	before := f.bytes()
	remove()
	if bytes.Equal(before, f.bytes()) {
		return
	}
	p.Changes = vault.Distinct(append(p.Changes, change))
	if !slices.Contains(p.restored, f) {
		p.restored = append(p.restored, f)
		p.steps = append(p.steps, f.restore)
	}
}

func (p *plan) removeSettings(path string, extras added) error {
	f, err := readJSON(path)
	if err != nil && !mentionsKedge(path) {
		// Someone who never installed kedge here need not mend this file to be rid of it elsewhere.
		p.warn("%v", err)
		return nil
	}
	if err != nil {
		return err
	}
	p.files[path] = f
	if trust := p.host.Settings().Trust; trust != nil && f.othersFollow() {
		p.warn("the hooks after kedge's in %s move up, so they need your trust again: %s", path, trust.Advice)
	}
	p.edit(f, "the hooks in "+path, func() { f.takeOut(p.host, extras) })
	if extras.Thinking == "" {
		return nil
	}
	return p.turnOffThinking(path, extras)
}

func mentionsKedge(path string) bool {
	data, _ := disk.Read(path, maxSettings)
	return bytes.Contains(data, []byte("kedge"))
}

func (p *plan) turnOffThinking(settingsFile string, extras added) error {
	setting := p.host.Settings().Thinking
	path := cmp.Or(setting.File, settingsFile)
	f, err := p.open(path)
	if err != nil || f.lookup(setting.Key) != setting.Value {
		return err
	}
	p.edit(f, setting.Key+" in "+path, func() {
		if extras.Thinking == "absent" {
			f.remove(setting.Key)
		} else {
			err = f.merge(map[string]any{setting.Key: false})
		}
	})
	return err
}

func (f *jsonFile) takeOut(h hosts.Row, extras added) {
	for _, name := range f.eventNames() {
		f.unregister(name)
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

// removeServer takes the server out of a project; "" is the user's scope.
func (p *plan) removeServer(project string) error {
	server := p.host.Server(project, "")
	f, err := p.open(server.File)
	if err != nil || f.lookup(server.Key...) == nil {
		return err
	}
	p.edit(f, "the MCP server in "+server.File, func() { f.remove(server.Key...) })
	if f.lookup(server.Key...) != nil {
		return fmt.Errorf("%s has it in a form that kedge did not write: remove it by hand", server.File)
	}
	// The client rewrites this file all the time, so an old copy is of no use to anyone.
	p.steps = append(p.steps, func() error { return disk.Remove(server.File + backupSuffix) })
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
