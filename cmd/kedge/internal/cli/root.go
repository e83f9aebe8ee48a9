// Package cli is the kedge command. It parses, calls and prints; the work is
// done in the packages below it.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
)

// version is set by the release build.
var version = "0.1.0-dev"

const (
	exitFailure = 1
	exitUsage   = 2
)

// usageError is a wrong flag or argument that only running the command shows.
type usageError struct{ error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// errFinding ends a command with status 1, once it has printed why.
var errFinding = errors.New("finding")

// app is what every command shares.
type app struct {
	ctx context.Context
	// out and log drop colour for a pipe or NO_COLOR.
	out, log io.Writer
	json     bool
	// ran is true once the flags and arguments have been accepted.
	ran bool
}

// Main runs the command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt, or one during a question, ends the process at once.
	context.AfterFunc(ctx, stop)
	a := &app{ctx: ctx, out: colorprofile.NewWriter(os.Stdout, os.Environ()), log: colorprofile.NewWriter(os.Stderr, os.Environ())}
	cmd, err := a.root().ExecuteC()
	_, wrongUse := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFinding):
		return exitFailure
	case wrongUse || !a.ran:
		a.note("kedge: %s\nRun `%s --help` for usage.", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	a.note("%s %s", render.Bad("kedge:"), text.Clean(err.Error()))
	return exitFailure
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use: "kedge", Version: version, SilenceUsage: true, SilenceErrors: true, DisableAutoGenTag: true,
		Short: "Memory for coding agents that knows when it has stopped being true",
		Long: "kedge records why decisions were made in Claude Code sessions, checks that the reasons still hold,\n" +
			"and hands the next session the little that it needs. Commands work on the project of the current folder.",
		Example:          "  kedge install\n  kedge search \"why a mutex\"\n  kedge check",
		PersistentPreRun: func(*cobra.Command, []string) { a.ran = true },
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	for _, group := range []struct {
		title    string
		commands []*cobra.Command
	}{
		{"Set up", []*cobra.Command{a.install(), a.uninstall(), a.importFiles(), a.config(), a.pause(), a.resume()}},
		{"Read", []*cobra.Command{a.list(), a.show(), a.search(), a.why(), a.pack(), a.check(), a.impact(), a.export(), a.ui()}},
		{"Write", []*cobra.Command{a.add(), a.mark(), a.concept(), a.work()}},
		{"Review", a.reviewCommands()},
		{"Run", []*cobra.Command{a.status(), a.doctor(), a.watch(), a.distill(), a.reindex(), a.mcp()}},
	} {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title + ":"})
		for _, cmd := range group.commands {
			cmd.GroupID = group.title
			root.AddCommand(cmd)
		}
	}
	root.AddCommand(a.manual())
	root.SetFlagErrorFunc(suggestFlag)
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.Example, completion.Args = "  source <(kedge completion bash)", onlySubcommands
		completion.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	return root
}

// command describes a command whose examples are given one to a line.
func command(use, short, examples string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Example: "  " + strings.ReplaceAll(examples, "\n", "\n  "), Args: args,
		RunE: func(_ *cobra.Command, args []string) error { return run(args) },
	}
}

// inProject runs a command in the project of the current folder.
func (a *app) inProject(run func(w *workspace.Workspace, args []string) error) func([]string) error {
	return func(args []string) error {
		w, err := workspace.Open(".", nil)
		if err != nil {
			return err
		}
		return run(w, args)
	}
}

// viewing is inProject for a command that reads conclusions. It warns of files
// that are being skipped.
func (a *app) viewing(run func(view *workspace.View, args []string) error) func([]string) error {
	return a.inProject(func(w *workspace.Workspace, args []string) error {
		view, err := w.View(a.ctx)
		if err != nil {
			return err
		}
		defer view.Close()
		for _, problem := range view.Problems {
			a.warn("skipped %s", problem)
		}
		return run(view, args)
	})
}

func (a *app) say(format string, args ...any) { _, _ = fmt.Fprintf(a.out, format+"\n", args...) }

// note is for people only, so it goes to standard error.
func (a *app) note(format string, args ...any) { _, _ = fmt.Fprintf(a.log, format+"\n", args...) }

func (a *app) warn(format string, args ...any) {
	a.note("%s %s", render.Warn("warning:"), text.Clean(fmt.Sprintf(format, args...)))
}

// report prints a value as JSON, or has plain print it for people.
func (a *app) report(value any, plain func()) error {
	if !a.json {
		plain()
		return nil
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// either picks one of two wordings.
func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
