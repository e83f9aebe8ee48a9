package health

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/install"
	"kedge/vault/queue"
)

// Host is a coding agent, and how kedge stands in its settings.
type Host struct {
	hooks.Host
	install.Registration
}

func (h Host) installed() bool { return len(h.Files) > 0 || h.Plugin }

func (h Host) untrusted() string {
	return h.Title + " does not run kedge's hooks, since you have not trusted them: " + h.TrustAdvice()
}

// Hosts lists those whose settings name kedge for a project.
func Hosts(root string) []Host { return inspectHosts(root, "") }

// inspectHosts takes the version of the default host's client. No other's events depend on one.
func inspectHosts(root, version string) (found []Host) {
	for _, profile := range hooks.Hosts() {
		host := Host{profile, install.InspectHost(profile.Name, root, version)}
		if host.installed() || host.Unreadable {
			found = append(found, host)
		}
	}
	return found
}

// orDefault stands the default host in for none, since its settings may be why an install failed.
func orDefault(found []Host, root string) []Host {
	if len(found) > 0 {
		return found
	}
	return []Host{{hooks.DefaultHost(), install.Inspect(root, "")}}
}

func (d *Doctor) root() string {
	if d.Workspace == nil {
		return d.Dir
	}
	return d.Project.Checkout.Root
}

// defaultVersion asks the default host's client, if kedge is in its settings.
func (d *Doctor) defaultVersion() string {
	if len(install.Inspect(d.root(), "").Files) == 0 {
		return ""
	}
	if d.Workspace == nil {
		return install.ClientVersion(d.ctx, hooks.DefaultHost().Command)
	}
	return install.ClientVersion(d.ctx, d.Config.Distiller.Command)
}

func (d *Doctor) hooks() (string, func() error) {
	version := d.defaultVersion()
	found := inspectHosts(d.root(), version)
	var faults, mendable []string
	var mends []install.Options
	for _, host := range orDefault(found, d.root()) {
		faults = append(faults, host.Faults...)
		if len(host.Mendable) == 0 {
			continue
		}
		mendable = append(mendable, host.Title+": "+strings.Join(host.Mendable, "; "))
		options := install.Options{Host: host.Name, Home: d.home, Binaries: d.Binaries, Version: version}
		if host.Local {
			options.Project = d.root()
		}
		mends = append(mends, options)
	}
	switch {
	case len(faults) > 0:
		return strings.Join(faults, "; "), nil
	case len(found) == 0:
		return "the hooks are missing: run `kedge install`", nil
	case len(mends) == 0:
		return "", nil
	}
	return strings.Join(mendable, "\n"), func() (failures error) {
		for _, options := range mends {
			_, err := install.Install(options)
			failures = errors.Join(failures, err)
		}
		return failures
	}
}

// firing finds hooks that are installed and do not run. It has no fix, since trust is the user's to give.
func (d *Doctor) firing() (string, func() error) {
	var problems []string
	for _, host := range Hosts(d.root()) {
		switch {
		case !host.Trusted(d.ctx, d.root()):
			problems = append(problems, host.untrusted())
		case d.missedSession(host):
			problems = append(problems,
				fmt.Sprintf("no hook fired in the latest %s session here: %s. `kedge import` files what was missed",
					host.Title, host.Advice()))
		}
	}
	return strings.Join(problems, "\n"), nil
}

// missedSession is true if a host's latest session here was neither read nor queued.
func (d *Doctor) missedSession(host Host) bool {
	if d.Workspace == nil || d.Policy.Refusal() != nil {
		return false
	}
	latest := host.LatestSession(d.root())
	known := capture.Known(d.Project)
	read := slices.ContainsFunc(known, func(p capture.Progress) bool { return p.Transcript == latest })
	queued := slices.ContainsFunc(queue.List(d.home), func(s *queue.Signal) bool { return s.Transcript == latest })
	return latest != "" && !read && !queued
}
