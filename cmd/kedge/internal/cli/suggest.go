package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kedge/internal/text"
)

// withNearest adds to err the choice that word may be a misspelling of.
func withNearest(err error, word string, choices []string) error {
	if nearest := text.Nearest(word, choices); nearest != "" {
		return fmt.Errorf("%w: did you mean %s?", err, nearest)
	}
	return err
}

// onlySubcommands is cobra.NoArgs with a suggestion, which cobra gives only at the top.
func onlySubcommands(cmd *cobra.Command, args []string) error {
	err := cobra.NoArgs(cmd, args)
	if err == nil {
		return nil
	}
	var names []string
	for _, child := range cmd.Commands() {
		names = append(names, child.Name())
	}
	return withNearest(err, args[0], names)
}

func suggestFlag(cmd *cobra.Command, err error) error {
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return withNearest(err, strings.TrimPrefix(err.Error(), "unknown flag: "), names)
}
