package deps

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/lazy"
)

// composerConstraint is a list of alternatives, in each of which all comparisons must hold.
type composerConstraint [][]comparison

var (
	composerVersionPattern  = lazy.Regexp(`^v?(\d+(?:\.\d+){0,3})(?:[._-]?(stable|beta|b|rc|alpha|a|patch|pl|p)((?:[.-]?\d+)*))?([.-]?dev)?(?:\+\S+)?$`)
	composerWildcardPattern = lazy.Regexp(`^v?(\d+(?:\.\d+){0,2})(?:\.[x*])+(?:-dev)?$`)
	composerOperatorPattern = lazy.Regexp(`([<>=~^]) +`)
)

// composerVersion translates a version. It is false for a branch.
func composerVersion(spelled string) (dotted, bool) {
	match := composerVersionPattern().FindStringSubmatch(strings.ToLower(spelled))
	if match == nil {
		return "", false
	}
	release := match[1]
	stability := match[2]
	switch {
	case stability == "" && match[4] != "":
		return dotted(release + earliest), true
	case stability == "" || stability == "stable":
		return dotted(release), true
	case stability[0] == 'p':
		// A patch comes after its release, so it is written as a fifth number.
		padding := strings.Repeat(".0", 3-strings.Count(release, "."))
		return dotted(release + padding + "." + cmp.Or(match[3], "1")), true
	}
	return dotted(release + "." + stability[:1] + match[3]), true
}

// parseComposerConstraint is false for a named branch, and for what is no constraint.
func parseComposerConstraint(spelled string) (composerConstraint, bool) {
	// In "1.2.3 as 2.0.0" the first is installed, and the second only shown to other packages.
	spelled, _, _ = strings.Cut(spelled, " as ")
	spelled = composerOperatorPattern().ReplaceAllString(strings.ToLower(spelled), "$1")
	var constraint composerConstraint
	for alternative := range strings.SplitSeq(strings.ReplaceAll(spelled, "||", "|"), "|") {
		terms := strings.Fields(strings.ReplaceAll(alternative, ",", " "))
		if len(terms) == 0 {
			return nil, false
		}
		var all []comparison
		for len(terms) > 0 {
			comparisons, ok := composerTerm(terms[0])
			used := 1
			if len(terms) > 2 && terms[1] == "-" {
				comparisons, ok = composerSpan(terms[0], terms[2])
				used = 3
			}
			if !ok {
				return nil, false
			}
			all = append(all, comparisons...)
			terms = terms[used:]
		}
		constraint = append(constraint, all)
	}
	return constraint, true
}

func composerTerm(term string) ([]comparison, bool) {
	term, _, _ = strings.Cut(term, "@")
	term, _, _ = strings.Cut(term, "#")
	if strings.Trim(term, "v*x.") == "" {
		return nil, true
	}
	if match := composerWildcardPattern().FindStringSubmatch(term); match != nil {
		start := dotted(match[1] + earliest)
		return []comparison{{">=", start}, {"<", start.after(strings.Count(match[1], ".") + 1)}}, true
	}
	spelled := strings.TrimLeft(term, "<>=!~^")
	version, ok := composerVersion(spelled)
	if !ok {
		return nil, false
	}
	numbers, _ := dotted(spelled[strings.IndexAny(spelled, "0123456789"):]).split()
	switch operator := strings.TrimSuffix(term, spelled); operator {
	case "~":
		// The last number given may rise: ~1.2 reaches up to 2.0, unlike npm's.
		return []comparison{{">=", withPreReleases(version)}, {"<", version.after(min(3, max(1, len(numbers)-1)))}}, true
	case "^":
		fixed := 1
		for fixed < min(3, len(numbers)) && numbers[fixed-1] == "0" {
			fixed++
		}
		release, _ := version.split()
		return []comparison{{">=", withPreReleases(version)}, {"<", version.after(min(fixed, len(release)))}}, true
	case ">=", "<":
		return []comparison{{operator, withPreReleases(version)}}, true
	case ">", "<=":
		return []comparison{{operator, version}}, true
	case "!=", "<>":
		return []comparison{{"!=", version}}, true
	case "", "=", "==":
		return []comparison{{"=", version}}, true
	}
	return nil, false
}

// composerSpan reads "1.0 - 2.1", whose end takes in all of 2.1 because it is partial.
func composerSpan(from, to string) ([]comparison, bool) {
	low, lowOK := composerVersion(from)
	high, highOK := composerVersion(to)
	if !lowOK || !highOK {
		return nil, false
	}
	end := comparison{"<=", high}
	release, suffix := high.split()
	if len(release) < 3 && suffix == nil {
		end = comparison{"<", high.after(len(release))}
	}
	return []comparison{{">=", withPreReleases(low)}, end}, true
}

// withPreReleases moves a limit to before the pre-releases of its version.
func withPreReleases(version dotted) dotted {
	_, suffix := version.split()
	if suffix != nil {
		return version
	}
	return version + earliest
}

func (c composerConstraint) allows(version dotted) bool {
	return slices.ContainsFunc(c, version.satisfies)
}

// asRange is empty if any version is allowed.
func (c composerConstraint) asRange() string {
	var alternatives []string
	for _, all := range c {
		alternatives = append(alternatives, comparisonRange(all))
	}
	if slices.Contains(alternatives, "") {
		return ""
	}
	return strings.Join(alternatives, " || ")
}
