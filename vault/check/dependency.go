package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/deps"
	"kedge/vault/internal/source"
)

func init() { runners[vault.CheckDependency] = dependency }

func dependency(files *source.Files, check vault.Check) result {
	within, err := deps.ParseRange(string(check.Value))
	if err != nil {
		return unsure(err)
	}
	found, unreadable := deps.Find(files, check.File, deps.Named(check.Key))
	if successor := successorOf(files, check, found); successor != nil && len(unreadable) == 0 {
		if len(found) > 0 {
			return broken("%s has %s only indirectly now; it uses %s", successor.File, check.Key, successor.Name)
		}
		return broken("%s no longer has %s; it has %s", successor.File, check.Key, successor.Name)
	}
	for _, d := range unreadable {
		// A template that never parses must not hide what another manifest says.
		content, failed := files.Text(d.Manifest)
		if len(found) == 0 || failed != nil || strings.Contains(text.Letters(content), text.Letters(check.Key)) {
			err = d.Err
		}
	}
	outcome := broken("the project no longer depends on %s", check.Key)
	outcome.gone = check.File != ""
	for _, d := range found {
		version, unknown := semver.NewVersion(d.Version)
		switch {
		case slices.ContainsFunc(found, d.YieldsTo):
		case check.Value == "" || d.Err == nil && unknown == nil && within.Check(version):
			return holds("%s has %s %s", d.File, d.Name, d.Version)
		case d.Err == nil && unknown != nil && tokenize(d.Asked) == tokenize(string(check.Value)):
			return holds("%s has %s %s", d.File, d.Name, check.Value)
		case d.Err != nil || unknown != nil:
			err = cmp.Or(d.Err, fmt.Errorf("%s gives no version of %s", d.File, d.Name))
		default:
			outcome = broken("%s now has %s %s, outside %s", d.File, d.Name, d.Version, check.Value)
		}
	}
	if err != nil {
		return unsure(err)
	}
	return outcome
}

// successorOf finds the major version of a Go module that took the place of one
// that is gone, or that is left only because another module needs it.
func successorOf(files *source.Files, check vault.Check, found []deps.Dependency) *deps.Dependency {
	direct := func(d deps.Dependency) bool { return !d.Indirect }
	if slices.ContainsFunc(found, direct) {
		return nil
	}
	others, _ := deps.Find(files, check.File, func(name string, _ func(a, b string) bool) bool {
		return deps.WithoutMajor(name) == deps.WithoutMajor(check.Key)
	})
	if at := slices.IndexFunc(others, direct); at >= 0 {
		return &others[at]
	}
	return nil
}

// Dependency is a package that the project declares.
type Dependency struct {
	Name string
	// Version is the locked one, else the lowest that the manifest allows; it
	// is empty when neither says.
	Version string
	// File is where the version was read.
	File string
}

// Range is the locked version and the later ones that are compatible with it.
func (d Dependency) Range() string {
	if d.Version == "" {
		return ""
	}
	return "^" + d.Version
}

// Dependencies lists the packages that the project declares.
func (j *Judge) Dependencies() (all []Dependency) {
	found, _ := deps.Find(j.files, "", func(string, func(a, b string) bool) bool { return true })
	for _, d := range found {
		all = append(all, Dependency{Name: d.Name, Version: d.Version, File: d.File})
	}
	return all
}

// ShortName is what people call a package: "pgx" for github.com/jackc/pgx/v4.
func ShortName(name string) string {
	if strings.HasPrefix(name, "@") {
		return name
	}
	return path.Base(deps.WithoutMajor(name))
}
