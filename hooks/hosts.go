package hooks

import (
	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/vault"
	"kedge/vault/queue"
)

// Host has the names of a coding agent, its files and its settings.
type Host = host.Profile

// Hosts lists the coding agents that kedge works with.
func Hosts() []Host {
	var profiles []Host
	for _, h := range hosts.All {
		profiles = append(profiles, h.Profile())
	}
	return profiles
}

// DefaultHost is the one that is meant when none is named.
func DefaultHost() Host { return hosts.Default().Profile() }

// Caller is what a command or an MCP call can know of the session that runs it.
type Caller = host.Caller

// FindCaller reads the environment, and the metadata of an MCP call, which may be nil.
func FindCaller(meta map[string]any) Caller {
	for _, h := range hosts.All {
		caller := h.Caller(meta)
		if caller.Agent || caller.CallID != "" {
			return caller
		}
	}
	return hosts.Default().Caller(meta)
}

// CallingHost names the host whose agent started this process, or is "".
func CallingHost() string {
	for _, h := range hosts.All {
		if h.Caller(nil).Agent {
			return h.Profile().Name
		}
	}
	return ""
}

// StartedIn is the folder that the calling session began in, or "" if no host has its
// transcript. session is "" if the host tells a command none.
func StartedIn(session string) string {
	for _, h := range hosts.All {
		if session == "" && !h.Caller(nil).Agent {
			continue
		}
		if dir := h.StartedIn(session); dir != "" {
			return dir
		}
	}
	return ""
}

// Wake starts a watcher unless one runs, with the variables that locate each host's files.
func Wake(home vault.Home) error {
	var variables []string
	for _, h := range Hosts() {
		variables = append(variables, h.Variables...)
	}
	return queue.StartWatcher(home, variables)
}
