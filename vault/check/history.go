package check

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	// A file that was moved more often than this counts as gone.
	maxMoves = 5
	// Each commit that is looked at costs two runs of git, which a hook must wait for.
	maxElsewhere = 3
)

// recall is remember for a question to git, whose failure is an empty answer.
func recall[T any](memory map[string]remembered[T], key string, ask func() T) T {
	answer, _ := remember(memory, key, func(string) (T, error) { return ask(), nil })
	return answer
}

// follow runs a check where git says that its file has moved to.
func (j *Judge) follow(check vault.Check) result {
	r := j.files.run(check)
	if !r.gone && (check.Kind != vault.CheckLacks || r.verdict != vault.Holds) {
		return r
	}
	for _, place := range cmp.Or(j.present, j).trail(check.File)[1:] {
		check.File = place
		if r = j.files.run(check); j.files.stat(place) == nil {
			break
		}
	}
	return r
}

// Whereabouts is where a file is now: where it was, unless git shows it moved.
func (j *Judge) Whereabouts(file string) string {
	trail := j.trail(file)
	return trail[len(trail)-1]
}

// trail lists the places of a file, or of a glob's folder, from the given one on.
func (j *Judge) trail(file string) []string {
	return recall(j.trails, file, func() []string {
		now, below, places := file, "", []string{file}
		if strings.ContainsAny(file, "*?") {
			now, below = doublestar.SplitPattern(file)
		}
		for len(places) <= maxMoves && missing(j.files.stat(now)) {
			if now = j.checkout.MovedTo(j.ctx, now); now == "" {
				break
			}
			places = append(places, path.Join(now, below))
		}
		return places
	})
}

// Ignored reports whether git ignores a file and has never tracked it. It then
// belongs to one checkout and to no branch.
func (j *Judge) Ignored(file string) bool {
	return file != "" && recall(j.ignores, file, func() bool {
		return j.checkout.Ignores(j.ctx, file) && len(j.checkout.Touching(j.ctx, "", file)) == 0
	})
}

// workHasReached tells a premise that broke from one that was never true here,
// because the work that it describes is on a branch that has not been merged.
func (j *Judge) workHasReached(c *vault.Conclusion, check vault.Check) bool {
	// A shared conclusion arrives with its work.
	if j.present != nil || c.Commit == "" || c.Scope == vault.Shared {
		return true
	}
	return recall(j.reached, c.Commit+c.Branch+check.File+check.String(), func() bool {
		ownBranch := c.Branch == j.branch && (j.branch != "" || c.Commit == j.head)
		return ownBranch && !j.behind(c.Commit) && !j.heldElsewhere(c, check) || j.Ignored(check.File) || j.heldInHistory(c, check)
	})
}

func (j *Judge) mergeBase(commit string) string {
	// Most conclusions were written in this history, and one run of git answers for them all.
	if slices.Contains(j.recent(), commit) {
		return commit
	}
	return recall(j.bases, commit, func() string { return j.checkout.MergeBase(j.ctx, commit) })
}

// behind is true in a checkout that has yet to get a commit of its own branch.
func (j *Judge) behind(commit string) bool {
	return commit != j.head && (j.mergeBase(commit) == "" || j.mergeBase(commit) == j.head)
}

// heldElsewhere finds work that was begun on this branch and committed on another.
func (j *Judge) heldElsewhere(c *vault.Conclusion, check vault.Check) bool {
	commits := func(globs ...string) []string {
		return recall(j.elsewhere, strings.Join(globs, " "), func() []string { return j.checkout.Elsewhere(j.ctx, globs...) })
	}
	// Asking once for all files spares a repository with one branch a question for each.
	if len(commits()) == 0 {
		return false
	}
	touching, held := commits(globsOf(check)...), j.holdsAt(check)
	return len(touching) > 0 && !held(c.Commit) && slices.ContainsFunc(touching[:min(len(touching), maxElsewhere)], held)
}

// heldInHistory looks for the premise itself in this branch's history, since
// after a squash or a rebase the commit that it was written at is in none.
func (j *Judge) heldInHistory(c *vault.Conclusion, check vault.Check) bool {
	base, held := j.mergeBase(c.Commit), j.holdsAt(check)
	trunk, _ := j.checkout.Trunk()
	tip := j.checkout.Tip(c.Branch)
	unmerged := base != c.Commit && c.Branch != trunk && c.Branch != j.branch && tip != ""
	return base != "" && held(base) && (!unmerged || j.checkout.Squashed(j.ctx, base, tip)) ||
		slices.ContainsFunc(j.checkout.Touching(j.ctx, base, globsOf(check)...), held)
}

func (j *Judge) holdsAt(check vault.Check) func(commit string) bool {
	return func(commit string) bool { return j.commit(commit).run(check).verdict == vault.Holds }
}

// globsOf names the files that a check reads.
func globsOf(check vault.Check) (globs []string) {
	if check.Kind != vault.CheckDependency {
		return []string{check.File}
	}
	for _, manifest := range catalog.Manifests {
		globs = append(globs, "**/"+manifest)
	}
	return globs
}
