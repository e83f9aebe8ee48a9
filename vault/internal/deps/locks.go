package deps

import (
	"fmt"
	"slices"

	"kedge/vault/internal/source"
)

// lockReading asks one lock file about a dependency. It returns nothing if the
// lock has no version that satisfies the manifest, and so is stale.
type lockReading func(d Dependency) []Dependency

// fromLocks asks the lock files that may be in use. If several answer, one that
// has all of the manifest's packages is preferred to one that was left behind.
func fromLocks(d Dependency, locks []lockReading, declared []Dependency) (found []Dependency) {
	var answering []lockReading
	for _, lock := range locks {
		answer := lock(d)
		if len(answer) > 0 {
			answering = append(answering, lock)
			found = append(found, answer...)
		}
	}
	// A lock that cannot be read may be the one in use.
	unreadable := slices.ContainsFunc(found, func(locked Dependency) bool { return locked.Err != nil })
	if unreadable || !slices.ContainsFunc(found, func(locked Dependency) bool { return locked.Version != found[0].Version }) {
		return found
	}
	// Local and git packages are in no answer, so only what some lock has counts.
	lacks := func(lock lockReading) bool {
		return slices.ContainsFunc(declared, func(other Dependency) bool {
			has := func(lock lockReading) bool { return len(lock(other)) > 0 }
			return !other.Indirect && !has(lock) && slices.ContainsFunc(answering, has)
		})
	}
	var current []Dependency
	for _, lock := range answering {
		if !lacks(lock) {
			current = append(current, lock(d)...)
		}
	}
	if len(current) == 0 {
		return found
	}
	return current
}

func (d Dependency) lockedAt(version, lock string) Dependency {
	d.Version = version
	d.Range = ""
	d.File = lock
	return d
}

func (d Dependency) unknown(err error) Dependency {
	d.Version = ""
	d.Range = ""
	d.Err = err
	return d
}

// takenFrom marks a package that comes from a place where version numbers are
// missing, or are another package's.
func (d Dependency) takenFrom(place string) Dependency {
	return d.unknown(fmt.Errorf("%s takes %s from %s, so its version cannot be told", d.File, d.Name, place))
}

// mayExist is also true for a file that is only not checked out.
func mayExist(files *source.Files, name string) bool { return !source.Missing(files.Stat(name)) }
