package cli

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kedge/cmd/kedge/internal/filter"
	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/git"
	"kedge/internal/text"
	"kedge/vault"
)

// selection is the filter flags that list, keep, drop and forget share.
type selection struct {
	filter filter.Filter
	flags  *pflag.FlagSet
}

func newSelection(cmd *cobra.Command) *selection {
	s := &selection{flags: pflag.NewFlagSet("filters", pflag.ContinueOnError)}
	f := &s.filter
	oneOf := func(into *[]string, name string, choices []string) {
		s.flags.StringSliceVar(into, name, nil, "only these: "+strings.Join(choices, ", "))
	}
	oneOf(&f.Kinds, "kind", vault.Kinds)
	oneOf(&f.Statuses, "status", filter.Statuses)
	oneOf(&f.Verdicts, "verdict", filter.Verdicts)
	oneOf(&f.Origins, "origin", filter.Origins)
	oneOf(&f.Scopes, "scope", filter.Scopes)
	s.flags.BoolVar(&f.Outdated, "outdated", false, "only the outdated")
	s.flags.StringVar(&f.OlderThan, "older-than", "", "only those from before an age (30d, 6w) or a date")
	s.flags.StringVar(&f.NewerThan, "newer-than", "", "only those since an age (12h, 7d) or a date")
	s.flags.StringArrayVar(&f.Files, "file", nil, "only those about this file, folder or glob, or imported from it")
	cmd.Flags().AddFlagSet(s.flags)
	return s
}

// given returns the filters on the command line.
func (s *selection) given() (flags []*pflag.Flag) {
	s.flags.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			flags = append(flags, flag)
		}
	})
	return flags
}

// idsOrFilters checks the arguments of a command that takes either.
func (s *selection) idsOrFilters(cmd *cobra.Command, ids []string) error {
	if len(s.given()) == 0 {
		return cobra.MinimumNArgs(1)(cmd, ids)
	}
	if len(ids) > 0 {
		return errors.New("give ids or filters, not both")
	}
	return nil
}

// pick returns the conclusions that match, newest first. Retired ones count only if they are asked for.
func (s *selection) pick(view *workspace.View, retired bool) ([]*vault.Conclusion, error) {
	for _, flag := range s.given() {
		// An unset variable in a script must not select everything.
		if slices.Contains([]string{"", "[]", `[""]`, "false"}, flag.Value.String()) {
			return nil, usage("--%s has no value to filter by: give one, or leave it out", flag.Name)
		}
	}
	f := s.filter
	f.Files = nil
	for _, path := range s.filter.Files {
		file, inside := view.Project.Checkout.Relative(git.Resolve(path))
		if !inside {
			return nil, usage("%s is outside the project: give a path inside it", path)
		}
		f.Files = append(f.Files, file)
	}
	matches, err := f.Compile(time.Now())
	if err != nil {
		return nil, usage("%v", err)
	}
	judged := view.Judged(retired || len(f.Statuses) > 0)
	return slices.DeleteFunc(judged, func(c *vault.Conclusion) bool { return !matches(c) }), nil
}

// bulk is a chore on the conclusions that filters pick.
type bulk struct {
	*selection
	yes    bool
	dryRun bool
}

func newBulk(cmd *cobra.Command) *bulk {
	b := &bulk{selection: newSelection(cmd)}
	cmd.Flags().BoolVarP(&b.yes, "yes", "y", false, "do not ask first")
	cmd.Flags().BoolVar(&b.dryRun, "dry-run", false, "only show what would change")
	return b
}

// chore words a bulk action. Conclusions with a status in skips are passed over.
type chore struct {
	question, done string
	skips          []vault.Status
}

// agreed shows what the filters pick, and asks. It returns none once it has reported that nothing is to be done.
func (b *bulk) agreed(e *env, w *workspace.Workspace, what chore) ([]*vault.Conclusion, error) {
	view, err := e.openView(w)
	if err != nil {
		return nil, err
	}
	defer view.Close()
	picked, err := b.pick(view, false)
	if err != nil {
		return nil, err
	}
	picked = slices.DeleteFunc(picked, func(c *vault.Conclusion) bool { return slices.Contains(what.skips, c.Status) })
	outcomes := []outcome{}
	for i, c := range picked {
		outcomes = append(outcomes, outcome{c.ID, "would be " + what.done})
		if i < maxListed {
			e.note("%s", render.Row(c))
		}
	}
	if len(picked) > maxListed {
		e.note("and %d more, which `kedge list` shows with the same filters", len(picked)-maxListed)
	}
	e.note("%s to be %s.", text.Count(len(picked), "conclusion"), what.done)
	if len(picked) == 0 || b.dryRun {
		return nil, e.report(outcomes, func() {})
	}
	return picked, agree(e, b.yes, what.question)
}

// agree returns an error unless the person says yes, or has said so with a flag.
func agree(e *env, yes bool, question string) error {
	if yes {
		return nil
	}
	agreed, err := e.confirm(question, false)
	if err == nil && !agreed {
		return errors.New("nothing was changed")
	}
	return err
}

// review applies a verb to the conclusions with some ids, or without any to those that the filters pick.
func (b *bulk) review(e *env, w *workspace.Workspace, verb review.Verb, what chore, ids []string) error {
	if len(ids) > 0 && b.dryRun {
		return usage("--dry-run goes with filters; `kedge show ID` shows one conclusion")
	}
	if len(ids) == 0 {
		picked, err := b.agreed(e, w, what)
		if err != nil || len(picked) == 0 {
			return err
		}
		// Oldest first, since keeping one retires those that it supersedes.
		for _, c := range slices.Backward(picked) {
			ids = append(ids, c.ID)
		}
	}
	return act(e, w, review.Action{Verb: verb}, ids...)
}
