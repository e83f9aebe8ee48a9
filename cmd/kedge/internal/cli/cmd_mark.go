package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/internal/ident"
	"kedge/internal/text"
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
			`kedge mark --kind convention "migrations are never edited once merged"`,
		),
		Args: cobra.ArbitraryArgs,
		RunE: withProject(func(w *workspace.Workspace, args []string) error { return inSandbox(c.run(w, args)) }),
	}
	cmd.Flags().StringVar(&c.mark.Why, "why", "", `the reason, if the words do not give it after "because"`)
	cmd.Flags().StringVar(&c.mark.Uncertain, "uncertain", "", "what is still in doubt")
	cmd.Flags().StringVar(&c.mark.Concept, "concept", "", "the concept that it is about")
	cmd.Flags().StringVar(&c.mark.Supersedes, "supersedes", "", "the conclusion that it replaces")
	cmd.Flags().StringVar(&c.mark.Kind, "kind", vault.Decision, "one of "+strings.Join(vault.Kinds, ", "))
	cmd.Flags().StringVar(&c.file, "file", "", "read the mark from a JSON file, or - for standard input")
	_ = cmd.RegisterFlagCompletionFunc("supersedes", completeIDs(e))
	_ = cmd.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(vault.Kinds, cobra.ShellCompDirectiveNoFileComp))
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
			return err
		}
	}
	from, err := c.source(w)
	if err != nil {
		return err
	}
	var result boundary.Result
	var opposed []boundary.Opposed
	err = w.Write(c.ctx, func(writer *boundary.Writer) (err error) {
		result, err = writer.Mark(c.mark, from)
		opposed = writer.Opposes(result.ID)
		return err
	})
	if err != nil {
		return err
	}
	for _, other := range opposed {
		c.note("%s", render.Opposed(other.ID, other.Claim, other.Premise))
		if other.Premise != "" {
			c.note("Next: kedge reaffirm %[1]s --why TEXT if it still stands, or kedge drop %[1]s", ident.Short(other.ID))
		} else {
			c.note("Next: kedge settle %[1]s if the mark replaces it, or kedge settle %[1]s --both", ident.Short(result.ID))
		}
	}
	return reportIDs(c.env, result.ID)
}

// inSandbox tells an agent whose shell may not write to the vault how else to mark.
func inSandbox(err error) error {
	denied := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	if !denied || !hooks.FindCaller(nil).Agent {
		return err
	}
	return fmt.Errorf("nothing was stored, since this shell may not write there (%w): "+
		"call the mark tool of kedge's MCP server instead", err)
}

// readFile fills the mark from --file. A field that the file lacks keeps its flag's value.
func (c *markCommand) readFile() error {
	in, err := openInput(c.file, vault.MaxNote, "shorten the mark")
	if err != nil {
		return err
	}
	defer in.close()
	data, err := io.ReadAll(in)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text.Decode(data)), &c.mark); err != nil {
		return fmt.Errorf(`%s: %w: it must hold {"decided", "why", "uncertain", "concept"}`, c.file, err)
	}
	return nil
}

// source says who is making the mark. A person's is kept at once, and an agent's awaits review.
func (c *markCommand) source(w *workspace.Workspace) (boundary.Source, error) {
	if caller := hooks.FindCaller(nil); caller.Agent {
		return w.Source(c.ctx, caller)
	}
	return boundary.Source{Origin: vault.ByPerson, Keep: true}, nil
}
