package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"kedge/cmd/kedge/internal/erase"
	"kedge/cmd/kedge/internal/mask"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
	"kedge/vault"
)

// A shorter value is a part of too many words. A longer one is found by a part of it.
const (
	minMatching = 4
	maxMatching = 8000
)

// forgetMatching erases a value from every project.
func (c *forgetCommand) forgetMatching(w *workspace.Workspace) error {
	value := c.matching
	if value == "-" {
		// An input that ends without a line end has been read all the same.
		value, _ = c.answers.ReadString('\n')
	}
	if utf8.RuneCountInString(text.Letters(value)) < minMatching || len(value) > maxMatching {
		return usage("--matching takes at least %d letters or digits, and at most %d bytes", minMatching, maxMatching)
	}
	job := erase.Job{Project: w.Project, Mask: mask.Value(value), Repository: true, AllCaches: true}
	changes := job.Plan()
	c.note("It is in %s, besides any caches; --dry-run --json lists them all.", text.Count(len(changes), "file"))
	var paths []string
	for _, change := range changes {
		paths = append(paths, job.Mask.Output(change.Path))
	}
	c.list(paths)
	if c.dryRun {
		return c.reportChanges(job.Mask, changes, "would erase")
	}
	if len(changes) > 0 && !c.yes {
		if err := c.confirmErasing(); err != nil {
			return err
		}
	}
	done, err := job.Run(context.WithoutCancel(c.ctx))
	shared := w.Project.Shelf(vault.Shared).Dir
	if slices.ContainsFunc(done, func(change erase.Change) bool { return strings.HasPrefix(change.Path, shared) }) {
		c.warn("it was in shared notes: commit the change, and mind that git's history still has it")
	}
	return errors.Join(err, c.reportChanges(job.Mask, done, "erased"), c.reportRemains(job.Search()))
}

// reportChanges names each file without the value, since a result may be logged.
func (c *forgetCommand) reportChanges(m *mask.Mask, changes []erase.Change, done string) error {
	outcomes := []outcome{}
	for _, change := range changes {
		outcomes = append(outcomes, outcome{m.Output(change.Path), done})
	}
	return c.report(outcomes, func() { c.say("%s it in %s", done, text.Count(len(changes), "file")) })
}
