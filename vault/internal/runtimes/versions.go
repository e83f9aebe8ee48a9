package runtimes

import (
	"strings"

	"kedge/internal/lazy"

	"github.com/Masterminds/semver/v3"
)

var (
	// Four digits are enough for a year, and too few for a date or a commit's hash.
	releasePattern = lazy.Regexp(`^v?(\d{1,4}(?:\.\d{1,9}){0,2})(.*)`)
	// A release number may be followed by a variant, a wildcard or a pre-release mark.
	suffixPattern = lazy.Regexp(`^(?:$|[-_+]|\.[\dxX*]|(?:u|p|a|b|rc|alpha|beta)\d{1,3}(?:$|-))`)
	// A clause of a range: an operator and what follows it.
	clausePattern = lazy.Regexp(`([<>=!~^]*)\s*([^\s,<>=!~^]+)`)
	numberPattern = lazy.Regexp(`\d+(?:\.\d+){0,2}`)
)

// release returns the numbers at the start of a version, or "" if it has none.
func release(written string) string {
	match := releasePattern().FindStringSubmatch(written)
	if match == nil || !suffixPattern().MatchString(match[2]) {
		return ""
	}
	return match[1]
}

// exact makes a pin of one version or series.
func exact(name, written string) Pin {
	written = strings.TrimSpace(written)
	return Pin{Name: name, Version: release(written), Written: written}
}

// atLeast makes a floor of one version, for a format that pins only one runtime.
func atLeast(written string) Pin {
	pin := exact("", written)
	pin.Floor = true
	return pin
}

// ranged makes a pin of a manifest's range. It is exact if the range names one
// version or series, and otherwise a floor.
func ranged(name, written string) []Pin {
	written = strings.TrimSpace(written)
	if written == "" {
		return nil
	}
	clauses := clausePattern().FindAllStringSubmatch(written, 2)
	if len(clauses) == 1 && strings.Trim(clauses[0][1], "=") == "" && !strings.Contains(written, "|") && written != "*" {
		return []Pin{{Name: name, Version: release(clauses[0][2]), Written: written}}
	}
	return []Pin{{Name: name, Version: lowest(written), Written: written, Floor: true}}
}

// lowest is the lowest version that any alternative of a range allows, or "".
func lowest(written string) string {
	var low *semver.Version
	for _, alternative := range strings.FieldsFunc(written, func(r rune) bool { return r == '|' }) {
		start, err := semver.NewVersion(lowerBound(alternative))
		if err != nil {
			return ""
		}
		if low == nil || start.LessThan(low) {
			low = start
		}
	}
	if low == nil {
		return ""
	}
	return low.Original()
}

// lowerBound leaves out ">", since ecosystems disagree on what comes after 3.8.
func lowerBound(clauses string) string {
	for _, clause := range clausePattern().FindAllStringSubmatch(clauses, -1) {
		operator := clause[1]
		if operator != ">" && !strings.ContainsAny(operator, "<!") {
			return release(clause[2])
		}
	}
	return ""
}

// canonicalVersion also reads a version that follows its runtime's name, as in
// ruby-3.3.0 or temurin-21, and gives Java 1.8 as 8.
func canonicalVersion(pin Pin) string {
	version := pin.Version
	prefix, rest, _ := strings.Cut(pin.Written, "-")
	if version == "" && Name(prefix) == pin.Name {
		version = release(rest)
	}
	modern, old := strings.CutPrefix(version, "1.")
	if pin.Name == "java" && old {
		version, _, _ = strings.Cut(modern, ".")
	}
	return version
}

// Within reports whether some of the versions that a pin stands for are within a
// range, and whether all are. A floor stands for its lowest version.
func (p Pin) Within(allowed *semver.Constraints) (some, all bool) {
	first, err := semver.NewVersion(p.Version)
	if err != nil {
		return true, false
	}
	some = allowed.Check(first)
	all = some
	if p.Floor {
		return some, all
	}
	// Within a series, the answer can change only at or just after a version that the range names.
	for _, number := range numberPattern().FindAllString(allowed.String(), -1) {
		edge, err := semver.NewVersion(number)
		if err != nil {
			continue
		}
		for _, version := range []semver.Version{*edge, edge.IncPatch(), edge.IncMinor()} {
			if p.covers(first, &version) {
				some = some || allowed.Check(&version)
				all = all && allowed.Check(&version)
			}
		}
	}
	return some, all
}

// covers reports whether a version is in the pin's series, which begins at first.
func (p Pin) covers(first, version *semver.Version) bool {
	switch strings.Count(p.Version, ".") {
	case 0:
		return version.Major() == first.Major()
	case 1:
		return version.Major() == first.Major() && version.Minor() == first.Minor()
	}
	return false
}
