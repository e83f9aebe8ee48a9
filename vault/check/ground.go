package check

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"kedge/internal/redact"
	"kedge/vault"
)

// Ground says why a new check cannot be accepted. It must hold in the working
// tree, or else at commit, in which case atCommit is true.
func (j *Judge) Ground(check vault.Check, commit string) (atCommit bool, err error) {
	if err := j.Inside(check.File); err != nil {
		return false, err
	}
	if strings.Contains(string(check.Value), redact.Masked) {
		return false, errors.New("a check's value holds a secret, and kedge never stores one")
	}
	r := j.premise(&vault.Conclusion{}, &check)
	if check.File != "" {
		r = j.files.run(check)
	}
	if r.verdict == vault.Holds || check.Kind == vault.CheckRecheck {
		return false, nil
	}
	if commit != "" && check.Kind != vault.CheckConclusion && j.commit(commit).run(check).verdict == vault.Holds {
		return true, nil
	}
	plain := strings.NewReplacer("now has", "has", "no longer has", "does not have", "no longer depends", "does not depend",
		"is gone", "does not exist", "now exists", "exists", "(was ", "(not ", "; it was ", ", to be ")
	return false, fmt.Errorf("the check that %s does not hold: %s", check.String(), plain.Replace(r.found))
}

// Inside refuses a path that leaves the project through a link.
func (j *Judge) Inside(file string) error {
	for vault.IsGlob(file) {
		file = path.Dir(file)
	}
	if file == "" {
		return nil
	}
	if err := j.files.stat(file); errors.Is(err, errOutside) {
		return err
	}
	return nil
}

// Dependencies lists the packages that the project declares.
func (j *Judge) Dependencies() []Dependency {
	found, _ := j.files.dependencies("", func(*ecosystem, string) bool { return true })
	return found
}

// Settings returns a check for each value in a JSON, YAML, TOML or .env file.
func (j *Judge) Settings(file string) (checks []vault.Check) {
	documents, _ := j.files.parsed(file)
	for _, document := range documents {
		flatten(document, "", func(key, value string) {
			checks = append(checks, vault.Check{Kind: vault.CheckKey, File: file, Key: key, Value: vault.Loose(value)})
		})
	}
	return checks
}

// IsSettings reports whether key checks can read a file.
func IsSettings(file string) bool { return parserFor(file) != nil && ecosystemOf(file) == nil }

// Text returns a file of the project, or "" if it cannot be read.
func (j *Judge) Text(file string) string {
	content, _ := j.files.text(file)
	return content
}
