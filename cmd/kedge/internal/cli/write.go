package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

const maxInput = 256 << 20

// byAgent is true when the agent's shell runs kedge. Only a person can keep.
func byAgent() bool {
	return os.Getenv("CLAUDE_CODE_SESSION_ID") != "" || os.Getenv("CLAUDECODE") == "1"
}

func readInput(args []string) (name, content string, err error) {
	var data []byte
	if len(args) > 0 && args[0] != "-" {
		if data, err = disk.Read(args[0], maxInput); err != nil {
			err = fmt.Errorf("%w: give a file of JSON lines, or use `kedge mark` for plain words", err)
		}
		return args[0], text.Decode(data), err
	}
	if isTerminal(os.Stdin) {
		return "", "", usage("give a file, or pipe proposals in")
	}
	if data, err = io.ReadAll(io.LimitReader(os.Stdin, maxInput+1)); len(data) > maxInput {
		err = fmt.Errorf("the input is larger than the limit of %d MiB: add it in parts", maxInput>>20)
	}
	return "stdin", text.Decode(data), err
}

func (a *app) add() *cobra.Command {
	var keep bool
	cmd := command("add [FILE]", "Add proposals, one JSON object a line, and print their ids",
		`echo '{"kind":"decision","claim":"Jobs are locked with a mutex.","why":"There is one worker.",`+
			`"premises":[{"text":"One worker runs.","check":{"kind":"key","file":"values.yaml","key":"worker.replicas","value":"1"}}]}' | kedge add --keep`+
			"\nkedge add proposals.jsonl", cobra.MaximumNArgs(1),
		a.inProject(func(w *workspace.Workspace, args []string) error {
			name, content, err := readInput(args)
			if err != nil {
				return err
			}
			ids, refused := []string{}, []error{}
			err = w.Write(a.ctx, func(writer *boundary.Writer) error {
				for number, line := range proposalLines(content) {
					if line = strings.TrimSpace(line); line == "" || text.HasAnyPrefix(line, "#", "//") {
						continue
					}
					proposal, err := vault.DecodeProposal([]byte(line))
					var result boundary.Result
					if err == nil {
						result, err = writer.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Keep: keep})
					}
					if err == nil {
						ids = append(ids, result.ID)
					} else if len(refused) < 50 {
						refused = append(refused, fmt.Errorf("%s: line %d: %w", name, number+1, err))
					}
				}
				return a.ctx.Err()
			})
			if err != nil {
				return err
			}
			if len(refused) > 0 && len(ids) > 0 {
				refused = append(refused, errors.New("the other lines were stored; adding them again makes no duplicate"))
			}
			return errors.Join(append(refused, a.printIDs(ids...))...)
		}))
	cmd.Flags().BoolVar(&keep, "keep", false, "store them as reviewed")
	return cmd
}

// proposalLines also takes one object that is spread over several lines.
func proposalLines(content string) []string {
	if strings.HasPrefix(strings.TrimSpace(content), "{") && len(content) <= vault.MaxNote && json.Valid([]byte(content)) {
		return []string{content}
	}
	return strings.Split(content, "\n")
}

func (a *app) printIDs(ids ...string) error {
	return a.report(ids, func() {
		if len(ids) > 0 {
			a.say("%s", strings.Join(ids, "\n"))
		}
	})
}

func (a *app) mark() *cobra.Command {
	var m boundary.Mark
	var file string
	cmd := command("mark TEXT...", "Record a decision in plain words",
		"kedge mark \"chose Postgres over SQLite because two services write\"\nkedge mark --supersedes 7k3m \"jobs take a database lock because three workers run\"",
		cobra.ArbitraryArgs, a.inProject(func(w *workspace.Workspace, args []string) error {
			if m.Decided = strings.Join(args, " "); (file == "") == (len(args) == 0) {
				return usage("give either the words or --file")
			}
			if file != "" {
				_, content, err := readInput([]string{file})
				if err == nil {
					err = json.Unmarshal([]byte(content), &m)
				}
				if err != nil {
					return fmt.Errorf(`%s: %w: it must hold {"decided", "why", "uncertain", "concept"}`, file, err)
				}
			}
			from, err := boundary.Source{Origin: vault.ByPerson, Keep: true}, error(nil)
			if byAgent() {
				from, err = w.Source(a.ctx, workspace.Caller{Session: os.Getenv("CLAUDE_CODE_SESSION_ID")})
			}
			var result boundary.Result
			if err == nil {
				err = w.Write(a.ctx, func(writer *boundary.Writer) (err error) {
					result, err = writer.Mark(m, from)
					return err
				})
			}
			if err != nil {
				return err
			}
			return a.printIDs(result.ID)
		}))
	cmd.Flags().StringVar(&m.Why, "why", "", "the reason, if the words do not give it after \"because\"")
	cmd.Flags().StringVar(&m.Uncertain, "uncertain", "", "what is still in doubt")
	cmd.Flags().StringVar(&m.Concept, "concept", "", "the concept that it is about")
	cmd.Flags().StringVar(&m.Supersedes, "supersedes", "", "the conclusion that it replaces")
	cmd.Flags().StringVar(&file, "file", "", "read the mark from a JSON file, or - for standard input")
	_ = cmd.RegisterFlagCompletionFunc("supersedes", a.completeIDs)
	return cmd
}
