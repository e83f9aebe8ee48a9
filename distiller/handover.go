package distiller

import (
	"cmp"
	"slices"

	"kedge/distiller/offline"
	"kedge/internal/disk"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

const (
	// nearbySessions is how many sessions of a branch, on each side of one, are compared with it.
	nearbySessions = 5
	// nearbyBranches is how many other branches have their last session compared with it.
	nearbyBranches = 30
)

func (j *job) tasks(w *boundary.Writer) error {
	latest := map[string]vault.WorkItem{}
	for _, a := range j.fresh {
		for _, e := range a.Entries {
			if e.Role == vault.RoleTask && !a.Abandoned && a.Agent == "" {
				latest[e.Text] = vault.WorkItem{Title: e.Text, Status: e.Outcome, Source: vault.WorkFromTask, Session: j.session, Created: a.Time}
			}
		}
	}
	// A task from an earlier pass is stored already, and needs only its status.
	for _, title := range offline.UntickedTasks(j.all) {
		if item, fresh := latest[title]; fresh {
			item.Status = catalog.WorkDone
			latest[title] = item
		} else {
			w.FinishTask(j.session, title)
		}
	}
	for _, item := range latest {
		if _, err := w.AddWork(item); err != nil {
			return err
		}
	}
	return nil
}

// handover writes one by rules, unless the agent has just written its own.
func (j *job) handover(w *boundary.Writer) error {
	h := offline.Handover(j.all)
	if h.ID == "" {
		return nil
	}
	if old := j.project.HandoverOf(j.session); old != nil && old.Origin != vault.ByRules && !old.Time.Before(h.Time.Time) {
		// What the person said and what the tools showed are not the agent's to leave out.
		old.Said = h.Said
		old.Failing = h.Failing
		h = *old
	} else {
		j.carryOver(&h)
	}
	return j.writeHandover(w, h)
}

// carryOver adds the rest of the previous handover's steps to that of a session that
// did some of them and named none of its own, since the newer one takes its place.
func (j *job) carryOver(h *vault.Handover) {
	if h.Next != "" || h.Empty() && len(h.Files) == 0 {
		return
	}
	before, _ := j.project.HandoversAround(h, nearbySessions)
	before = slices.DeleteFunc(before, func(other *vault.Handover) bool {
		return other.ID == h.ID || other.Empty() && len(other.Files) == 0
	})
	if len(before) == 0 {
		return
	}
	previous := before[len(before)-1]
	progress := offline.ProgressAfter(j.all, previous.Time)
	if h.Time.Sub(previous.Time.Time) > vault.TaskLifetime || !slices.ContainsFunc(previous.Steps(), progress.Did) {
		return
	}
	rest := func(steps vault.Phrase) vault.Phrase {
		return vault.PhraseOf(slices.DeleteFunc(steps.Steps(), func(step string) bool {
			// A task stays a work item of its own session.
			isTask := disk.Exists(j.project.Path(vault.WorkDir, vault.TaskID(previous.ID, step)+".md"))
			return isTask || j.catalog.StepClosed(previous, step) || progress.Did(step)
		}))
	}
	h.Said = cmp.Or(h.Said, rest(previous.Said))
	h.Next = rest(previous.Next)
}

// writeHandover also closes the steps that one session left and another did.
func (j *job) writeHandover(w *boundary.Writer, h vault.Handover) error {
	if err := w.Handover(h); err != nil {
		return err
	}
	// Steps are known by their words as stored, after redaction.
	if stored := j.project.HandoverOf(j.session); stored != nil {
		j.closeSteps(w, stored)
	}
	return nil
}

// closeSteps looks both ways, since an import distills sessions in any order.
func (j *job) closeSteps(w *boundary.Writer, own *vault.Handover) {
	before, after := j.project.HandoversAround(own, nearbySessions)
	for _, earlier := range before {
		j.closeDone(w, earlier, j.all)
	}
	for _, other := range j.project.HandoversBeside(own, nearbyBranches) {
		if own.Time.Sub(other.Time.Time) < vault.TaskLifetime {
			// Tests that pass on this branch may still fail on that one.
			other.Failing = ""
			j.closeDone(w, other, j.all)
		}
	}
	if own.Empty() {
		return
	}
	for _, later := range after {
		// A file that does not parse is reported when its own session is distilled.
		anchors, _ := j.project.Anchors(later.ID)
		j.closeDone(w, own, anchors)
	}
}

// closeDone closes the steps of h that a session went on to do.
func (j *job) closeDone(w *boundary.Writer, h *vault.Handover, session []*vault.Anchor) {
	if h.Empty() {
		return
	}
	progress := offline.ProgressAfter(session, h.Time)
	for _, step := range slices.Concat(h.Said.Steps(), h.InFlight.Steps(), h.Next.Steps()) {
		if !j.catalog.StepClosed(h, step) && progress.Did(step) {
			w.CloseStep(h, step)
		}
	}
	for _, failing := range h.Failing.Steps() {
		if progress.Passed(failing) {
			w.CloseStep(h, failing)
		}
	}
}
