package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/mcp"
	"kedge/hooks"
	"kedge/hooks/install"
)

type mcpCommand struct {
	*env
	viaPlugin bool
}

func newMCP(e *env) *cobra.Command {
	c := &mcpCommand{env: e}
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Serve kedge's tools to an agent over stdio",
		Example: examples(eachHost(nil, func(h hooks.Host) string { return h.AddServer })...),
		Args:    cobra.NoArgs,
		RunE:    c.run,
	}
	cmd.Flags().BoolVar(&c.viaPlugin, "plugin", false, "offer no tools if kedge is also installed directly")
	_ = cmd.Flags().MarkHidden("plugin")
	return cmd
}

func (c *mcpCommand) run(*cobra.Command, []string) error {
	dir := cmp.Or(hooks.FindCaller(nil).Dir, ".")
	duplicate := c.viaPlugin && len(install.Inspect(dir, "").Files) > 0
	return mcp.Serve(c.ctx, dir, version, duplicate)
}
