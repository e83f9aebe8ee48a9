// Package history asks git about a checkout's past: where a file went, how
// commits are related, and what a commit held. It asks each question once, and
// takes a failure for an empty answer.
package history

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/internal/git"
	"kedge/vault/internal/source"
)

// A file that was moved more often than this counts as gone.
const maxMoves = 5

// History is the past of one checkout at one moment. It is for one goroutine.
type History struct {
	// Branch and Head are what is checked out. Either may be empty.
	Branch, Head string

	ctx      context.Context
	checkout git.Checkout
	files    *source.Files
	answers  map[string]any
}

// New returns the history of a checkout whose working tree is files.
func New(ctx context.Context, checkout git.Checkout, files *source.Files) *History {
	h := &History{ctx: ctx, checkout: checkout, files: files, answers: map[string]any{}}
	h.Branch, h.Head = checkout.Head()
	return h
}

func once[T any](h *History, question string, ask func() T) T {
	if answer, known := h.answers[question]; known {
		return answer.(T)
	}
	answer := ask()
	h.answers[question] = answer
	return answer
}

// At returns the files of a commit.
func (h *History) At(commit string) *source.Files {
	return once(h, "files "+commit, func() *source.Files {
		files := source.Commit(h.ctx, h.checkout, commit)
		files.CacheDir = h.files.CacheDir
		return files
	})
}

// Unusable says why git answers no question here, in which case an empty answer means nothing.
func (h *History) Unusable() error {
	type answer struct{ err error }
	return once(h, "usable", func() answer { return answer{h.checkout.Usable(h.ctx)} }).err
}

// named returns the branch that a stored name stands for.
func (h *History) named(stored string) string {
	return once(h, "named "+stored, func() string { return h.checkout.Unalias(h.ctx, stored) })
}

// IsOn reports whether the branch with a stored name is checked out.
func (h *History) IsOn(branch string) bool { return branch == h.Branch || h.named(branch) == h.Branch }

// Tip is the commit of a local branch, or empty when there is no such branch.
func (h *History) Tip(branch string) string {
	return once(h, "tip "+branch, func() string { return h.checkout.Tip(h.named(branch)) })
}

// Untraceable says why git could not show that a missing file has moved, if it has.
func (h *History) Untraceable(file string) error {
	if err := h.Unusable(); err != nil {
		return err
	}
	if !h.checkout.Shallow() || len(h.Touching("", file)) > 0 {
		return nil
	}
	if namesakes, _ := h.files.Find("", []string{path.Base(file)}); len(namesakes) > 0 {
		return fmt.Errorf("this clone is too shallow to tell whether it became %s", namesakes[0])
	}
	return nil
}

// submoduleOf returns the folder of the submodule that a path is in, or "".
func (h *History) submoduleOf(name string) string {
	for _, folder := range once(h, "submodules", h.checkout.Submodules) {
		if strings.HasPrefix(name, folder+"/") {
			return folder
		}
	}
	return ""
}

// movedTo returns where a file that is gone was moved, staged or in the last
// commit that touched it. It asks the checkout that tracks the file.
func (h *History) movedTo(file string) string {
	checkout := h.checkout
	folder := h.submoduleOf(file)
	if folder != "" {
		inner, checkedOut := h.checkout.Submodule(folder)
		if !checkedOut {
			return ""
		}
		checkout = inner
		file = strings.TrimPrefix(file, folder+"/")
	}
	for _, commit := range []string{"", checkout.LastChange(h.ctx, file)} {
		moves := once(h, "moves "+folder+" "+commit, func() git.Moves { return checkout.Moves(h.ctx, commit) })
		if moved := moves.Of(file); moved != "" {
			return path.Join(folder, moved)
		}
	}
	return ""
}

// Ignores reports whether git ignores a file or a folder, which need not exist.
func (h *History) Ignores(name string) bool {
	return h.checkout.Ignores(h.ctx, name) || h.checkout.Ignores(h.ctx, name+"/")
}

// OrBefore returns a commit if this clone has it, and otherwise the one that was
// checked out at a time, since a rebase or a squash may have taken it away.
func (h *History) OrBefore(commit string, when time.Time) string {
	if h.MergeBase(commit) != "" {
		return commit
	}
	return h.checkout.Before(h.ctx, when)
}

// tracked names globs as this checkout tracks them: of a submodule, only its folder.
func (h *History) tracked(globs []string) []string {
	names := make([]string, len(globs))
	for i, glob := range globs {
		names[i] = cmp.Or(h.submoduleOf(glob), glob)
	}
	return names
}

// Trail lists the places of a file, or of a glob's folder, from the given one on.
func (h *History) Trail(file string) []string {
	return once(h, "trail "+file, func() []string {
		places := []string{file}
		now := file
		below := ""
		if strings.ContainsAny(file, "*?") {
			now, below = doublestar.SplitPattern(file)
		}
		for len(places) <= maxMoves && source.Missing(h.files.Stat(now)) {
			now = h.movedTo(now)
			if now == "" {
				break
			}
			places = append(places, path.Join(now, below))
		}
		return places
	})
}

// Ignored reports whether git ignores a file and has never tracked it.
func (h *History) Ignored(file string) bool {
	return file != "" && once(h, "ignored "+file, func() bool {
		return h.checkout.Ignores(h.ctx, file) && len(h.Touching("", file)) == 0
	})
}

// MergeBase is where a commit's history meets HEAD's, or empty when that is unknown.
func (h *History) MergeBase(commit string) string {
	// Most notes were written in this history, and one run of git answers for them all.
	recent := once(h, "recent", func() []string { return h.checkout.Recent(h.ctx) })
	if slices.Contains(recent, commit) {
		return commit
	}
	return once(h, "base "+commit, func() string { return h.checkout.MergeBase(h.ctx, commit) })
}

// Behind is true in a checkout that has yet to get a commit of its own branch.
func (h *History) Behind(commit string) bool {
	return commit != h.Head && (h.MergeBase(commit) == "" || h.MergeBase(commit) == h.Head)
}

// Merged reports whether the work on a branch, at a commit, is part of what is
// checked out. The trunk and a branch that has been deleted count as merged.
func (h *History) Merged(branch, commit string) bool {
	base := h.MergeBase(commit)
	if base == commit || h.IsOn(branch) {
		return true
	}
	trunk := once(h, "trunk", func() string {
		name, _ := h.checkout.Trunk()
		return name
	})
	tip := h.Tip(branch)
	return branch == trunk || tip == "" || once(h, "squashed "+base+tip, func() bool { return h.checkout.Squashed(h.ctx, base, tip) })
}

// Touching lists the latest commits after base that changed one of the globs.
func (h *History) Touching(base string, globs ...string) []string {
	return once(h, "touching "+base+" "+strings.Join(globs, " "), func() []string { return h.checkout.Touching(h.ctx, base, h.tracked(globs)...) })
}

// Elsewhere lists the latest commits that changed one of the globs and that only
// other local branches have.
func (h *History) Elsewhere(globs ...string) []string {
	// Asking once for all files spares a repository with one branch a question for each.
	if len(globs) > 0 && len(h.Elsewhere()) == 0 {
		return nil
	}
	return once(h, "elsewhere "+strings.Join(globs, " "), func() []string { return h.checkout.Elsewhere(h.ctx, h.tracked(globs)...) })
}
