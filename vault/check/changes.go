package check

import (
	"cmp"
	"slices"

	"kedge/config/lean"
	"kedge/internal/diff"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/internal/verified"
)

// A note about a folder is compared by at most this many of its changed files.
const maxChangedFiles = 40

// Change is how the files that a note is about have changed since it was written
// or last verified.
type Change struct {
	Note *vault.Conclusion
	// Hunks are redacted.
	Hunks []diff.Hunk
	// Edits name all the changes, also those whose hunks a caller has taken out.
	Edits []string
	// Branch and Commit are what the files were compared with.
	Branch, Commit string
}

// Changes returns a Change for each of some notes that has one on which no model
// has passed judgement, in the same order. It leaves out the notes that are
// broken or outdated already, and the files that must not be shown.
func (j *Judge) Changes(notes []*vault.Conclusion, settings lean.Capture) ([]Change, error) {
	redactor, err := settings.Redactor()
	if err != nil {
		return nil, err
	}
	notes = slices.DeleteFunc(slices.Clone(notes), func(c *vault.Conclusion) bool { return !j.comparable(c) })
	if len(notes) == 0 {
		return nil, nil
	}
	unstaged, err := j.project.Checkout.Unstaged(j.ctx)
	if err != nil {
		return nil, err
	}
	var changes []Change
	differences := map[string][]git.Difference{}
	for _, c := range notes {
		base := j.baselineOf(c)
		if _, known := differences[base.commit]; !known {
			differences[base.commit] = j.differences(base.commit, unstaged)
		}
		about := j.about(c, differences[base.commit], settings)
		if len(about) == 0 || !j.hasWorkOf(base.branch, base.commit) {
			continue
		}
		j.Apply(c)
		if c.Verdict == vault.Broken || len(c.Outdated) > 0 {
			continue
		}
		files, err := j.compareAll(base, about)
		if err != nil {
			return nil, err
		}
		change := Change{Note: c, Branch: base.branch, Commit: base.commit}
		for _, file := range files {
			change.Edits = append(change.Edits, file.Edits()...)
		}
		if !slices.ContainsFunc(change.Edits, base.unjudged) {
			continue
		}
		for _, file := range files {
			file.Redact(redactor)
			change.Hunks = append(change.Hunks, file.Hunks()...)
		}
		changes = append(changes, change)
	}
	return changes, j.ctx.Err()
}

func (b baseline) unjudged(edit string) bool {
	_, judged := b.record.Judged[edit]
	return !judged
}

// differences lists the tracked files that may differ from a commit. There are
// none if this clone lacks the commit.
func (j *Judge) differences(commit string, unstaged []string) []git.Difference {
	found, err := j.project.Checkout.Staged(j.ctx, commit)
	if err != nil {
		return nil
	}
	staged := map[string]bool{}
	for _, d := range found {
		staged[d.Name] = true
	}
	for _, name := range unstaged {
		if !staged[name] {
			found = append(found, git.Difference{Was: name, Name: name})
		}
	}
	return found
}

// about picks the differences in a note's files, with those that it names first.
func (j *Judge) about(c *vault.Conclusion, all []git.Difference, settings lean.Capture) []git.Difference {
	paths := c.Paths()
	var named, covered []git.Difference
	for _, d := range all {
		covers := func(path string) bool { return vault.Covers(path, d.Was) || vault.Covers(path, d.Name) }
		if !slices.ContainsFunc(paths, covers) {
			continue
		}
		isNamed := slices.Contains(paths, d.Was) || slices.Contains(paths, d.Name)
		if isNamed && d.Name == "" {
			// A file that was moved and then rewritten looks deleted from end to end.
			moved := git.Difference{Name: j.Whereabouts(d.Was)}
			if slices.Contains(all, moved) {
				d.Name = moved.Name
			}
		}
		untracked := d.Name == "" && j.files.Stat(d.Was) == nil
		switch {
		case j.hidden(d.Was, settings) || j.hidden(d.Name, settings) || untracked:
		case isNamed:
			named = append(named, d)
		default:
			covered = append(covered, d)
		}
	}
	found := slices.Concat(named, covered)
	return found[:min(len(found), maxChangedFiles)]
}

// compareAll compares some files with a baseline, leaving out the edits that it accepts.
func (j *Judge) compareAll(base baseline, differences []git.Difference) (files []*diff.File, err error) {
	checkout := j.project.Checkout
	objects := make([]string, len(differences))
	for i, d := range differences {
		name := cmp.Or(d.Was, d.Name)
		if blob := base.record.Blobs[name]; blob != "" && checkout.CommittedSince(j.ctx, base.commit, blob) {
			differences[i].Was = name
			objects[i] = blob
		} else if d.Was != "" {
			objects[i] = base.commit + ":" + d.Was
		}
	}
	old, err := checkout.ReadAll(j.ctx, objects, verified.MaxFile)
	if err != nil {
		return nil, err
	}
	for i, d := range differences {
		if file := j.compare(d.Was, cmp.Or(d.Name, d.Was), old[objects[i]]); file != nil {
			files = append(files, file.Accept(base.accepted))
		}
	}
	return files, nil
}
