package check

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"kedge/internal/redact"
	"kedge/vault"
	"kedge/vault/internal/source"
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
		r = run(j.files, check)
	}
	if r.verdict == vault.Holds || r.plausible || check.Kind == vault.CheckRecheck {
		return false, nil
	}
	if commit != "" && check.Kind != vault.CheckConclusion && j.holdsAt(check)(commit) {
		return true, nil
	}
	if r.verdict == vault.Unchecked {
		return false, fmt.Errorf("kedge cannot check that %s: %s", check.String(), r.found)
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
	if err := j.files.Stat(file); errors.Is(err, source.ErrOutside) {
		return err
	}
	return nil
}
