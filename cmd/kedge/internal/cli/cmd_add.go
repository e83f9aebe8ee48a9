package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

// maxRefusals is how many refused lines add reports.
const maxRefusals = 50

type addCommand struct {
	*env
	keep bool
}

func newAdd(e *env) *cobra.Command {
	c := &addCommand{env: e}
	cmd := &cobra.Command{
		Use:   "add [FILE]",
		Short: "Add proposals, one JSON object a line, and print their ids",
		Example: examples(
			`echo '{"kind":"decision","claim":"Jobs are locked with a mutex.","why":"There is one worker.",`+
				`"premises":[{"text":"One worker runs.",`+
				`"check":{"kind":"key","file":"values.yaml","key":"worker.replicas","value":"1"}}]}' | kedge add --keep`,
			"kedge add proposals.jsonl",
		),
		Args: cobra.MaximumNArgs(1),
		RunE: withProject(c.run),
	}
	cmd.Flags().BoolVar(&c.keep, "keep", false, "store them as reviewed")
	return cmd
}

func (c *addCommand) run(w *workspace.Workspace, args []string) error {
	path := "-"
	if len(args) > 0 {
		path = args[0]
	}
	name, content, err := readInput(path)
	if err != nil {
		return err
	}
	var ids []string
	var refused []error
	err = w.Write(c.ctx, func(writer *boundary.Writer) error {
		for i, line := range proposalLines(content) {
			line = strings.TrimSpace(line)
			if line == "" || text.HasAnyPrefix(line, "#", "//") {
				continue
			}
			id, err := c.propose(writer, line)
			if err == nil {
				ids = append(ids, id)
			} else {
				refused = append(refused, fmt.Errorf("%s: line %d: %w", name, i+1, err))
			}
		}
		return c.ctx.Err()
	})
	if err != nil {
		return err
	}
	if more := len(refused) - maxRefusals; more > 0 {
		refused = append(refused[:maxRefusals], fmt.Errorf("and %d more were refused", more))
	}
	if len(refused) > 0 && len(ids) > 0 {
		refused = append(refused, errors.New("the other lines were stored; adding them again makes no duplicate"))
	}
	err = reportIDs(c.env, orEmpty(ids)...)
	return errors.Join(errors.Join(refused...), err)
}

func (c *addCommand) propose(writer *boundary.Writer, line string) (id string, err error) {
	proposal, err := vault.DecodeProposal([]byte(line))
	if err != nil {
		return "", err
	}
	result, err := writer.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Keep: c.keep})
	return result.ID, err
}

// proposalLines splits the input into lines, unless it is one object spread over several.
func proposalLines(content string) []string {
	startsObject := strings.HasPrefix(strings.TrimSpace(content), "{")
	if startsObject && len(content) <= vault.MaxNote && json.Valid([]byte(content)) {
		return []string{content}
	}
	return strings.Split(content, "\n")
}
