package deps

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kedge/internal/lazy"
)

// earliest is a suffix that sorts before every pre-release of a version.
const earliest = ".A"

// dotted is a version in the order of RubyGems: any number of parts, of which a
// word marks a pre-release. Semantic versions cannot hold "7.1.3.4". Composer's
// versions are translated to it.
type dotted string

// comparison is one condition on a version, such as ">= 1.2".
type comparison struct {
	operator string
	version  dotted
}

var dottedPart = lazy.Regexp(`\d+|[A-Za-z]+`)

// split returns the leading numbers, and the rest.
func (v dotted) split() (release, suffix []string) {
	parts := dottedPart().FindAllString(string(v), -1)
	at := slices.IndexFunc(parts, isWordPart)
	if at < 0 {
		return parts, nil
	}
	return parts[:at], parts[at:]
}

func isWordPart(part string) bool { return part[0] > '9' }

func (v dotted) compare(other dotted) int {
	release, suffix := v.split()
	otherRelease, otherSuffix := other.split()
	return cmp.Or(compareDottedParts(release, otherRelease), compareDottedParts(suffix, otherSuffix))
}

func compareDottedParts(a, b []string) int {
	for i := range max(len(a), len(b)) {
		x := partOrZero(a, i)
		y := partOrZero(b, i)
		order := strings.Compare(x, y)
		switch {
		case isWordPart(x) != isWordPart(y):
			order = -order
		case !isWordPart(x):
			x = strings.TrimLeft(x, "0")
			y = strings.TrimLeft(y, "0")
			order = cmp.Or(cmp.Compare(len(x), len(y)), strings.Compare(x, y))
		}
		if order != 0 {
			return order
		}
	}
	return 0
}

func partOrZero(parts []string, i int) string {
	if i < len(parts) {
		return parts[i]
	}
	return "0"
}

// after is the first version that no longer starts with v's first count numbers.
func (v dotted) after(count int) dotted {
	release, _ := v.split()
	release = release[:count]
	last, _ := strconv.Atoi(release[count-1])
	release[count-1] = strconv.Itoa(last + 1)
	return dotted(strings.Join(release, ".") + earliest)
}

// satisfies reports whether a version meets every comparison.
func (v dotted) satisfies(all []comparison) bool {
	for _, c := range all {
		order := v.compare(c.version)
		met := order == 0 && strings.Contains(c.operator, "=") ||
			order < 0 && strings.Contains(c.operator, "<") ||
			order > 0 && strings.Contains(c.operator, ">")
		if c.operator == "!=" {
			met = order != 0
		}
		if !met {
			return false
		}
	}
	return true
}

// comparisonRange writes comparisons as a range. A range has three numbers, so it
// is widened to take in a fourth number or a pre-release.
func comparisonRange(all []comparison) string {
	var limits []string
	for _, c := range all {
		release, suffix := c.version.split()
		var numbers []string
		for i := range 3 {
			numbers = append(numbers, cmp.Or(strings.TrimLeft(partOrZero(release, i), "0"), "0"))
		}
		fits := compareDottedParts(release, numbers) == 0
		fits = fits && (suffix == nil || strings.HasSuffix(string(c.version), earliest))
		operator := c.operator
		switch {
		case operator == "!=" && !fits:
			continue
		case operator == ">" || operator == "<" && !fits:
			operator += "="
		}
		limits = append(limits, operator+strings.Join(numbers, "."))
	}
	return strings.Join(limits, " ")
}

var gemRequirementPattern = lazy.Regexp(`^\s*(~>|[<>!]?=|[<>])?\s*(\d+(?:[.-][0-9A-Za-z]+)*)\s*$`)

// gemComparisons reads requirements such as "~> 7.1" and ">= 7.1.3".
func gemComparisons(requirements []string) (all []comparison, err error) {
	for _, requirement := range requirements {
		match := gemRequirementPattern().FindStringSubmatch(requirement)
		if match == nil {
			return nil, fmt.Errorf("%q is not a version requirement", requirement)
		}
		version := dotted(strings.ReplaceAll(match[2], "-", ".pre."))
		if match[1] != "~>" {
			all = append(all, comparison{cmp.Or(match[1], "="), version})
			continue
		}
		release, _ := version.split()
		all = append(all, comparison{">=", version}, comparison{"<", version.after(max(1, len(release)-1))})
	}
	return all, nil
}
