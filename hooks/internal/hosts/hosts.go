// Package hosts is the table of the coding agents that kedge works with.
package hosts

import (
	"kedge/hooks/internal/claude"
	"kedge/hooks/internal/codex"
	"kedge/hooks/internal/gemini"
	"kedge/hooks/internal/host"
)

// Row is what a host's package provides.
type Row interface {
	host.Host
	host.Installer
}

// All has one row for each host. The first is the default.
var All = []Row{
	claude.Host{},
	codex.Host{},
	gemini.Host{},
}

// Default is the host that is meant when none is named.
func Default() Row { return All[0] }

// Named returns the host with a name, or else the default.
func Named(name string) Row {
	for _, row := range All {
		if row.Profile().Name == name {
			return row
		}
	}
	return Default()
}

// OfTranscript returns the host that wrote a transcript, or else the default.
func OfTranscript(path string) Row {
	for _, row := range All {
		if row.Owns(path) {
			return row
		}
	}
	return Default()
}
