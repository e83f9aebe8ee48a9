package check

import (
	"time"

	"kedge/internal/graph"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	// firstSlice is the time that a group of checks gets before the next has its turn.
	firstSlice = 20 * time.Millisecond
	// slowShare is the part of a hook's time that slow checks may use up.
	slowShare = 0.6
)

// Findings returns the live conclusions that are broken or outdated, or have a
// reopened option, judged, at most limit of them. It reads only the files that changed
// since it last looked, which is what lets a hook cover a large vault.
//
// Under a deadline the groups of checks take turns, in slices of time that
// double, so that a slow one hides no cheap one. Without one it runs them all,
// and leaves their outcomes for hooks.
func (j *Judge) Findings(cat *catalog.Catalog, limit int) []*vault.Conclusion {
	surveys := j.loadSurveys()
	suspects, waiting := surveys.unchanged(cat.Groups())
	suspects = append(suspects, j.verifiedSuspects()...)
	j.measureExtents(cat)
	for slice := firstSlice; len(waiting) > 0; slice *= 2 {
		var failing []string
		failing, waiting = j.takeTurns(cat, surveys, waiting, slice)
		suspects = append(suspects, failing...)
		if slice == firstSlice && len(waiting) > 0 {
			j.rehearse(cat, suspects, limit)
		}
		if j.ctx.Err() != nil || time.Now().After(j.slowEnd) {
			break
		}
	}
	for _, group := range waiting {
		j.gaveUp[group.Name] = true
		for _, watched := range cat.Checks(group.Name) {
			for _, id := range watched.IDs {
				j.unfinished[id] = true
			}
		}
	}
	found := j.Spread(cat, suspects, limit)
	surveys.save()
	j.arrivals.save()
	j.searches.save(j)
	return found
}

// takeTurns surveys each group for at most a slice of time. It returns the
// conclusions with a failing check, and the groups that need longer.
func (j *Judge) takeTurns(cat *catalog.Catalog, surveys *surveys, groups []catalog.Group, slice time.Duration) (failing []string, waiting []catalog.Group) {
	for _, group := range groups {
		var stop time.Time
		if j.hurried() {
			stop = time.Now().Add(min(slice, time.Until(j.slowEnd)))
		}
		j.files.Until(stop, func() {
			if s := surveys.take(cat, group); s != nil {
				failing = append(failing, s.Failing...)
			} else {
				waiting = append(waiting, group)
			}
		})
	}
	return failing, waiting
}

// rehearse judges the cheap suspects before slow checks use up the time. Git's
// answers are remembered, so judging them again costs nothing.
func (j *Judge) rehearse(cat *catalog.Catalog, suspects []string, limit int) {
	slowEnd := j.slowEnd
	j.slowEnd = time.Now()
	j.Spread(cat, suspects, limit)
	j.slowEnd = slowEnd
	clear(j.gaveUp)
	clear(j.fallen)
	clear(j.unfinished)
}

// Spread judges the conclusions with the given ids and whatever rests on a
// broken one, and returns those that are broken or outdated, or have a reopened option.
func (j *Judge) Spread(cat *catalog.Catalog, ids []string, limit int) (found []*vault.Conclusion) {
	failing := map[string]bool{}
	dependents := func(id string) (ids []string) {
		if !failing[id] {
			return nil
		}
		for _, edge := range cat.Into(id) {
			if edge.Rel == catalog.RestsOn {
				ids = append(ids, edge.From)
			}
		}
		return ids
	}
	for step := range graph.Walk(dependents, ids...) {
		if len(found) >= limit {
			break
		}
		if j.ctx.Err() != nil {
			j.unfinished[step.Node] = true
			continue
		}
		c := j.Get(step.Node)
		if c != nil && c.Status.Live() && (c.Verdict == vault.Broken || c.Reopened() || len(c.Outdated) > 0) {
			failing[step.Node] = true
			found = append(found, c)
		}
	}
	return found
}

// Unfinished counts the conclusions with a check that there was no time to run.
func (j *Judge) Unfinished() int { return len(j.unfinished) }

// hurried is true in a hook.
func (j *Judge) hurried() bool { return !j.slowEnd.IsZero() }

// slowStop is when a check that starts now must give way. Even once slow checks
// have used up their share, there is time for a cheap one.
func (j *Judge) slowStop() time.Time {
	if soonest := time.Now().Add(firstSlice); soonest.After(j.slowEnd) {
		return soonest
	}
	return j.slowEnd
}

// test runs a check against the judged files. In a hook, a slow one is answered
// by its survey if that is up to date, and otherwise may run out of time.
func (j *Judge) test(check vault.Check) (r result) {
	if !j.hurried() || j.past {
		return run(j.files, check)
	}
	group := catalog.GroupOf(&check)
	if j.gaveUp[group] {
		return outOfTime()
	}
	j.files.Until(j.slowStop(), func() {
		var known bool
		r, known = j.costlySurvey(group).result(check)
		if !known {
			r = run(j.files, check)
		}
	})
	j.gaveUp[group] = r.late
	return r
}
