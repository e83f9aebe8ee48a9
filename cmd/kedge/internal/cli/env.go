package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/charmbracelet/colorprofile"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/internal/text"
)

// env is what every command shares.
type env struct {
	ctx context.Context
	// out and log are standard output and error. They drop colour for a pipe or NO_COLOR.
	out, log io.Writer
	// answers is standard input, for questions.
	answers *bufio.Reader
	// json is the --json flag.
	json bool
	// unmasked keeps the user's patterns from being applied to the output.
	unmasked bool
}

func newEnv(ctx context.Context) *env {
	e := &env{ctx: ctx, answers: bufio.NewReader(os.Stdin)}
	e.out = screen{colorprofile.NewWriter(os.Stdout, os.Environ()), e}
	e.log = screen{colorprofile.NewWriter(os.Stderr, os.Environ()), e}
	return e
}

// runFunc is the RunE of a cobra command.
type runFunc = func(cmd *cobra.Command, args []string) error

// withProject gives a command the project of the current folder.
func withProject(run func(w *workspace.Workspace, args []string) error) runFunc {
	return func(_ *cobra.Command, args []string) error {
		w, err := workspace.Open(".", nil)
		if err != nil {
			return err
		}
		return run(w, args)
	}
}

// withAdmission is withProject for a command that stores its caller's words. An agent's must pass its session's policy.
func (e *env) withAdmission(run func(w *workspace.Workspace, args []string) error) runFunc {
	return withProject(func(w *workspace.Workspace, args []string) error {
		if err := w.Admit(e.ctx, hooks.FindCaller(nil)); err != nil {
			return err
		}
		return run(w, args)
	})
}

// withView gives a command the conclusions of the current folder's project.
func (e *env) withView(run viewFunc) runFunc { return e.viewing((*workspace.Workspace).View, run) }

// withQuickView is withView for a command that reads only a few of them.
func (e *env) withQuickView(run viewFunc) runFunc {
	return e.viewing((*workspace.Workspace).QuickView, run)
}

type viewFunc func(view *workspace.View, args []string) error

func (e *env) viewing(open func(*workspace.Workspace, context.Context) (*workspace.View, error), run viewFunc) runFunc {
	return withProject(func(w *workspace.Workspace, args []string) error {
		view, err := e.warnOfSkipped(open(w, e.ctx))
		if err != nil {
			return err
		}
		defer view.Close()
		return run(view, args)
	})
}

// openView reads a project's conclusions, and warns of the files that it skipped.
// The caller closes the view.
func (e *env) openView(w *workspace.Workspace) (*workspace.View, error) {
	return e.warnOfSkipped(w.View(e.ctx))
}

func (e *env) warnOfSkipped(view *workspace.View, err error) (*workspace.View, error) {
	if err != nil {
		return nil, err
	}
	for _, problem := range view.Problems {
		e.warn("skipped %s", problem)
	}
	return view, nil
}

// say prints a line of a command's result.
func (e *env) say(format string, args ...any) { _, _ = fmt.Fprintf(e.out, format+"\n", args...) }

// note prints a line that is for people only, so it goes to standard error.
func (e *env) note(format string, args ...any) { _, _ = fmt.Fprintf(e.log, format+"\n", args...) }

func (e *env) warn(format string, args ...any) {
	e.note("%s %s", render.Warn("warning:"), text.Clean(fmt.Sprintf(format, args...)))
}

// report prints value under --json, and otherwise calls plain to print it for people.
func (e *env) report(value any, plain func()) error {
	if e.json {
		return e.printJSON(value)
	}
	plain()
	return nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }
