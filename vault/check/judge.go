package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
)

// A file that was moved more often than this counts as gone.
const maxMoves = 5

// Judge gives verdicts against one checkout at one moment. It remembers what it
// has read, so make a new one to see a change. It is for one goroutine.
type Judge struct {
	ctx      context.Context
	project  *vault.Project
	checkout git.Checkout
	get      func(id string) *vault.Conclusion
	began    time.Time

	files   *reader
	commits map[string]*reader
	branch  string
	head    string
	// historic is true for a judge of a past commit, to which moves and branches do not apply.
	historic bool

	moves   map[string]string
	bases   map[string]string
	reached map[string]bool
	fallen  map[string]bool
}

// NewJudge judges the project's working tree. get finds a conclusion by id, or
// returns nil. Once ctx ends, what has not been read is unchecked.
func NewJudge(ctx context.Context, p *vault.Project, get func(id string) *vault.Conclusion) *Judge {
	j := &Judge{
		ctx: ctx, project: p, checkout: p.Checkout, get: get, began: time.Now(), files: newReader(ctx, worktree{p.Checkout}),
		commits: map[string]*reader{}, moves: map[string]string{}, bases: map[string]string{}, reached: map[string]bool{}, fallen: map[string]bool{},
	}
	j.branch, j.head = p.Checkout.Head()
	return j
}

// Head is the branch and commit that are being judged.
func (j *Judge) Head() (branch, commit string) { return j.branch, j.head }

// At returns a judge of the project as it was in a commit.
func (j *Judge) At(commit string) *Judge {
	past := NewJudge(j.ctx, j.project, j.get)
	past.files, past.historic = j.commit(commit), true
	return past
}

func (j *Judge) commit(hash string) *reader {
	if j.commits[hash] == nil {
		j.commits[hash] = newReader(j.ctx, &snapshot{ctx: j.ctx, checkout: j.checkout, commit: hash})
	}
	return j.commits[hash]
}

// Apply fills in a conclusion's verdicts, and returns it.
func (j *Judge) Apply(c *vault.Conclusion) *vault.Conclusion {
	for _, premise := range c.AllPremises() {
		r := j.premise(c, premise.Check)
		premise.Verdict, premise.Found, premise.Due = r.verdict, r.found, r.due
	}
	isBroken := func(p vault.Premise) bool { return p.Verdict == vault.Broken }
	checked := slices.DeleteFunc(slices.Clone(c.Premises), func(p vault.Premise) bool { return p.Check == nil })
	switch {
	case slices.ContainsFunc(checked, isBroken):
		c.Verdict = vault.Broken
	case len(checked) > 0 && !slices.ContainsFunc(checked, func(p vault.Premise) bool { return p.Verdict != vault.Holds }):
		c.Verdict = vault.Holds
	default:
		c.Verdict = vault.Unchecked
	}
	for i := range c.Rejected {
		c.Rejected[i].Reopened = slices.ContainsFunc(c.Rejected[i].Premises, isBroken)
	}
	return c
}

// Get returns the conclusion with an id, judged, or nil.
func (j *Judge) Get(id string) *vault.Conclusion {
	if c := j.get(id); c != nil {
		return j.Apply(c)
	}
	return nil
}

func (j *Judge) premise(c *vault.Conclusion, check *vault.Check) result {
	switch {
	case check == nil:
		return result{verdict: vault.Unchecked}
	case check.Kind == vault.CheckConclusion:
		return j.conclusion(string(check.Value))
	case check.Kind == vault.CheckUntil || check.Kind == vault.CheckRecheck:
		return j.files.run(*check)
	case c.Scope == vault.InUser && c.Project != "" && c.Project != j.project.ID:
		return result{verdict: vault.Unchecked, found: "its check is about another project"}
	}
	r := j.follow(*check)
	if r.verdict == vault.Broken && !j.workHasReached(c, *check) {
		r = result{verdict: vault.Unchecked, found: fmt.Sprintf("the work on %s has not reached this checkout", cmp.Or(c.Branch, "another branch"))}
	}
	if r.verdict == vault.Broken && j.ctx.Err() != nil {
		// Git may have been cut off before it could excuse the failure.
		return unsure(errNoTime)
	}
	return r
}

