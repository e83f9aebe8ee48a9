package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kedge/vault"
	"kedge/vault/internal/deps"
	"kedge/vault/internal/source"
)

func init() { runners[vault.CheckDependency] = dependency }

func dependency(files *source.Files, check vault.Check) result {
	wanted, err := deps.NewRange(string(check.Value))
	if err != nil {
		return unsure(err)
	}
	found, doubts := deps.Lookup(files, check.File, check.Key)
	successor := successorOf(files, check, found)
	switch {
	case len(doubts) > 0 && (len(found) == 0 || successor != nil):
		return unsure(doubts[0].Err)
	case successor != nil && len(found) > 0:
		return broken("%s has %s only indirectly now; it uses %s", successor.Manifest, check.Key, successor.Name)
	case successor != nil:
		return broken("%s no longer has %s; it has %s", successor.Manifest, check.Key, successor.Name)
	case len(found) == 0:
		outcome := broken("the project no longer depends on %s", check.Key)
		outcome.gone = check.File != ""
		return outcome
	case strings.Trim(string(check.Value), " *") == "":
		at := slices.IndexFunc(found, deps.Dependency.Certain)
		if at < 0 {
			return undecided("%v", found[0].Err)
		}
		return holds("%s", describeDependency(found[at]))
	}
	// The same name in another language is another package, so one language is enough.
	languages := map[string][]deps.Dependency{}
	for _, d := range found {
		languages[d.Language()] = append(languages[d.Language()], d)
	}
	var outcome result
	for _, language := range slices.Sorted(maps.Keys(languages)) {
		r := agreedVersion(check, wanted, languages[language])
		at := slices.IndexFunc(doubts, func(d deps.Dependency) bool { return cmp.Or(d.Language(), language) == language })
		switch {
		case r.verdict == vault.Holds && at < 0:
			return r
		case r.verdict == vault.Holds:
			r = undecided("%s, but %v; give `file` to mean one manifest", r.found, doubts[at].Err)
		case r.verdict == vault.Broken && len(doubts) > 0:
			r = unsure(doubts[0].Err)
		}
		if outcome.verdict == "" || outcome.verdict == vault.Broken || r.plausible {
			outcome = r
		}
	}
	return outcome
}

// agreedVersion is the verdict that all of one language's declarations give.
func agreedVersion(check vault.Check, wanted *deps.Range, found []deps.Dependency) result {
	outcome := oneVersion(check, wanted, found[0])
	plausible := false
	var other *deps.Dependency
	for i, d := range found {
		r := oneVersion(check, wanted, d)
		plausible = plausible || r.plausible || r.verdict == vault.Holds
		if other == nil && r.verdict != outcome.verdict {
			other = &found[i]
		}
	}
	switch {
	case other == nil:
	case other.Manifest == found[0].Manifest:
		outcome = undecided("%s and %s; nothing says which is in use", describeDependency(found[0]), describeDependency(*other))
	default:
		outcome = undecided("give `file` to mean one manifest: %s, but %s", describeUse(found[0]), describeUse(*other))
	}
	outcome.plausible = plausible && outcome.verdict == vault.Unchecked
	return outcome
}

func oneVersion(check vault.Check, wanted *deps.Range, d deps.Dependency) result {
	if d.Err != nil {
		return unsure(d.Err)
	}
	if d.Version == "" && d.Range == "" {
		return undecided("%s gives no version of %s", d.File, d.Name)
	}
	switch wanted.Fit(d) {
	case deps.Inside:
		return holds("%s", describeDependency(d))
	case deps.Outside:
		return broken("%s now has %s %s, outside %s", d.File, d.Name, spelledVersion(d), check.Value)
	}
	if d.Version == "" {
		return undecided("%s, which is not all within %s, and no lock file settles it", describeDependency(d), check.Value)
	}
	return undecided("%s, which may or may not count as %s", describeDependency(d), check.Value)
}

func spelledVersion(d deps.Dependency) string {
	return cmp.Or(strings.TrimPrefix(d.Version, "v"), d.Range)
}

func describeDependency(d deps.Dependency) string {
	return strings.TrimSpace(fmt.Sprintf("%s has %s %s", d.File, d.Name, spelledVersion(d)))
}

// describeUse names the manifest, since several may share a lock file.
func describeUse(d deps.Dependency) string {
	return fmt.Sprintf("%s uses %s %s", d.Manifest, d.Name, cmp.Or(spelledVersion(d), "at an unknown version"))
}

// successorOf finds the major version of a Go module that took the place of one
// that is gone, or that is left only because another module needs it.
func successorOf(files *source.Files, check vault.Check, found []deps.Dependency) *deps.Dependency {
	if slices.ContainsFunc(found, func(d deps.Dependency) bool { return !d.Indirect }) {
		return nil
	}
	others, _ := deps.Find(files, check.File, func(name string, _ func(a, b string) bool) bool {
		return deps.WithoutMajor(name) == deps.WithoutMajor(check.Key)
	})
	at := slices.IndexFunc(others, func(d deps.Dependency) bool { return !d.Indirect && d.Language() == "Go" })
	if at < 0 {
		return nil
	}
	return &others[at]
}

// Dependency is a package that the project declares.
type Dependency struct {
	Name string
	// Version is the locked one, else the lowest that the manifest allows; it
	// is empty when neither says.
	Version string
	// File is where the version was read.
	File string

	// inUse is the range that every use in the project is inside, or "*".
	inUse string
}

// Range is the locked version and the later ones that are compatible with it, or
// without a lock, what the manifest allows. It takes in every package of a
// monorepo, so that a check with this range holds.
func (d Dependency) Range() string {
	switch {
	case d.inUse == "*":
		return ""
	case d.inUse == "" && d.Version != "":
		return "^" + d.Version
	}
	return d.inUse
}

// Dependencies lists the packages that the project declares.
func (j *Judge) Dependencies() (all []Dependency) {
	found, _ := deps.Find(j.files, "", func(string, func(a, b string) bool) bool { return true })
	var order []string
	uses := map[string][]deps.Dependency{}
	for _, d := range found {
		key := d.Language() + " " + strings.ReplaceAll(strings.ToLower(d.Name), "_", "-")
		if uses[key] == nil {
			order = append(order, key)
		}
		uses[key] = append(uses[key], d)
	}
	for _, key := range order {
		deciding := deps.Deciding(uses[key])
		inUse := rangeInUse(deciding)
		for _, d := range deciding {
			all = append(all, Dependency{Name: d.Name, Version: d.Lowest(), File: d.File, inUse: inUse})
		}
	}
	return all
}

func rangeInUse(uses []deps.Dependency) string {
	var ranges []string
	for _, d := range uses {
		ranges = append(ranges, d.Compatible())
	}
	joined := strings.Join(vault.Distinct(ranges), " || ")
	wanted, err := deps.NewRange(joined)
	if err != nil || slices.Contains(ranges, "") {
		return "*"
	}
	if slices.ContainsFunc(uses, func(d deps.Dependency) bool { return wanted.Fit(d) != deps.Inside }) {
		return "*"
	}
	return joined
}

// ShortName is what people call a package: "pgx" for github.com/jackc/pgx/v4, and
// "guava" for com.google.guava:guava.
func ShortName(name string) string { return deps.ShortName(name) }
