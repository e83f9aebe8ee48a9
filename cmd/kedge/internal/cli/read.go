package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/index/pack"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

// whole returns conclusions as JSON shows them: with their traces, and no list null.
func whole(view *workspace.View, conclusions []*vault.Conclusion) []*vault.Conclusion {
	all := make([]*vault.Conclusion, len(conclusions))
	for i, c := range conclusions {
		c.Trace = view.Project.Trace(c.ID)
		view.Mask(&c.Trace)
		all[i] = c.Filled()
	}
	return all
}

func (a *app) list() *cobra.Command {
	var all bool
	cmd := command("list", "List the conclusions, newest first, with their verdicts", "kedge list\nkedge list --all --json", cobra.NoArgs,
		a.viewing(func(view *workspace.View, _ []string) error {
			judged := view.Judged(all)
			return a.report(whole(view, judged), func() {
				for _, c := range judged {
					a.say("%s", render.Row(c))
				}
				if len(judged) == 0 {
					a.note("No conclusions yet. They come as you work, or from `kedge import` and `kedge mark`.")
				}
			})
		}))
	cmd.Flags().BoolVar(&all, "all", false, "add the retired ones")
	return cmd
}

func (a *app) show() *cobra.Command {
	cmd := command("show ID", "Show a conclusion with its premises and evidence, or an anchor", "kedge show 7k3m", cobra.ExactArgs(1),
		a.viewing(func(view *workspace.View, args []string) error {
			c, err := view.Show(args[0])
			if err == nil {
				return a.report(c.Filled(), func() { a.say("%s\n%s", render.Conclusion(c), render.Faint(c.Path)) })
			}
			if anchor := view.Anchor(args[0]); anchor != nil {
				return a.report(anchor, func() { a.say("%s", render.Anchor(anchor)) })
			}
			return err
		}))
	cmd.ValidArgsFunction = a.completeIDs
	return cmd
}

func (a *app) why() *cobra.Command {
	return command("why PATH", "Show the conclusions that are about a file or rest on it", "kedge why deploy/values.yaml\nkedge why queue/", cobra.ExactArgs(1),
		a.viewing(func(view *workspace.View, args []string) error {
			path := args[0]
			// A path that is not there from here may be given from the project's root.
			if fromRoot := filepath.Join(view.Project.Checkout.Root, path); !disk.Exists(path) && disk.Exists(fromRoot) {
				path = fromRoot
			}
			found, err := view.Why(git.Resolve(path))
			if err != nil {
				return err
			}
			return a.report(whole(view, found), func() {
				for _, c := range found {
					a.say("%s", render.Conclusion(c))
				}
				if len(found) == 0 {
					a.note("No conclusion is about %s. `kedge search` also looks in sessions.", args[0])
				}
			})
		}))
}

func (a *app) search() *cobra.Command {
	var limit int
	cmd := command("search WORDS...", "Search conclusions and what was said in sessions",
		"kedge search why a mutex\nkedge search --limit 3 -- --force-with-lease", cobra.MinimumNArgs(1),
		a.inProject(func(w *workspace.Workspace, args []string) error {
			if limit < 1 || limit > 1000 {
				return usage("--limit must be from 1 to 1000")
			}
			words := strings.Join(args, " ")
			results, err := w.Search(a.ctx, words, limit)
			if err != nil {
				return err
			}
			return a.report(results, func() {
				for _, r := range results {
					a.say("%s\n  %s\n", render.Bold(r.Label()), render.Words(r.Excerpt(words)))
				}
				if len(results) == 0 {
					a.note("Nothing matches. Try other words.")
				}
			})
		}))
	cmd.Flags().IntVarP(&limit, "limit", "n", 10, "the most results")
	return cmd
}

