package deps

import (
	"fmt"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// intervalRange turns the interval notation of Maven, Gradle and NuGet into a
// range: "[1.0,2.0)" is ">=1.0.0 <2.0.0", "[1.5]" is "=1.5.0", and intervals
// joined by commas are alternatives. A bare version is an error, because each
// ecosystem gives it another meaning.
func intervalRange(spec string) (string, error) {
	rest := strings.Join(strings.Fields(spec), "")
	var alternatives []string
	for {
		// Gradle also writes an open end as a bracket that faces outwards.
		if rest == "" || !strings.ContainsAny(rest[:1], "[(]") {
			return "", fmt.Errorf("%q is not an interval of versions", spec)
		}
		end := 1 + strings.IndexAny(rest[1:], "])[")
		alternative, ok := oneInterval(rest[:end+1])
		if !ok {
			return "", fmt.Errorf("%q is not an interval of versions that kedge can compare", spec)
		}
		alternatives = append(alternatives, alternative)
		rest = rest[end+1:]
		if rest == "" {
			return strings.Join(alternatives, " || "), nil
		}
		rest = strings.TrimPrefix(rest, ",")
	}
}

// oneInterval translates one interval, given with its brackets.
func oneInterval(interval string) (string, bool) {
	if len(interval) < len("[1]") {
		return "", false
	}
	includesLow := interval[0] == '['
	includesHigh := interval[len(interval)-1] == ']'
	low, high, hasComma := strings.Cut(interval[1:len(interval)-1], ",")
	if !hasComma {
		limit, ok := intervalLimit("=", true, low)
		return strings.TrimPrefix(limit, "="), ok && includesLow && includesHigh
	}
	if low == "" && high == "" {
		return "*", true
	}
	from, lowOK := intervalLimit(">", includesLow, low)
	to, highOK := intervalLimit("<", includesHigh, high)
	return strings.TrimSpace(from + " " + to), lowOK && highOK
}

// intervalLimit writes one end of an interval with all three numbers: in a range,
// "<=1.0" would let 1.0.5 in.
func intervalLimit(operator string, included bool, bound string) (string, bool) {
	if bound == "" {
		return "", true
	}
	for strings.Count(bound, ".") > 2 && strings.HasSuffix(bound, ".0") && !strings.Contains(bound, "-") {
		bound = strings.TrimSuffix(bound, ".0")
	}
	version, err := semver.NewVersion(bound)
	if err != nil {
		return "", false
	}
	if included {
		operator += "="
	}
	return operator + version.String(), true
}
