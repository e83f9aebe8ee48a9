package deps

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kedge/internal/lazy"

	"github.com/Masterminds/semver/v3"
)

// epochStep turns Python's epoch into a major version above every real one.
const epochStep = 1_000_000_000_000_000

// versionParts is a version in any ecosystem's spelling.
type versionParts struct {
	epoch uint64
	// release is the first three numbers.
	release [3]uint64
	// detail is the words and numbers that follow them, joined by dots.
	detail string
	// later is true if the detail puts the version after its release, as a fourth
	// number does. Any other detail makes it a pre-release.
	later bool
}

var (
	versionPattern = lazy.Regexp(`^v?(?:(\d{1,3})!)?(\d{1,15})(?:\.(\d{1,15}))?(?:\.(\d{1,15}))?((?:\.\d+)*)([-._a-z][-._a-z0-9]*)?(?:\+[-._a-z0-9]*)?$`)
	detailPattern  = lazy.Regexp(`[a-z]+|\d+`)

	// These suffixes name the release itself, or one build of it.
	releaseWords = []string{"final", "release", "ga", "stable", "jre", "android"}
	// These name a fix that came after the release.
	laterWords = []string{"post", "sp", "p", "pl", "patch"}
)

func splitVersion(spelled string) (v versionParts, ok bool) {
	match := versionPattern().FindStringSubmatch(strings.ToLower(spelled))
	if match == nil {
		return v, false
	}
	// A number that is left out is zero.
	v.epoch, _ = strconv.ParseUint(match[1], 10, 64)
	for i := range v.release {
		v.release[i], _ = strconv.ParseUint(match[2+i], 10, 64)
	}
	numbers := detailWords(match[5])
	for len(numbers) > 0 && numbers[len(numbers)-1] == "0" {
		numbers = numbers[:len(numbers)-1]
	}
	suffix := detailWords(match[6])
	switch {
	case slices.Contains(suffix, "x"):
		// 1.x is a range, or a branch.
		return v, false
	case len(suffix) > 0 && slices.Contains(releaseWords, suffix[0]):
		suffix = nil
	}
	v.later = len(numbers) > 0 || len(suffix) > 0 && slices.Contains(laterWords, suffix[0])
	v.detail = strings.Join(append(numbers, suffix...), ".")
	return v, true
}

func detailWords(s string) []string {
	words := detailPattern().FindAllString(s, -1)
	for i, word := range words {
		words[i] = cmp.Or(strings.TrimLeft(word, "0"), "0")
	}
	return words
}

// ordered is a semantic version that sorts where v does.
func (v versionParts) ordered() *semver.Version {
	major := v.epoch*epochStep + v.release[0]
	if v.later {
		// Only pre-releases of the next patch lie between two patches.
		return semver.New(major, v.release[1], v.release[2]+1, "0."+v.detail, "")
	}
	return semver.New(major, v.release[1], v.release[2], v.detail, "")
}

func (v versionParts) isPrerelease() bool { return v.detail != "" && !v.later }

// label is the detail without its numbers, such as "rc".
func (v versionParts) label() string {
	return strings.Map(func(r rune) rune {
		if r < 'a' {
			return -1
		}
		return r
	}, v.detail)
}

func (v versionParts) number() string {
	return fmt.Sprintf("%d.%d.%d", v.release[0], v.release[1], v.release[2])
}

// older is false if either version cannot be read.
func older(version, than string) bool {
	a, okA := splitVersion(version)
	b, okB := splitVersion(than)
	return okA && okB && a.ordered().LessThan(b.ordered())
}

// lowest is the release number of a version, or empty.
func lowest(version string) string {
	v, ok := splitVersion(version)
	if !ok {
		return ""
	}
	return v.number()
}

// Lowest is the release number of the version in use, or else of the first one
// that is allowed. It is empty if neither is known.
func (d Dependency) Lowest() string {
	if d.Version != "" {
		return lowest(d.Version)
	}
	allowed, err := NewRange(d.Range)
	if err != nil {
		return ""
	}
	probes := allowed.probes()
	slices.SortFunc(probes, func(a, b versionParts) int { return a.ordered().Compare(b.ordered()) })
	at := slices.IndexFunc(probes, allowed.allows)
	if at <= 0 {
		return ""
	}
	return probes[at].number()
}

// Compatible is a range that the dependency is inside: its version and the later
// ones that are compatible, or what its manifest allows. It is empty if not known.
func (d Dependency) Compatible() string {
	v, exact := splitVersion(d.Version)
	switch {
	case d.Err != nil:
		return ""
	case !exact:
		return d.Range
	case v.epoch > 0:
		return "^" + d.Version
	case v.isPrerelease() && v.release != [3]uint64{}:
		return "^" + v.number() + "-0"
	}
	return "^" + v.number()
}
