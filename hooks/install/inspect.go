package install

import (
	"fmt"
	"os/exec"
	"strings"

	"kedge/hooks/internal/hosts"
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
	// Untrusted is true if the host has no record of the user's approval for some hook.
	Untrusted bool
	// Unreadable is true if a file that names kedge does not parse.
	Unreadable bool

	host string
}

// Inspect finds the default host's hooks that are missing, doubled or point at a moved binary.
func Inspect(project, version string) Registration { return InspectHost("", project, version) }

// InspectHost is Inspect for a named host.
func InspectHost(name, project, version string) (r Registration) {
	r.host = name
	h := hosts.Named(name)
	settings := h.Settings()
	events := eventsOf(h)
	commands := map[string][]string{}
	for _, path := range vault.Distinct(h.SettingsFiles(project)) {
		f, err := readJSON(path)
		if err != nil {
			r.Faults = append(r.Faults, err.Error())
			r.Unreadable = r.Unreadable || mentionsKedge(path)
			continue
		}
		r.Plugin = r.Plugin || settings.HasPlugin(f.lookup)
		if blocker := settings.Blocker(f.lookup); blocker != "" {
			r.Faults = append(r.Faults, path+" sets "+blocker+": take that out")
		}
		if !f.hasHooks() {
			continue
		}
		if settings.Strict && !f.root.IsStandard() {
			fault := fmt.Sprintf("%s has comments or trailing commas, so %s ignores it: take them out", path, h.Profile().Title)
			r.Faults = append(r.Faults, fault)
		}
		r.Local = len(r.Files) == 0 && path == settingsPath(h, project)
		r.Files = append(r.Files, path)
		r.Untrusted = r.Untrusted || settings.Trust != nil && !allRecorded(settings.Trust, f)
		for _, e := range events {
			r.inspectEvent(f, e, commands)
		}
	}
	for _, e := range events {
		// The client merges handlers of different files only if they are identical.
		distinct := len(vault.Distinct(commands[e.name]))
		switch {
		case distinct > 1 && len(r.Files) > 1:
			files := strings.Join(r.Files, " and ")
			r.Faults = append(r.Faults, "hooks are doubled across "+files+": run `kedge uninstall`, then `kedge install`")
		case distinct == 0 && len(r.Files) > 0 && e.knownTo(version):
			r.Mendable = append(r.Mendable, "the "+e.name+" hook is missing")
		}
	}
	r.Mendable = vault.Distinct(r.Mendable)
	r.Faults = vault.Distinct(r.Faults)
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
		} else if !e.namesHost(h) {
			r.Mendable = append(r.Mendable, "the hook lines in "+f.path+" are another host's")
		} else if isOutdated(h) {
			r.Mendable = append(r.Mendable, "the hook lines in "+f.path+" are outdated, and would fail if kedge were removed")
		}
	}
}
