package cli

import (
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// newMan is for the release build, and so is hidden.
func newMan(*env) *cobra.Command {
	return &cobra.Command{
		Use:     "man DIR",
		Short:   "Write the man pages",
		Example: examples("kedge man man/"),
		Args:    cobra.ExactArgs(1),
		Hidden:  true,
		RunE:    writeManPages,
	}
}

func writeManPages(cmd *cobra.Command, args []string) error {
	dir := args[0]
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return doc.GenManTree(cmd.Root(), &doc.GenManHeader{Section: "1", Source: "kedge " + version}, dir)
}
