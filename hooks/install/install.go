// Package install registers kedge with Claude Code, and takes it out again.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/tailscale/hujson"

	"kedge/hooks"
	"kedge/hooks/plugin"
	"kedge/internal/disk"
	"kedge/vault"
)

const (
	thinkingKey = "showThinkingSummaries"
	skillMarker = "<!-- Installed by kedge. -->"
)

var (
	skills        = []string{"mark", "distill"}
	readOnlyRules = []string{
		"Bash(kedge search:*)", "Bash(kedge show:*)", "Bash(kedge why:*)", "Bash(kedge list:*)", "Bash(kedge pack:*)", "Bash(kedge check:*)",
		"Bash(kedge impact:*)", "mcp__kedge__search", "mcp__kedge__show", "mcp__kedge__why", "mcp__kedge__pack",
	}
)

// Options say what to install, and where.
type Options struct {
	Home vault.Home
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

// Receipt says what was done, or with DryRun what would be.
type Receipt struct {
	Events   []string `json:"events,omitempty"`
	Changes  []string `json:"changes"`
	Warnings []string `json:"warnings"`
}

// added is what an install put into a settings file besides hooks, and so what
// uninstall may take out. The user may have had the same of their own.
type added struct {
	Project string `json:"project,omitempty"`
	// Thinking is set if kedge turned it on: "absent" or "false" is how it was.
	Thinking string   `json:"thinking,omitempty"`
	Rules    []string `json:"rules,omitempty"`
}

func recordPath(home vault.Home) string { return home.Path("state", "installed.json") }

func readRecord(home vault.Home) map[string]added {
	record := map[string]added{}
	disk.ReadJSON(recordPath(home), &record)
	return record
}

func settingsPath(project string) string {
	if files := hooks.SettingsFiles(project); project != "" {
		return files[len(files)-1]
	}
	return hooks.SettingsFiles("")[0]
}

// The client keeps MCP servers in its state file, not in its settings.
func statePath() string {
	if os.Getenv("CLAUDE_CONFIG_DIR") != "" {
		return filepath.Join(hooks.ConfigDir(), ".claude.json")
	}
	return hooks.ConfigDir() + ".json"
}

func serverPath(project string) []string {
	if project != "" {
		return []string{"projects", filepath.ToSlash(project), "mcpServers", "kedge"}
	}
	return []string{"mcpServers", "kedge"}
}

func skillPath(name string) string {
	return filepath.Join(hooks.ConfigDir(), "skills", name, "SKILL.md")
}

// plan gathers writes, so that nothing is touched until every file has parsed.
type plan struct {
	Receipt
	steps []func() error
}

func newPlan() *plan { return &plan{Receipt: Receipt{Changes: []string{}, Warnings: []string{}}} }

func (p *plan) add(change string, step func() error) {
	p.Changes, p.steps = append(p.Changes, change), append(p.steps, step)
}

func (p *plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *plan) run(dry bool) (Receipt, error) {
	for _, step := range p.steps {
		if dry {
			break
		}
		if err := step(); err != nil {
			return p.Receipt, err
		}
	}
	return p.Receipt, nil
}

// Install registers the hooks, the skills and the MCP server. A second time it changes nothing.
func Install(o Options) (Receipt, error) {
	for _, name := range []string{hooks.CaptureBinary, hooks.RecallBinary} {
		if path := binaryPath(o.Binaries, name, runtime.GOOS); !disk.Exists(path) {
			return Receipt{}, fmt.Errorf("%s is missing: keep the three kedge binaries in one folder", path)
		}
	}
	p := newPlan()
	if o.Version == "" {
		p.warn("`claude --version` did not answer, so the events that only newer clients know were left out: run `kedge install` again once it does")
	}
	if err := p.settings(o); err != nil {
		return Receipt{}, err
	}
	p.server(o)
	for _, name := range skills {
		path := skillPath(name)
		wanted, _ := fs.ReadFile(plugin.Skills, "skills/"+name+"/SKILL.md")
		switch present, err := os.ReadFile(path); {
		case err == nil && !bytes.Contains(present, []byte(skillMarker)):
			p.warn("you have a /%s skill of your own, so kedge's was not installed", name)
		case !bytes.Equal(present, wanted):
			p.add("the /"+name+" skill in "+path, func() error { return disk.Write(path, wanted, disk.Public) })
		}
	}
	return p.run(o.DryRun)
}

func (p *plan) settings(o Options) error {
	f, err := readJSON(settingsPath(o.Project))
	if err != nil {
		return err
	}
	if !f.root.IsStandard() {
		return fmt.Errorf("%s has comments or trailing commas, so Claude Code cannot parse it and would run no hook: it was left alone; take them out, and run this again", f.path)
	}
	if equal(f.get("disableAllHooks"), true) {
		p.warn("%s sets disableAllHooks, so no hook will run until you take that out", f.path)
	}
	first, record := !f.hasHooks(), readRecord(o.Home)
	extras := record[f.path]
	extras.Project = o.Project
	if p.Events, err = f.register(o.Binaries, o.Version); err != nil {
		return err
	}
	change := fmt.Sprintf("%d hooks", len(p.Events))
	if was := f.get(thinkingKey); o.Thinking && !equal(was, true) {
		extras.Thinking, change = "false", change+", "+thinkingKey
		if was == nil {
			extras.Thinking = "absent"
		}
		err = f.set(true, thinkingKey)
	}
	if o.Allow {
		change += ", allow rules"
		present, _ := decode(f.get("permissions", "allow")).([]any)
		for _, rule := range readOnlyRules {
			if !slices.Contains(present, any(rule)) {
				extras.Rules, err = append(extras.Rules, rule), errors.Join(err, f.push(rule, "permissions", "allow"))
			}
		}
	}
	if record[f.path] = extras; err == nil && f.changed() {
		p.add(change+" in "+f.path, func() error { return errors.Join(disk.WriteJSON(recordPath(o.Home), record), f.save(first)) })
	}
	return err
}

// server only warns on trouble: the hooks work without the MCP server.
func (p *plan) server(o Options) {
	f, err := readJSON(statePath())
	if err == nil {
		first := !bytes.Contains(f.original, []byte(`"kedge"`))
		err = f.set(map[string]any{"type": "stdio", "command": binaryPath(o.Binaries, "kedge", runtime.GOOS), "args": []string{"mcp"}}, serverPath(o.Project)...)
		if err == nil && f.changed() {
			p.add("the MCP server in "+f.path, func() error { return f.save(first) })
		}
	}
	if err != nil {
		p.warn("the MCP server was not registered: %v", err)
	}
}

// Uninstall takes out all that Install put in, in every scope. The vault stays.
func Uninstall(home vault.Home, project string, dryRun bool) (Receipt, error) {
	p, record := newPlan(), readRecord(home)
	for _, scope := range []string{"", project} {
		if _, known := record[settingsPath(scope)]; !known {
			record[settingsPath(scope)] = added{Project: scope}
		}
	}
	state, err := readJSON(statePath())
	if err != nil {
		p.warn("the MCP server was not taken out: %v", err)
	}
	for _, path := range slices.Sorted(maps.Keys(record)) {
		f, err := readJSON(path)
		if err != nil {
			return Receipt{}, err
		}
		before := f.bytes()
		if f.takeOut(record[path]); !bytes.Equal(before, f.bytes()) {
			p.add("the hooks in "+path, f.restore)
		}
		if state != nil {
			state.remove(serverPath(record[path].Project)...)
		}
	}
	if state != nil && len(bytes.TrimSpace(state.original)) > 0 && state.changed() {
		// The client rewrites this file all the time, so an old copy is of no use to anyone.
		p.add("the MCP server in "+state.path, func() error { return errors.Join(state.restore(), disk.Remove(state.path+backupSuffix)) })
	}
	for _, name := range skills {
		path := skillPath(name)
		if present, _ := os.ReadFile(path); bytes.Contains(present, []byte(skillMarker)) {
			p.add("the /"+name+" skill in "+path, func() error { return removeWithEmptyFolders(path, 2) })
		}
	}
	p.steps = append(p.steps, func() error { return disk.Remove(recordPath(home)) })
	return p.run(dryRun)
}

func (f *jsonFile) takeOut(extras added) {
	for _, name := range f.eventNames() {
		f.unregister(name)
	}
	switch on := equal(f.get(thinkingKey), true); {
	case on && extras.Thinking == "absent":
		f.remove(thinkingKey)
	case on && extras.Thinking == "false":
		_ = f.set(false, thinkingKey)
	}
	ours := func(rule *hujson.Value) bool {
		return slices.ContainsFunc(extras.Rules, func(added string) bool { return equal(rule, added) })
	}
	if pull(f.get("permissions", "allow"), ours) {
		f.remove("permissions", "allow")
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
