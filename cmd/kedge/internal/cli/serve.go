package cli

import (
	"cmp"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"kedge/cmd/kedge/internal/mcp"
	"kedge/cmd/kedge/internal/ui"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks/install"
)

func (a *app) ui() *cobra.Command {
	var noOpen bool
	cmd := command("ui", "Open a local page that shows why, and what stopped holding", "kedge ui\nkedge ui --no-open", cobra.NoArgs,
		a.inProject(func(w *workspace.Workspace, _ []string) error { return ui.Serve(a.ctx, w, !noOpen, os.Stdout) }))
	cmd.Flags().BoolVar(&noOpen, "no-open", false, "only print the address")
	return cmd
}

func (a *app) mcp() *cobra.Command {
	var viaPlugin bool
	cmd := command("mcp", "Serve kedge's tools to an agent over stdio", "claude mcp add kedge -- kedge mcp", cobra.NoArgs, func([]string) error {
		dir := cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), ".")
		return mcp.Serve(a.ctx, dir, version, viaPlugin && len(install.Inspect(dir, "").Files) > 0)
	})
	cmd.Flags().BoolVar(&viaPlugin, "plugin", false, "offer no tools if kedge is also installed directly")
	_ = cmd.Flags().MarkHidden("plugin")
	return cmd
}

// manual is for the release build.
func (a *app) manual() *cobra.Command {
	cmd := command("man DIR", "Write the man pages", "kedge man man/", cobra.ExactArgs(1), nil)
	cmd.Hidden = true
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := os.MkdirAll(args[0], 0o755); err != nil {
			return err
		}
		return doc.GenManTree(cmd.Root(), &doc.GenManHeader{Section: "1", Source: "kedge " + version}, args[0])
	}
	return cmd
}
