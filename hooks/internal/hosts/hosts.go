// Package hosts is the table of the coding agents that kedge works with.
package hosts

import (
	"fmt"
	"strings"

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

// Find returns the host with a name. No name means the default.
func Find(name string) (Row, error) {
	if name == "" {
		return Default(), nil
	}
	var names []string
	for _, row := range All {
		known := row.Profile().Name
		if known == name {
			return row, nil
		}
		names = append(names, known)
	}
	return nil, fmt.Errorf("kedge knows no host %q, only %s", name, strings.Join(names, ", "))
}

// Named returns the host with a name, or else the default.
func Named(name string) Row {
	row, err := Find(name)
	if err != nil {
		return Default()
	}
	return row
}

// Label is a host's name, but empty for the default, which hook lines and the
// record of an install leave unnamed.
func Label(h Row) string {
	if h == Default() {
		return ""
	}
	return h.Profile().Name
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
