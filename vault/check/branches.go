package check

import (
	"fmt"
	"slices"

	"kedge/internal/checkkind"
	"kedge/vault"
)

// Each commit that is looked at costs runs of git, which a hook must wait for.
const maxElsewhere = 3

// follow runs a check where git says that its file has moved to.
func (j *Judge) follow(check vault.Check) result {
	r := j.test(check)
	if !r.gone {
		return r
	}
	trail := j.history.Trail(check.File)
	if len(trail) == 1 && !j.past {
		if err := j.history.Untraceable(check.File); err != nil {
			return unsure(fmt.Errorf("%s is missing, and may have moved: %w", check.File, err))
		}
	}
	for _, place := range trail[1:] {
		check.File = place
		r = j.test(check)
		if j.files.Stat(place) == nil {
			break
		}
	}
	return r
}

// Whereabouts is where a file is now: where it was, unless git shows it moved.
func (j *Judge) Whereabouts(file string) string {
	trail := j.history.Trail(file)
	return trail[len(trail)-1]
}

// Ignored reports whether git ignores a file and has never tracked it. It then
// belongs to one checkout and to no branch.
func (j *Judge) Ignored(file string) bool { return j.history.Ignored(file) }

// writtenElsewhere is true for a conclusion whose work only git can show to be here.
func (j *Judge) writtenElsewhere(c *vault.Conclusion) bool {
	return !j.past && c.Commit != "" && c.Scope != vault.Shared && (c.Commit != j.history.Head || !j.history.IsOn(c.Branch))
}

// workHasReached tells a premise that broke from one that was never true here,
// because the work that it describes is on a branch that has not been merged.
func (j *Judge) workHasReached(c *vault.Conclusion, check vault.Check) bool {
	// A shared conclusion arrives with its work.
	if j.past || c.Commit == "" || c.Scope == vault.Shared {
		return true
	}
	h := j.history
	ownBranch := h.IsOn(c.Branch) && (h.Branch != "" || c.Commit == h.Head)
	if ownBranch && !h.Behind(c.Commit) && !j.heldElsewhere(c, check) {
		return true
	}
	return h.Ignored(check.File) || j.arrivals.ask(c, check, func() bool { return j.heldInHistory(c, check) })
}

// heldElsewhere finds work that was begun on this branch and committed on another.
func (j *Judge) heldElsewhere(c *vault.Conclusion, check vault.Check) bool {
	commits := j.history.Elsewhere(globsOf(check)...)
	held := j.holdsAt(check)
	return len(commits) > 0 && !held(c.Commit) && slices.ContainsFunc(commits[:min(len(commits), maxElsewhere)], held)
}

// heldInHistory looks for the premise itself in this branch's history, since
// after a squash or a rebase the commit that it was written at is in none.
func (j *Judge) heldInHistory(c *vault.Conclusion, check vault.Check) bool {
	base := j.history.MergeBase(c.Commit)
	held := j.holdsAt(check)
	if base != "" && held(base) && j.history.Merged(c.Branch, c.Commit) {
		return true
	}
	return slices.ContainsFunc(j.history.Touching(base, globsOf(check)...), held)
}

func (j *Judge) holdsAt(check vault.Check) func(commit string) bool {
	return func(commit string) bool { return run(j.history.At(commit), check).verdict == vault.Holds }
}

// globsOf names the files that a check reads.
func globsOf(check vault.Check) (globs []string) {
	kind, _ := checkkind.Named(check.Kind)
	if kind.Sources == nil {
		return []string{check.File}
	}
	for _, glob := range kind.Sources {
		globs = append(globs, "**/"+glob)
	}
	return globs
}
