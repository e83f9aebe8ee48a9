package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

const (
	maxAddInput = 256 << 20
	// maxRefusals is how many refused lines add reports.
	maxRefusals = 50
	// One write takes this many lines, or about this many bytes.
	batchLines = 1000
	batchBytes = 2 << 20
)

type addCommand struct {
	*env
	keep bool

	// name is the input's.
	name    string
	stored  int
	refused int
	// refusals are those of the first lines that were refused.
	refusals []error
}

type numberedLine struct {
	number int
	text   string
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
		RunE: e.withAdmission(c.run),
	}
	cmd.Flags().BoolVar(&c.keep, "keep", false, "store them as reviewed")
	return cmd
}

func (c *addCommand) run(w *workspace.Workspace, args []string) error {
	path := "-"
	if len(args) > 0 {
		path = args[0]
	}
	in, err := openInput(path, maxAddInput, "add it in parts")
	if err != nil {
		return err
	}
	defer in.close()
	c.name = in.name
	err = c.addAll(w, in)
	if c.ctx.Err() != nil {
		err = interrupted("the same command goes on without making a duplicate")
	} else if err != nil && c.stored > 0 {
		err = fmt.Errorf("%w; the ids that were printed are stored, and adding them again makes no duplicate", err)
	}
	if err == nil || c.stored > 0 {
		c.endIDs()
	}
	if more := c.refused - len(c.refusals); more > 0 {
		c.refusals = append(c.refusals, fmt.Errorf("and %d more were refused", more))
	}
	if err == nil && c.refused > 0 && c.stored > 0 {
		err = errors.New("the other lines were stored; adding them again makes no duplicate")
	}
	return errors.Join(errors.Join(c.refusals...), err)
}

// addAll stores the input in batches, so that neither memory nor the time under the lock grows with it.
func (c *addCommand) addAll(w *workspace.Workspace, in io.Reader) error {
	lines, err := proposalLines(in)
	if err != nil {
		return err
	}
	var batch []numberedLine
	size := 0
	for number := 1; ; number++ {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return c.store(w, batch)
		}
		if err != nil {
			return err
		}
		if len(line) <= vault.MaxNote {
			line = bytes.TrimSpace(line)
		}
		if len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) {
			continue
		}
		if c.refused >= maxRefusals && (line[0] != '{' || !json.Valid(line)) {
			// It would only be counted, so it needs neither the lock nor a reason.
			c.refused++
			continue
		}
		batch = append(batch, numberedLine{number, text.Decode(line)})
		size += len(line)
		if len(batch) < batchLines && size < batchBytes {
			continue
		}
		if err := c.store(w, batch); err != nil {
			return err
		}
		batch = nil
		size = 0
		disk.Yield()
	}
}

func (c *addCommand) store(w *workspace.Workspace, batch []numberedLine) error {
	var ids []string
	err := w.Write(c.ctx, func(writer *boundary.Writer) error {
		for _, line := range batch {
			id, err := c.propose(writer, line.text)
			if err == nil {
				ids = append(ids, id)
			} else {
				c.refuse(line.number, err)
			}
		}
		return c.ctx.Err()
	})
	if err != nil {
		return err
	}
	c.printIDs(ids)
	return nil
}

func (c *addCommand) propose(writer *boundary.Writer, line string) (id string, err error) {
	proposal, err := vault.DecodeProposal([]byte(line))
	if err != nil {
		return "", err
	}
	result, err := writer.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Keep: c.keep})
	return result.ID, err
}

func (c *addCommand) refuse(number int, err error) {
	c.refused++
	if len(c.refusals) < maxRefusals {
		c.refusals = append(c.refusals, fmt.Errorf("%s: line %d: %w", c.name, number, err))
	}
}

// printIDs prints ids as soon as they are stored. Under --json they are items of one array, which endIDs closes.
func (c *addCommand) printIDs(ids []string) {
	for _, id := range ids {
		switch {
		case !c.json:
			c.say("%s", id)
		case c.stored == 0:
			_, _ = fmt.Fprintf(c.out, "[\n  %q", id)
		default:
			_, _ = fmt.Fprintf(c.out, ",\n  %q", id)
		}
		c.stored++
	}
}

func (c *addCommand) endIDs() {
	switch {
	case !c.json:
	case c.stored == 0:
		c.say("[]")
	default:
		c.say("\n]")
	}
}