func (a *app) pack() *cobra.Command {
	var request workspace.PackRequest
	var explain bool
	cmd := command("pack [WORDS...]", "Print what a session would get at its start, or for a prompt",
		"kedge pack\nkedge pack --explain jobs run twice\nkedge pack --root 7k3m --hops 3", cobra.ArbitraryArgs,
		a.inProject(func(w *workspace.Workspace, args []string) error {
			if request.Words = strings.Join(args, " "); request.Hops < 0 || request.Hops > 10 {
				return usage("--hops must be from 0 to 10")
			}
			made, err := w.Pack(a.ctx, request)
			if err != nil {
				return err
			}
			made.Items = append([]*pack.Item{}, made.Items...)
			return a.report(made, func() {
				if made.Text != "" {
					a.say("%s", made.Text)
				} else if isTerminal(os.Stdout) {
					a.note("The pack is empty: there is nothing worth saying.")
				}
				for _, item := range made.Items {
					if explain {
						state := either(item.In, render.Good("in "), render.Faint("out"))
						a.say("%s %6.2f  %s\n            %s", state, item.Rank, text.Clip(render.Words(item.Text), 100), render.Faint(render.Words(item.Why)))
					}
				}
			})
		}))
	cmd.Flags().StringVar(&request.Root, "root", "", "start from this conclusion or concept")
	cmd.Flags().IntVar(&request.Hops, "hops", 1, "how many links to follow")
	cmd.Flags().BoolVar(&explain, "explain", false, "say why each item is in or out")
	_ = cmd.RegisterFlagCompletionFunc("root", a.completeIDs)
	return cmd
}

func failing(c *vault.Conclusion) bool { return c.Verdict == vault.Broken || c.Reopened() }

func (a *app) check() *cobra.Command {
	var since string
	cmd := command("check", "Run every check; exit 1 if a kept conclusion is broken or has a reopened option",
		"kedge check\nkedge check --since origin/main", cobra.NoArgs, a.viewing(func(view *workspace.View, _ []string) (err error) {
			judged := view.Judged(false)
			checked := len(judged)
			if since != "" {
				if judged, err = view.BrokenSince(a.ctx, since); err != nil {
					return err
				}
			}
			err = a.report(whole(view, judged), func() { a.printFindings(view, judged, checked) })
			if err == nil && slices.ContainsFunc(judged, func(c *vault.Conclusion) bool { return c.Status == vault.Kept && failing(c) }) {
				return errFinding
			}
			return err
		}))
	cmd.Flags().StringVar(&since, "since", "", "report only what held at this revision and does not now")
	return cmd
}

func (a *app) printFindings(view *workspace.View, judged []*vault.Conclusion, checked int) {
	counts := map[review.Reason]int{}
	for _, c := range review.Queue(judged, nil) {
		reason, id := review.ReasonFor(c), ident.Short(c.ID)
		if reason == review.Unreviewed {
			continue
		}
		for each, applies := range map[review.Reason]bool{
			review.Broken: c.Verdict == vault.Broken, review.Reopened: c.Reopened(), review.Contested: c.Contested, review.Due: c.Due(),
		} {
			if applies {
				counts[each]++
			}
		}
		if c.Status == vault.Unreviewed && failing(c) {
			counts[review.Unreviewed]++
		}
		a.say("%s %s", render.Bad(strings.ToUpper(string(reason))), render.Conclusion(c))
		if dependents := view.Dependents(c.ID); len(dependents) > 0 {
			a.say("%s", render.Faint("Resting on it"))
			for _, dependent := range dependents {
				a.say("  %s", render.Row(dependent))
			}
		}
		if reason == review.Contested {
			a.say("Next: kedge settle %[1]s (it wins), kedge settle %[1]s --both, or kedge drop %[1]s\n", id)
		} else {
			a.say("Next: kedge reaffirm %[1]s --premise TEXT, kedge mark --supersedes %[1]s TEXT, or kedge drop %[1]s\n", id)
		}
	}
	a.say("Checked %s: %d broken, %d reopened, %d contested, %d due.", text.Count(checked, "conclusion"),
		counts[review.Broken], counts[review.Reopened], counts[review.Contested], counts[review.Due])
	if count := counts[review.Unreviewed]; count > 0 {
		a.note("Only kept conclusions fail the check; %d of these are unreviewed.", count)
	}
}
