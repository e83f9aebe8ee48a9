// Package install registers kedge with a host, and takes it out again. The host
// describes its files and keys; this package edits them.
package install

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"kedge/hooks"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/vault"
)

// Options say what to install, and where.
type Options struct {
	Home vault.Home
	// Host is the name of the coding agent. Empty means the default.
	Host string
	// Project is set for local scope: the one folder in which the hooks run.
	Project string
	// Binaries is the folder of the three binaries.
	Binaries string
	// Version is the client's, or empty if it did not answer.
	Version string
	// Thinking turns thinking summaries on; Allow permits kedge's read-only commands.
	Thinking, Allow bool
	DryRun          bool
}

// Install registers the hooks, the skills and the MCP server. A second time it changes nothing.
func Install(o Options) (Receipt, error) {
	for _, name := range []string{hooks.CaptureBinary, hooks.RecallBinary} {
		path := binaryPath(o.Binaries, name, runtime.GOOS)
		if !disk.Exists(path) {
			return Receipt{}, fmt.Errorf("%s is missing: keep the three kedge binaries in one folder", path)
		}
	}
	h, err := hosts.Find(o.Host)
	if err != nil {
		return Receipt{}, err
	}
	p := newPlan(h)
	if o.Version == "" && h.Settings().AssumedVersion != "" {
		p.warn("`%s --version` did not answer, so the events that only newer clients know were left out: "+
			"run `kedge install` again once it does", p.host.Profile().Command)
	}
	if err := p.addSettings(o); err != nil {
		return Receipt{}, err
	}
	p.updateOtherScopes(o)
	// The hooks work without the MCP server, so trouble with it is only a warning.
	if err := p.addServer(o); err != nil {
		p.warn("the MCP server was not registered: %v", err)
	}
	p.addSkills()
	return p.run(o.DryRun)
}

func (p *plan) addSettings(o Options) error {
	f, err := readJSON(settingsPath(p.host, o.Project))
	if err != nil {
		return err
	}
	p.files[f.path] = f
	profile := p.host.Profile()
	settings := p.host.Settings()
	if settings.Strict && !f.root.IsStandard() {
		return fmt.Errorf("%s has comments or trailing commas, so %s cannot parse it and would run no hook: "+
			"it was left alone; take them out, and run this again", f.path, profile.Title)
	}
	if blocker := settings.Blocker(f.lookup); blocker != "" {
		p.warn("%s sets %s, so no hook will run until you take that out", f.path, blocker)
	}
	first := !f.hasHooks()
	p.Events, err = f.register(eventsOf(p.host), o.Binaries, o.Version)
	if err != nil {
		return err
	}
	if trust := settings.Trust; trust != nil && (f.changed() || !allRecorded(trust, f)) {
		p.warn("%s runs no new or changed hook until you trust it: %s", profile.Title, trust.Advice)
	}
	if settings.LocalIsShared && o.Project != "" && first {
		p.warn("%s now names paths of this machine: keep it out of your commits", filepath.Dir(f.path))
	}
	record := readRecord(o.Home)
	extras := record[f.path]
	extras.Host = hosts.Label(p.host)
	extras.Project = o.Project
	change := fmt.Sprintf("%d hooks", len(p.Events))
	if o.Allow && len(settings.AllowRules) > 0 {
		change += ", allow rules"
		err = f.allow(settings.AllowKey, settings.AllowRules, &extras)
	}
	if f.changed() {
		p.add(change+" in "+f.path, func() error { return f.save(first) })
	}
	if o.Thinking && settings.Thinking.Key != "" {
		err = errors.Join(err, p.turnOnThinking(f.path, &extras))
	}
	if len(p.steps) > 0 {
		record[f.path] = extras
		// The record comes first, so that uninstall knows of whatever an interrupt leaves.
		p.steps = slices.Insert(p.steps, 0, func() error { return disk.WriteJSON(recordPath(o.Home), record) })
	}
	return err
}

// updateOtherScopes brings the lines of earlier installs up to date, since the
// host runs a hook twice if two files spell it differently.
func (p *plan) updateOtherScopes(o Options) {
	for _, path := range slices.Sorted(maps.Keys(recordOf(o.Home, p.host))) {
		if path == settingsPath(p.host, o.Project) {
			continue
		}
		f, err := readJSON(path)
		if err == nil {
			err = f.update(eventsOf(p.host))
		}
		if err != nil {
			p.warn("hook lines were not brought up to date: %v", err)
		} else if f.hasHooks() && f.changed() {
			p.add("the hook lines in "+path, func() error { return f.save(false) })
		}
	}
}

// turnOnThinking leaves alone any value but false, which the user chose with more in mind.
func (p *plan) turnOnThinking(settingsFile string, extras *added) error {
	setting := p.host.Settings().Thinking
	path := cmp.Or(setting.File, settingsFile)
	f, err := p.open(path)
	if err != nil {
		return err
	}
	switch f.lookup(setting.Key) {
	case nil:
		extras.Thinking = "absent"
	case false:
		extras.Thinking = "false"
	default:
		return nil
	}
	untouched := path != settingsFile && f.lookup(p.host.Server("", "").Key...) == nil
	p.add(setting.Key+" in "+path, func() error { return f.save(untouched) })
	return f.merge(map[string]any{setting.Key: setting.Value})
}

func (f *jsonFile) allow(key, rules []string, extras *added) (err error) {
	present, _ := f.lookup(key...).([]any)
	for _, rule := range rules {
		if !slices.Contains(present, any(rule)) {
			extras.Rules = append(extras.Rules, rule)
			err = errors.Join(err, f.push(rule, key...))
		}
	}
	return err
}

func (p *plan) addServer(o Options) error {
	server := p.host.Server(o.Project, binaryPath(o.Binaries, "kedge", runtime.GOOS))
	f, err := p.open(server.File)
	if err != nil {
		return err
	}
	present, _ := f.lookup(server.Key...).(map[string]any)
	fields := map[string]any{}
	maps.Copy(fields, server.Defaults)
	if o.Allow {
		maps.Copy(fields, server.Allowed)
	}
	maps.DeleteFunc(fields, func(name string, _ any) bool { return present[name] != nil })
	maps.Copy(fields, server.Value)
	before := f.bytes()
	// Another scope's server may be in the same file.
	first := present == nil && !bytes.Contains(before, []byte(`"kedge"`))
	if err := f.merge(fields, server.Key...); err != nil {
		return err
	}
	if !bytes.Equal(before, f.bytes()) {
		p.add("the MCP server in "+server.File, func() error { return f.save(first) })
	}
	return nil
}

func (p *plan) addSkills() {
	dir, files := p.host.Skills()
	for _, name := range skills {
		path := skillPath(dir, name)
		wanted, _ := fs.ReadFile(files, "skills/"+name+"/SKILL.md")
		present, err := os.ReadFile(path)
		switch {
		case err == nil && !bytes.Contains(present, []byte(skillMarker)):
			p.warn("you have a /%s skill of your own, so kedge's was not installed", name)
		case !bytes.Equal(present, wanted):
			p.add("the /"+name+" skill in "+path, func() error { return disk.Write(path, wanted, disk.Public) })
		}
	}
}
