package deps

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/Masterminds/semver/v3"
)

func older(version, than string) bool {
	a, errA := semver.NewVersion(version)
	b, errB := semver.NewVersion(than)
	return errA == nil && errB == nil && a.LessThan(b)
}

// series is the part of a version that compatible releases share.
func series(version string) string {
	parts := strings.Split(version, ".")
	if parts[0] == "0" && len(parts) > 1 {
		return "0." + parts[1] + "."
	}
	return parts[0] + "."
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[\s,(@])(?:[=~^]|>=?|[=~]=|===)?\s*v?(\d+(?:\.\d+){0,2})`)
})

// lowest is the release number that a range starts from. Pre-release and build
// marks are left out, so that ecosystems that spell them differently compare.
func lowest(spec string) string {
	spec = strings.NewReplacer("< ", "<", "<= ", "<=", "!= ", "!=").Replace(spec)
	if match := versionPattern().FindStringSubmatch(spec); match != nil {
		return match[1]
	}
	return ""
}

// ParseRange also reads Python's spellings.
func ParseRange(value string) (*semver.Constraints, error) {
	spec := strings.ReplaceAll(value, "==", "=")
	if compatible, ok := strings.CutPrefix(spec, "~="); ok {
		spec = "~" + compatible
		if strings.Count(compatible, ".") < 2 {
			spec = "^" + compatible
		}
	}
	constraints, err := semver.NewConstraint(cmp.Or(strings.TrimSpace(spec), "*"))
	if err != nil {
		return nil, fmt.Errorf("%q is not a version range such as \"<5\" or \">=1.2 <2\"", value)
	}
	return constraints, nil
}
