package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/hooks"
)

// eachHost returns one field of every host, without the empty ones.
func eachHost(field func(hooks.Host) string) (values []string) {
	for _, host := range hooks.Hosts() {
		if value := field(host); value != "" {
			values = append(values, value)
		}
	}
	return values
}

func hostNames() []string { return eachHost(func(h hooks.Host) string { return h.Name }) }

// either lists alternatives as "a, b or c".
func either(words []string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " or " + words[last]
}

func hostFlag(cmd *cobra.Command, names *[]string, whenAbsent string) {
	cmd.Flags().StringSliceVar(names, "host", nil, either(hostNames())+", once for each; "+whenAbsent)
	_ = cmd.RegisterFlagCompletionFunc("host", cobra.FixedCompletions(hostNames(), cobra.ShellCompDirectiveNoFileComp))
}

func checkHosts(names []string) error {
	for _, name := range names {
		if !slices.Contains(hostNames(), name) {
			return usage("--host is %s, not %q; any other agent can run `kedge mcp`", either(hostNames()), name)
		}
	}
	return nil
}
