package config

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"kedge/config/lean"
)

const excerptsKey = "distiller.excerpts"

// excerptsByDefault is true for a provider that has the code anyway: the user's
// own client, or a server on this machine.
func (d Distiller) excerptsByDefault() bool {
	switch strings.ToLower(d.Provider) {
	case Claude:
		return true
	case OpenAI:
		return isLoopback(d.BaseURL)
	}
	return false
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	return strings.EqualFold(parsed.Hostname(), "localhost") || net.ParseIP(parsed.Hostname()).IsLoopback()
}

func setsExcerpts(file []lean.Entry) bool {
	return slices.ContainsFunc(file, func(entry lean.Entry) bool { return entry.Key == excerptsKey })
}
