package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/vault"
	"kedge/vault/boundary"
)

type markCommand struct {
	*env
	mark boundary.Mark
	file string
}

func newMark(e *env) *cobra.Command {
	c := &markCommand{env: e}
	cmd := &cobra.Command{
		Use:   "mark TEXT...",
		Short: "Record a decision in plain words",
		Example: examples(
			`kedge mark "chose Postgres over SQLite because two services write"`,
			`kedge mark --supersedes 7k3m "jobs take a database lock because three workers run"`,
		),
		Args: cobra.ArbitraryArgs,
		RunE: withProject(c.run),
	}
	cmd.Flags().StringVar(&c.mark.Why, "why", "", `the reason, if the words do not give it after "because"`)
	cmd.Flags().StringVar(&c.mark.Uncertain, "uncertain", "", "what is still in doubt")
	cmd.Flags().StringVar(&c.mark.Concept, "concept", "", "the concept that it is about")
	cmd.Flags().StringVar(&c.mark.Supersedes, "supersedes", "", "the conclusion that it replaces")
	cmd.Flags().StringVar(&c.file, "file", "", "read the mark from a JSON file, or - for standard input")
	_ = cmd.RegisterFlagCompletionFunc("supersedes", completeIDs(e))
	return cmd
}

func (c *markCommand) run(w *workspace.Workspace, args []string) error {
	hasWords := len(args) > 0
	hasFile := c.file != ""
	if hasWords == hasFile {
		return usage("give either the words or --file")
	}
	c.mark.Decided = strings.Join(args, " ")
	if hasFile {
		if err := c.readFile(); err != nil {
			return fmt.Errorf(`%s: %w: it must hold {"decided", "why", "uncertain", "concept"}`, c.file, err)
		}
	}
	from, err := c.source(w)
	if err != nil {
		return err
	}
	var result boundary.Result
	err = w.Write(c.ctx, func(writer *boundary.Writer) (err error) {
		result, err = writer.Mark(c.mark, from)
		return err
	})
	if err != nil {
		return err
	}
	return reportIDs(c.env, result.ID)
}

// readFile fills the mark from --file. A field that the file lacks keeps its flag's value.
func (c *markCommand) readFile() error {
	_, content, err := readInput(c.file)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(content), &c.mark)
}

// source says who is making the mark. A person's is kept at once, and an agent's awaits review.
func (c *markCommand) source(w *workspace.Workspace) (boundary.Source, error) {
	if caller := hooks.FindCaller(nil); caller.Agent {
		return w.Source(c.ctx, caller)
	}
	return boundary.Source{Origin: vault.ByPerson, Keep: true}, nil
}
