package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
)

const maxCompletions = 100

// addCompletionCommand adds cobra's own command, with an example and with an
// error for a shell that it does not know.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	completion, _, err := root.Find([]string{"completion"})
	if err != nil {
		return
	}
	completion.Example = examples("source <(kedge completion bash)")
	completion.Args = onlySubcommands
	completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
}

// completeFromView completes from the project's conclusions. It prints no
// warnings, since they would land in the line that is being typed.
func completeFromView(e *env, offer func(view *workspace.View, prefix string) []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, prefix string) ([]string, cobra.ShellCompDirective) {
		w, err := workspace.Open(".", nil)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		view, err := w.View(e.ctx)
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		defer view.Close()
		return offer(view, prefix), cobra.ShellCompDirectiveNoFileComp
	}
}

// completeConcepts offers the names of concepts.
func completeConcepts(e *env) cobra.CompletionFunc {
	return completeFromView(e, func(view *workspace.View, _ string) []string {
		var names []string
		for _, concept := range view.Concepts() {
			names = append(names, e.mask().Text(render.Words(concept.Name)))
		}
		return names
	})
}

// completeIDs offers the ids of live conclusions, each with its claim.
func completeIDs(e *env) cobra.CompletionFunc {
	return completeFromView(e, func(view *workspace.View, prefix string) []string {
		var choices []string
		for _, id := range view.IDs() {
			if len(choices) == maxCompletions {
				break
			}
			if !strings.HasPrefix(id, prefix) {
				continue
			}
			if c := view.Get(id); c != nil && c.Status.Live() {
				choices = append(choices, id+"\t"+text.Clip(e.mask().Text(render.Words(c.Claim)), 70))
			}
		}
		return choices
	})
}
