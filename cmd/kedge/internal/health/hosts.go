package health

import (
	"kedge/hooks"
	"kedge/hooks/install"
)

// Host is a coding agent, and how kedge stands in its settings.
type Host struct {
	hooks.Host
	install.Registration
}

func (h Host) installed() bool { return len(h.Files) > 0 || h.Plugin }

// Hosts lists those in which kedge is installed for a project.
func Hosts(root string) (installed []Host) {
	for _, profile := range hooks.Hosts() {
		host := Host{profile, install.InspectHost(profile.Name, root, "")}
		if host.installed() {
			installed = append(installed, host)
		}
	}
	return installed
}
