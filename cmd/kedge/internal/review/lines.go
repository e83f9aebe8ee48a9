package review

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/internal/ident"
	"kedge/internal/instruction"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/check"
)

// CheckInstructions checks the instruction files of a project, which need not be in the vault.
func CheckInstructions(
	ctx context.Context, w *workspace.Workspace, options instruction.Options,
) (instruction.Report, error) {
	judge := check.NewJudge(ctx, w.Project, func(string) *vault.Conclusion { return nil })
	files := hooks.Instructions(ctx, w.Project.Checkout.Root)
	report, err := judge.Instructions(files, w.Config.Capture, options)
	report.Remarks = vault.Distinct(append(report.Remarks, judge.Remarks()...))
	return report, err
}

// Dismiss stops the reports about a stale instruction line, with share for the whole team.
// The id is of the line's text, so a line that was edited since it was shown is refused.
func Dismiss(ctx context.Context, w *workspace.Workspace, id string, share bool) (Done, error) {
	report, err := CheckInstructions(ctx, w, instruction.Options{})
	if err != nil {
		return Done{}, err
	}
	at := slices.IndexFunc(report.Findings, func(f instruction.Finding) bool { return f.ID == id })
	if at < 0 {
		return Done{}, fmt.Errorf("line %s was edited, dismissed or made true again since you saw it, so %w",
			ident.Short(id), boundary.ErrChanged)
	}
	line := report.Findings[at]
	if share && filepath.IsAbs(line.File) {
		return Done{}, fmt.Errorf("%s is outside the repository, so your team does not have it", line.File)
	}
	done := Done{ID: id, Said: line.Place() + " dismissed", line: true}
	err = w.Write(ctx, func(writer *boundary.Writer) error {
		done.undo = writer.Undoable()
		return writer.Dismiss(id, false, share)
	})
	if err != nil {
		return Done{}, err
	}
	return done, renewFindings(ctx, w)
}

// renewFindings spares hooks, which read the last check's findings, the wait for the watcher.
func renewFindings(ctx context.Context, w *workspace.Workspace) error {
	_, err := CheckInstructions(ctx, w, instruction.Options{})
	return err
}
