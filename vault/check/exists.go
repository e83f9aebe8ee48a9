package check

import (
	"kedge/vault"
	"kedge/vault/internal/source"
)

func init() {
	runners[vault.CheckExists] = exists
	runners[vault.CheckAbsent] = absent
}

func exists(files *source.Files, check vault.Check) result {
	names, err := files.Match(check.File)
	switch {
	case err != nil:
		return unsure(err)
	case len(names) == 0:
		return gone(check.File)
	}
	return holds("%s exists", names[0])
}

func absent(files *source.Files, check vault.Check) result {
	names, err := files.Match(check.File)
	switch {
	case err != nil:
		return unsure(err)
	case len(names) == 0:
		return holds("%s does not exist", check.File)
	}
	return broken("%s now exists", names[0])
}
