package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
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

// completing offers what a view of the project gives. Unlike viewing it is silent,
// since a warning would land in the line that is being typed.
func (a *app) completing(offer func(*workspace.View) []string) ([]string, cobra.ShellCompDirective) {
	w, err := workspace.Open(".", nil)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	view, err := w.View(a.ctx)
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	defer view.Close()
	return offer(view), cobra.ShellCompDirectiveNoFileComp
}

func (a *app) completeConcepts(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return a.completing(func(view *workspace.View) (names []string) {
		for _, concept := range view.Concepts() {
			names = append(names, render.Words(concept.Name))
		}
		return names
	})
}

// completeIDs offers the ids of live conclusions, each with its claim.
func (a *app) completeIDs(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
	return a.completing(func(view *workspace.View) (choices []string) {
		for _, id := range view.IDs() {
			if !strings.HasPrefix(id, prefix) || len(choices) == 100 {
				continue
			}
			if c := view.Get(id); c != nil && c.Status.Live() {
				choices = append(choices, id+"\t"+text.Clip(render.Words(c.Claim), 70))
			}
		}
		return choices
	})
}
