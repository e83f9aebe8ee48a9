package install

import (
	"fmt"
	"maps"
	"path/filepath"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/vault"
)

// skillMarker tells kedge's skills from the user's own.
const skillMarker = "<!-- Installed by kedge. -->"

var skills = []string{"mark", "distill"}

// Receipt says what was done, or with DryRun what would be.
type Receipt struct {
	Events   []string `json:"events,omitempty"`
	Changes  []string `json:"changes"`
	Warnings []string `json:"warnings"`
}

// plan gathers the writes to one host's files, so that nothing is touched until
// every file has parsed.
type plan struct {
	Receipt
	host  hosts.Row
	steps []func() error
	// files are those opened so far. One file may hold hooks, the server and a setting.
	files map[string]editor
	// restored are the files that a step already takes kedge out of.
	restored []editor
}

func newPlan(h hosts.Row) *plan {
	return &plan{host: h, files: map[string]editor{}, Receipt: Receipt{Changes: []string{}, Warnings: []string{}}}
}

func (p *plan) add(change string, step func() error) {
	p.Changes = append(p.Changes, change)
	p.steps = append(p.steps, step)
}

// open returns the plan's one copy of a JSON or TOML file.
func (p *plan) open(path string) (f editor, err error) {
	if opened, ok := p.files[path]; ok {
		return opened, nil
	}
	if filepath.Ext(path) == ".toml" {
		f, err = readTOML(path)
	} else {
		f, err = readJSON(path)
	}
	if err == nil {
		p.files[path] = f
	}
	return f, err
}

func (p *plan) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}

func (p *plan) run(dryRun bool) (Receipt, error) {
	if dryRun {
		return p.Receipt, nil
	}
	for _, step := range p.steps {
		if err := step(); err != nil {
			return p.Receipt, err
		}
	}
	return p.Receipt, nil
}

// added is what an install put into a settings file besides hooks, and so what
// uninstall may take out. The user may have had the same of their own.
type added struct {
	// Host is empty for the default host.
	Host    string `json:"host,omitempty"`
	Project string `json:"project,omitempty"`
	// Thinking is set if kedge turned it on: "absent" or "false" is how it was.
	Thinking string   `json:"thinking,omitempty"`
	Rules    []string `json:"rules,omitempty"`
}

func recordPath(home vault.Home) string { return home.Path("state", "installed.json") }

// readRecord returns what was added to each settings file.
func readRecord(home vault.Home) map[string]added {
	record := map[string]added{}
	disk.ReadJSON(recordPath(home), &record)
	return record
}

// recordOf is the part of the record that is about one host.
func recordOf(home vault.Home, h hosts.Row) map[string]added {
	record := readRecord(home)
	maps.DeleteFunc(record, func(_ string, extras added) bool { return extras.Host != hosts.Label(h) })
	return record
}

// settingsPath is the project's local settings file, or without a project the user's.
func settingsPath(h host.Installer, project string) string {
	files := h.SettingsFiles(project)
	if project == "" {
		return files[0]
	}
	return files[len(files)-1]
}

func skillPath(dir, name string) string { return filepath.Join(dir, name, "SKILL.md") }
