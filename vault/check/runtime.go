package check

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"kedge/vault"
	"kedge/vault/internal/deps"
	"kedge/vault/internal/runtimes"
	"kedge/vault/internal/source"
)

func init() { runners[vault.CheckRuntime] = runtimePinned }

func runtimePinned(files *source.Files, check vault.Check) result {
	allowed, err := deps.ParseRange(string(check.Value))
	if err != nil {
		return unsure(err)
	}
	pins, err := runtimes.Of(files, check.File, check.Key)
	switch {
	case err != nil:
		return unsure(err)
	case len(pins) == 0:
		return notPinned(files, check)
	case check.Value == "":
		return holds("%s", describePin(pins[0]))
	}
	// An exact pin says what runs, and a floor only what could.
	exact := slices.DeleteFunc(slices.Clone(pins), func(p runtimes.Pin) bool { return p.Floor })
	if len(exact) > 0 {
		pins = exact
	}
	return weighPins(pins, allowed, check)
}

// weighPins gives a verdict only if all pins agree on it.
func weighPins(pins []runtimes.Pin, allowed *semver.Constraints, check vault.Check) result {
	var inside, outside, partly, unknown []runtimes.Pin
	for _, pin := range pins {
		some, all := pin.Within(allowed)
		switch {
		case pin.Version == "":
			unknown = append(unknown, pin)
		case all:
			inside = append(inside, pin)
		case some:
			partly = append(partly, pin)
		default:
			outside = append(outside, pin)
		}
	}
	switch {
	case len(inside) == len(pins):
		return holds("%s", describePin(inside[0]))
	case len(outside) == len(pins):
		return broken("%s now has %s %s, outside %s", outside[0].File, outside[0].Name, outside[0].Written, check.Value)
	case len(inside) > 0:
		other := slices.Concat(outside, partly, unknown)[0]
		if other.File == inside[0].File {
			return undecided("%s, but also %s", describePin(inside[0]), other.Written)
		}
		return undecided("%s, but %s: give `file` to say which is meant", describePin(inside[0]), describePin(other))
	case len(partly) > 0:
		return undecided("%s, which is only partly within %s", describePin(partly[0]), check.Value)
	}
	return unsure(fmt.Errorf("%s, which names no version", describePin(unknown[0])))
}

func describePin(pin runtimes.Pin) string {
	return fmt.Sprintf("%s has %s %s", pin.File, pin.Name, pin.Written)
}

// notPinned is broken only for an image that left the file that the check names.
// A language whose pin was removed is still in use, at a version that is unknown.
func notPinned(files *source.Files, check vault.Check) result {
	if check.File == "" {
		return unsure(fmt.Errorf("no version file, manifest, Dockerfile or Compose file pins %s", check.Key))
	}
	r := unsure(fmt.Errorf("%s does not pin %s", check.File, check.Key))
	names, _ := files.Match(check.File)
	images := runtimes.NamesImages(check.File)
	unnamed := func(name string) bool { return runtimes.HasUnnamedImage(files, name) }
	switch {
	case len(names) == 0 && images:
		return gone(check.File)
	case len(names) == 0:
		// The file may have moved.
		r.gone = true
	case images && !slices.ContainsFunc(names, unnamed):
		return broken("%s no longer has an image of %s", check.File, check.Key)
	}
	return r
}
