package check

import (
	"slices"
	"time"

	"kedge/internal/checkkind"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/internal/cite"
	"kedge/vault/internal/source"
)

// A hook searches the tree only this long, and otherwise leaves it to the watcher.
const hookSearchTime = 150 * time.Millisecond

func init() {
	// A citation passes only in its own file. Whether it moved is found out afterwards.
	runners[checkkind.Cited] = func(files *source.Files, check vault.Check) result {
		state := cite.InPlace(files, vault.Citation{Kind: check.In, Name: check.Key, Value: check.Value, File: check.File})
		switch state.Standing {
		case cite.Stands:
			return holds("")
		case cite.Unknown:
			return verdict(vault.Unchecked, "%s", []any{state.Found})
		}
		return broken("")
	}
}

// judgeCitations fills in what is outdated, and where each citation is now.
func (j *Judge) judgeCitations(c *vault.Conclusion) {
	c.Outdated = nil
	if !c.Status.Live() || j.fromAnotherProject(c) {
		return
	}
	j.citeLater(c)
	for i, citation := range c.Citations {
		switch state := j.stateOf(c, citation); state.Standing {
		case cite.Moved:
			// Others may hold the same list, and it says where they were when written.
			c.Citations = slices.Clone(c.Citations)
			c.Citations[i].File = state.File
		case cite.Changed, cite.Gone:
			c.Outdated = append(c.Outdated, state.Outdated)
		}
	}
}

// stateOf says what has become of a citation. As with a premise, it is not
// outdated where the work that it was written for has not arrived.
func (j *Judge) stateOf(c *vault.Conclusion, citation vault.Citation) cite.State {
	state, late := j.whereabouts(citation)
	failing := state.Standing == cite.Changed || state.Standing == cite.Gone
	switch {
	case !failing:
	case j.writtenElsewhere(c) && j.history.Unusable() != nil:
		j.remark(j.history.Unusable().Error())
		state = cite.State{}
	case !j.workHasReached(c, citation.Check()):
		state = cite.State{}
	}
	if late || failing && j.ctx.Err() != nil {
		j.unfinished[c.ID] = true
		return cite.State{}
	}
	return state
}

// whereabouts looks for a citation in its file, and then everywhere.
func (j *Judge) whereabouts(citation vault.Citation) (state cite.State, late bool) {
	if state, known := j.searches.cached(j, citation); known {
		return state, false
	}
	r := j.test(citation.Check())
	if r.verdict == vault.Holds {
		return cite.State{Standing: cite.Stands}, false
	}
	if r.verdict == vault.Unchecked {
		j.remark(r.found)
		return cite.State{}, r.late
	}
	var err error
	j.files.Until(j.searches.stop(j), func() {
		state, err = source.Memo(j.files, "whereabouts", fieldsOf(citation.Check()), func() (cite.State, error) { return j.search(citation), nil })
	})
	if err != nil || j.ctx.Err() != nil {
		return cite.State{}, true
	}
	if state.Standing == cite.Unknown {
		j.remark(state.Found)
	}
	state.Found = shown(state.Found)
	j.searches.keep(j, citation, state)
	return state, false
}

func (j *Judge) search(citation vault.Citation) cite.State {
	state := cite.InPlace(j.files, citation)
	if state.Standing != cite.Missing {
		return state
	}
	if citation.Kind != cite.Path {
		return j.tree("").Search(citation)
	}
	// A file that git now ignores may be one that a build makes.
	if j.history.Ignores(citation.File) || j.tree("").StillNames(citation.File) {
		return cite.State{}
	}
	trail := j.history.Trail(citation.File)
	if last := trail[len(trail)-1]; j.files.Stat(last) == nil {
		return cite.State{Standing: cite.Moved, Outdated: vault.Outdated{Name: citation.Name, File: last}}
	}
	return j.tree("").Search(citation)
}

// searches keeps what searching the tree has found, for hooks to read.
type searches struct {
	last, next map[string]searched
	deadline   time.Time
}

// searched is good at one commit, while the files that it speaks of keep their stamps.
type searched struct {
	State  cite.State
	Head   string
	Stamps map[string]string
}

func (s *searches) cached(j *Judge, citation vault.Citation) (cite.State, bool) {
	if !j.hurried() || j.past {
		return cite.State{}, false
	}
	if s.last == nil {
		s.last = map[string]searched{}
		disk.ReadJSON(j.cachePath("searches", ""), &s.last)
	}
	last, known := s.last[ident.Of(fieldsOf(citation.Check()))]
	// What has moved and is still there needs no search at a later commit.
	current := last.Head == j.history.Head || last.State.Standing == cite.Moved
	return last.State, known && current && j.sameStamps(last.Stamps)
}

func (s *searches) keep(j *Judge, citation vault.Citation, state cite.State) {
	stamps, _, lasting := j.stamp(vault.Distinct([]string{citation.File, state.File}))
	if lasting && !j.past {
		s.next[ident.Of(fieldsOf(citation.Check()))] = searched{state, j.history.Head, stamps}
	}
}

// save is not for hooks, which may have caught a name on its way between two files.
func (s *searches) save(j *Judge) {
	path := j.cachePath("searches", "")
	if !j.hurried() && (len(s.next) > 0 || disk.Exists(path)) {
		j.writeCache(path, s.next)
	}
}

// stop is when a search must give way. All of a hook's searches share one allowance.
func (s *searches) stop(j *Judge) time.Time {
	if j.hurried() && s.deadline.IsZero() {
		s.deadline = time.Now().Add(hookSearchTime)
	}
	return s.deadline
}
