package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kedge/internal/render"
	"kedge/internal/text"
	"kedge/internal/workspace"
)

func withNearest(err error, word string, choices []string) error {
	if nearest := text.Nearest(word, choices); nearest != "" {
		return fmt.Errorf("%w: did you mean %s?", err, nearest)
	}
	return err
}

// onlySubcommands is cobra.NoArgs with a suggestion, which cobra gives only at the top.
func onlySubcommands(cmd *cobra.Command, args []string) error {
	err := cobra.NoArgs(cmd, args)
	if err == nil {
		return nil
	}
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return withNearest(err, args[0], names)
}

func suggestFlag(cmd *cobra.Command, err error) error {
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return withNearest(err, strings.TrimPrefix(err.Error(), "unknown flag: "), names)
}

func (a *app) completeConcepts(*cobra.Command, []string, string) (names []string, directive cobra.ShellCompDirective) {
	_ = a.inProject(func(w *workspace.Workspace, _ []string) error {
		view, err := w.View(a.ctx)
		if err != nil {
			return err
		}
		defer view.Close()
		for _, concept := range view.Concepts() {
			names = append(names, render.Words(concept.Name))
		}
		return nil
	})(nil)
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeIDs offers the ids of live conclusions, each with its claim.
func (a *app) completeIDs(_ *cobra.Command, _ []string, prefix string) (choices []string, directive cobra.ShellCompDirective) {
	_ = a.inProject(func(w *workspace.Workspace, _ []string) error {
		view, err := w.View(a.ctx)
		if err != nil {
			return err
		}
		defer view.Close()
		for _, id := range view.IDs() {
			if !strings.HasPrefix(id, prefix) || len(choices) == 100 {
				continue
			}
			if c := view.Get(id); c != nil && c.Status.Live() {
				choices = append(choices, id+"\t"+text.Clip(render.Words(c.Claim), 70))
			}
		}
		return nil
	})(nil)
	return choices, cobra.ShellCompDirectiveNoFileComp
}
