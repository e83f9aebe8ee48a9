package cite

import (
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/vault"
	"kedge/vault/internal/runtimes"
	"kedge/vault/internal/source"
)

// The second number of these is their release: Python 3.10 is not 3.14.
const twoNumberRuntimes = "go python ruby php rust terraform elixir"

var joinedVersion = lazy.Regexp(`^([A-Za-z.]+?)[:@-]?v?(\d+(?:\.\d+){0,2})(?:[-+.].*)?$`)

func releaseOf(runtime, version string) string {
	if among(runtime, twoNumberRuntimes) {
		return series(version, 2)
	}
	return series(version, 1)
}

func pinsRelease(pin runtimes.Pin, release string) bool {
	return pin.Version != "" && strings.HasPrefix(pin.Version+".", release+".")
}

func findRuntime(s *subject, m mention) (vault.Citation, bool) {
	name := m.text
	version := versionAfter(m, 2)
	if match := joinedVersion().FindStringSubmatch(m.text); match != nil {
		name = match[1]
		version = match[2]
	}
	if version == "" || !runtimes.Known(name) {
		return vault.Citation{}, false
	}
	release := releaseOf(runtimes.Name(name), version)
	pins, _ := runtimes.Of(s.files, "", name)
	pins = slices.DeleteFunc(pins, func(pin runtimes.Pin) bool { return !pinsRelease(pin, release) })
	if len(pins) == 0 {
		return vault.Citation{}, false
	}
	at := slices.IndexFunc(pins, func(pin runtimes.Pin) bool { return slices.Contains(s.about, pin.File) })
	return vault.Citation{Name: name, Value: vault.Loose(release), File: pins[max(at, 0)].File}, true
}

func runtimeInPlace(files *source.Files, c vault.Citation) State {
	pins, _ := runtimes.Of(files, c.File, c.Name)
	if slices.ContainsFunc(pins, func(pin runtimes.Pin) bool { return pinsRelease(pin, string(c.Value)) }) {
		return State{Standing: Stands}
	}
	return State{Standing: Missing}
}

func searchRuntime(t *Tree, c vault.Citation) State {
	pins, err := runtimes.Of(t.files, "", c.Name)
	if err != nil {
		return unknown(err)
	}
	var state State
	for _, pin := range pins {
		// A pin of "3" may well be 3.10.
		if pinsRelease(pin, string(c.Value)) || pin.Version != "" && strings.HasPrefix(string(c.Value), pin.Version+".") {
			return movedTo(pin.File)
		}
		if pin.Version != "" && (state.Standing != Changed || pin.File == c.File) {
			state = changed(c, pin.File, releaseOf(pin.Name, pin.Version), "%s now has %s %s", pin.File, pin.Name, pin.Written)
		}
	}
	return state
}