// follow runs a check where git says that its file has moved to.
func (j *Judge) follow(check vault.Check) result {
	r := j.files.run(check)
	if !j.historic && (r.gone || check.Kind == vault.CheckLacks && r.verdict == vault.Holds) {
		check.File = j.Whereabouts(check.File)
		r = j.files.run(check)
	}
	return r
}

// Whereabouts is where a file is now: where it was, unless git shows it moved.
func (j *Judge) Whereabouts(file string) string {
	if _, known := j.moves[file]; !known {
		now := file
		for range maxMoves {
			if !missing(j.files.stat(now)) || strings.ContainsAny(now, "*?") {
				break
			}
			to := j.checkout.MovedTo(j.ctx, now)
			if to == "" {
				break
			}
			now = to
		}
		j.moves[file] = now
	}
	return j.moves[file]
}

// workHasReached tells a premise that broke from one that was never true here,
// because the work that it describes is on a branch that has not been merged.
func (j *Judge) workHasReached(c *vault.Conclusion, check vault.Check) bool {
	// A shared conclusion arrives with its work.
	if j.historic || c.Commit == "" || c.Scope == vault.Shared || c.Branch == j.branch && (j.branch != "" || c.Commit == j.head) {
		return true
	}
	key := c.Commit + c.Branch + check.File + check.String()
	if _, known := j.reached[key]; !known {
		j.reached[key] = j.heldInHistory(c, check)
	}
	return j.reached[key]
}

// heldInHistory looks for the premise itself in this branch's history, since
// after a squash or a rebase the commit that it was written at is in none.
func (j *Judge) heldInHistory(c *vault.Conclusion, check vault.Check) bool {
	base, known := j.bases[c.Commit]
	if !known {
		base = j.checkout.MergeBase(j.ctx, c.Commit)
		j.bases[c.Commit] = base
	}
	heldAt := func(commit string) bool { return j.commit(commit).run(check).verdict == vault.Holds }
	trunk, _ := j.checkout.Trunk()
	unmerged := base != c.Commit && c.Branch != trunk && j.checkout.Tip(c.Branch) != ""
	if base != "" && !unmerged && heldAt(base) {
		return true
	}
	globs := []string{check.File}
	if check.Kind == vault.CheckDependency {
		globs = nil
		for _, manifest := range catalog.Manifests {
			globs = append(globs, "**/"+manifest)
		}
	}
	return slices.ContainsFunc(j.checkout.Touching(j.ctx, base, globs...), heldAt)
}

func (j *Judge) conclusion(id string) result {
	target := j.get(id)
	switch {
	case target == nil:
		return result{verdict: vault.Unchecked, found: fmt.Sprintf("conclusion [%s] is not in this vault", ident.Short(id))}
	case !target.Status.Live():
		return broken("[%s] was %s: %s", ident.Short(id), target.Status, target.Claim)
	case j.hasFallen(id):
		return broken("[%s] no longer holds: %s", ident.Short(id), target.Claim)
	}
	return holds("[%s] stands", ident.Short(id))
}

// hasFallen reports whether a conclusion, or any that it rests on, is retired or
// has a broken premise. As a question of reachability it has one answer, in any
// order of asking, even in a circle made by hand.
func (j *Judge) hasFallen(id string) bool {
	cameFrom := map[string]string{id: ""}
	for next := []string{id}; len(next) > 0; next = next[1:] {
		fallen, known := j.fallen[next[0]]
		var grounds []string
		if !known {
			fallen, grounds = j.standing(next[0])
		}
		if fallen {
			for step := next[0]; step != ""; step = cameFrom[step] {
				j.fallen[step] = true
			}
			return true
		}
		for _, ground := range grounds {
			if _, seen := cameFrom[ground]; !seen {
				cameFrom[ground], next = next[0], append(next, ground)
			}
		}
	}
	for visited := range cameFrom {
		j.fallen[visited] = false
	}
	return false
}

// standing judges a conclusion by its own checks, and lists what it rests on.
func (j *Judge) standing(id string) (fallen bool, grounds []string) {
	c := j.get(id)
	if c == nil {
		return false, nil
	}
	fallen = !c.Status.Live()
	for _, premise := range c.Premises {
		if check := premise.Check; check != nil && check.Kind == vault.CheckConclusion {
			grounds = append(grounds, string(check.Value))
		} else {
			fallen = fallen || j.premise(c, check).verdict == vault.Broken
		}
	}
	return fallen, grounds
}
