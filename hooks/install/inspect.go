package install

import (
	"fmt"
	"os/exec"
	"strings"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/vault"
)

// Registration is how kedge stands in the client's settings, for one project.
type Registration struct {
	// Files have kedge's hooks; Plugin is true if the plugin is enabled.
	Files  []string
	Plugin bool
	// Mendable are the faults that installing again puts right; Faults the others.
	Mendable, Faults []string
	// Local is true if the hooks are only in the project's local settings.
	Local bool
}

// Inspect finds hooks that are missing, doubled or point at a moved binary.
func Inspect(project, version string) (r Registration) {
	commands := map[string][]string{}
	for _, path := range vault.Distinct(hooks.SettingsFiles(project)) {
		f, err := readJSON(path)
		if err != nil {
			r.Faults = append(r.Faults, err.Error())
			continue
		}
		enabled, _ := decode(f.get("enabledPlugins")).(map[string]any)
		for name, on := range enabled {
			r.Plugin = r.Plugin || strings.HasPrefix(name, "kedge@") && on == true
		}
		if equal(f.get("disableAllHooks"), true) {
			r.Faults = append(r.Faults, path+" sets disableAllHooks: take that out")
		}
		if !f.hasHooks() {
			continue
		}
		if !f.root.IsStandard() {
			r.Faults = append(r.Faults, path+" has comments or trailing commas, so Claude Code ignores it: take them out")
		}
		r.Files, r.Local = append(r.Files, path), len(r.Files) == 0 && path == settingsPath(project)
		for _, e := range events {
			r.inspectEvent(f, e, commands)
		}
	}
	for _, e := range events {
		// The client merges handlers of different files only if they are identical.
		if distinct := vault.Distinct(commands[e.name]); len(distinct) > 1 && len(r.Files) > 1 {
			r.Faults = append(r.Faults, "hooks are doubled across "+strings.Join(r.Files, " and ")+": run `kedge uninstall`, then `kedge install`")
		} else if len(distinct) == 0 && len(r.Files) > 0 && e.knownTo(version) {
			r.Mendable = append(r.Mendable, "the "+e.name+" hook is missing")
		}
	}
	r.Mendable, r.Faults = vault.Distinct(r.Mendable), vault.Distinct(r.Faults)
	return r
}

func (r *Registration) inspectEvent(f *jsonFile, e event, commands map[string][]string) {
	handlers := f.ours(e.name)
	if len(handlers) > 1 {
		r.Mendable = append(r.Mendable, fmt.Sprintf("the %s hook is doubled in %s", e.name, f.path))
	}
	for _, h := range handlers {
		binary := binaryOf(h)
		commands[e.name] = append(commands[e.name], binary)
		if _, err := exec.LookPath(binary); err != nil && !disk.Exists(binary) {
			r.Mendable = append(r.Mendable, "a hook points at "+binary+", which has moved")
		}
	}
}
