// Package cli is the kedge command. It parses, calls and prints; the work is
// done in the packages below it.
//
// Each command is a file named cmd_NAME.go, which holds its help, its flags and
// its run function, and a row in commands.go. What commands share is in env.go.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/render"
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

// Main runs the command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second interrupt, or one during a question, ends the process at once.
	context.AfterFunc(ctx, stop)

	e := newEnv(ctx)
	root := newRoot(e)
	// Cobra gives its own complaints no type. They all come before a command starts.
	started := false
	root.PersistentPreRun = func(cmd *cobra.Command, _ []string) {
		started = true
		e.unmasked = showsPatterns(cmd)
	}

	cmd, err := root.ExecuteC()
	_, wrongUse := errors.AsType[usageError](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, errFinding):
		return exitFailure
	case wrongUse || !started:
		e.note("kedge: %s\nRun `%s --help` for usage.", strings.TrimSpace(err.Error()), cmd.CommandPath())
		return exitUsage
	}
	e.note("%s %s", render.Bad("kedge:"), text.Clean(err.Error()))
	return exitFailure
}

func newRoot(e *env) *cobra.Command {
	root := &cobra.Command{
		Use:   "kedge",
		Short: "Memory for coding agents that knows when it has stopped being true",
		Long: "kedge records why decisions were made in " + either(hostTitles(nil)) + " sessions,\n" +
			"checks that the reasons still hold, and hands the next session the little that it needs.\n" +
			"Commands work on the project of the current folder.",
		Example:           examples("kedge install", `kedge search "why a mutex"`, "kedge check"),
		Version:           version,
		SilenceUsage:      true,
		SilenceErrors:     true,
		DisableAutoGenTag: true,
	}
	root.PersistentFlags().BoolVar(&e.json, "json", false, "print JSON")
	root.SetFlagErrorFunc(suggestFlag)
	for _, row := range commands {
		if row.group != noGroup && !root.ContainsGroup(row.group) {
			root.AddGroup(&cobra.Group{ID: row.group, Title: row.group + ":"})
		}
		cmd := row.build(e)
		cmd.GroupID = row.group
		root.AddCommand(cmd)
	}
	addCompletionCommand(root)
	return root
}

// examples formats a command's examples, one to a line.
func examples(lines ...string) string { return "  " + strings.Join(lines, "\n  ") }
