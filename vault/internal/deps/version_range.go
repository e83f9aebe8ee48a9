package deps

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"kedge/internal/lazy"

	"github.com/Masterminds/semver/v3"
)

// Fit says where a version, or all the versions of a range, lie.
type Fit int

// The first is for what lies partly inside, or cannot be placed.
const (
	Unclear Fit = iota
	Inside
	Outside
)

// Range is a set of versions.
type Range struct {
	constraints *semver.Constraints
	// bounds are the versions that the range names.
	bounds []versionParts
}

var (
	boundPattern      = lazy.Regexp(`\d[-.!+*\w]*`)
	compatiblePattern = lazy.Regexp(`~[=>]\s*v?(\d+(?:\.\d+)*)[-.+\w]*`)
)

// NewRange reads the syntax of Masterminds/semver, and also Python's == and ~=,
// Ruby's ~>, Maven's intervals, and versions as any ecosystem spells them.
func NewRange(value string) (*Range, error) {
	invalid := fmt.Errorf("%q is not a version range such as \"<5\" or \">=1.2 <2\"", value)
	spec := strings.TrimSpace(value)
	if strings.HasPrefix(spec, "[") || strings.HasPrefix(spec, "(") {
		var err error
		spec, err = intervalRange(spec)
		if err != nil {
			return nil, invalid
		}
	}
	spec = strings.NewReplacer("===", "=", "==", "=").Replace(spec)
	spec = compatiblePattern().ReplaceAllStringFunc(spec, expandCompatible)
	r := &Range{}
	spec = boundPattern().ReplaceAllStringFunc(spec, r.addBound)
	constraints, err := semver.NewConstraint(cmp.Or(spec, "*"))
	if err != nil {
		return nil, invalid
	}
	constraints.IncludePrerelease = true
	r.constraints = constraints
	return r, nil
}

// ParseRange is NewRange for a caller that has only plain release numbers to test.
func ParseRange(value string) (*semver.Constraints, error) {
	r, err := NewRange(value)
	if err != nil {
		return nil, err
	}
	return r.constraints, nil
}

// expandCompatible spells out ~= and ~>, which let only the last number grow.
func expandCompatible(clause string) string {
	numbers := strings.Split(compatiblePattern().FindStringSubmatch(clause)[1], ".")
	numbers = numbers[:max(1, len(numbers)-1)]
	last, _ := strconv.Atoi(numbers[len(numbers)-1])
	numbers[len(numbers)-1] = strconv.Itoa(last + 1)
	return ">=" + clause[len("~="):] + ", <" + strings.Join(numbers, ".")
}

// addBound records a version that the range names, and respells it for the library.
func (r *Range) addBound(spelled string) string {
	fixed := strings.TrimRight(spelled, ".xX*")
	v, ok := splitVersion(spelled)
	if !ok {
		v, _ = splitVersion(fixed)
	}
	r.bounds = append(r.bounds, v)
	// A short version stands for a whole series, so it must stay short.
	short := strings.Trim(spelled, "0123456789.") == "" && strings.Count(spelled, ".") < 2
	if !ok || short {
		return spelled
	}
	return v.ordered().String()
}

// Fit places a dependency: its version, or else every version that it allows.
func (r *Range) Fit(d Dependency) Fit {
	if d.Version != "" {
		v, ok := splitVersion(d.Version)
		if !ok {
			return Unclear
		}
		return r.place(v)
	}
	allowed, err := NewRange(d.Range)
	if err != nil {
		return Unclear
	}
	// Membership changes only next to a bound, so these few versions stand for all.
	fits := map[Fit]bool{}
	for _, probe := range append(r.probes(), allowed.probes()...) {
		if allowed.allows(probe) {
			fits[r.place(probe)] = true
		}
	}
	switch {
	case len(fits) == 1 && fits[Inside]:
		return Inside
	case len(fits) == 1 && fits[Outside]:
		return Outside
	}
	return Unclear
}

// place is Unclear when it matters whether 5.0.0-rc1, or 5.0.0.1, counts as 5.0.0.
// A range that is itself as detailed about that release settles it.
func (r *Range) place(v versionParts) Fit {
	rounded := versionParts{release: v.release}
	settled := false
	for _, bound := range r.bounds {
		if bound.epoch > 0 {
			rounded.epoch = v.epoch
		}
		if v.detail == "" || bound.detail == "" || bound.release != v.release || bound.later != v.later {
			continue
		}
		// Ecosystems order labels such as dev, beta and M differently.
		if bound.label() != v.label() && bound.detail != "0" {
			return Unclear
		}
		settled = true
	}
	if !settled && v.isPrerelease() && v.release == [3]uint64{} {
		// Go numbers every untagged commit so, and no release comes before it.
		v.detail = ""
	}
	inside := r.constraints.Check(v.ordered())
	switch {
	case !settled && inside != r.constraints.Check(rounded.ordered()):
		return Unclear
	case inside:
		return Inside
	}
	return Outside
}

// allows reports whether a package manager could install a version for the range.
// None picks a pre-release unless the range asks for one.
func (r *Range) allows(v versionParts) bool {
	if v.isPrerelease() {
		return r.place(v) == Inside
	}
	return r.constraints.Check(v.ordered())
}

// probes lists every version at which a stretch inside or outside the range can begin.
func (r *Range) probes() []versionParts {
	probes := []versionParts{{}}
	for _, bound := range r.bounds {
		major, minor, patch := bound.release[0], bound.release[1], bound.release[2]
		for _, release := range [][3]uint64{bound.release, {major, minor, patch + 1}, {major, minor + 1, 0}, {major + 1, 0, 0}} {
			probes = append(probes, versionParts{epoch: bound.epoch, release: release})
		}
		if bound.detail != "" {
			next := bound
			next.detail += ".1"
			probes = append(probes, bound, next)
		}
	}
	return probes
}

// admits reports whether a version can be the one that was installed for d.
func (d Dependency) admits(version string) bool {
	v, ok := splitVersion(version)
	if d.Version != "" {
		pinned, _ := splitVersion(d.Version)
		return ok && pinned == v
	}
	allowed, err := NewRange(d.Range)
	return ok && err == nil && allowed.place(v) != Outside
}
