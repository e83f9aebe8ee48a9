package cli

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"kedge/hooks"
	"kedge/internal/disk"
)

// eachHost returns one field of the named hosts, or with no names of all, without the empty ones.
func eachHost(names []string, field func(hooks.Host) string) (values []string) {
	for _, host := range hooks.Hosts() {
		value := field(host)
		if value != "" && (len(names) == 0 || slices.Contains(names, host.Name)) {
			values = append(values, value)
		}
	}
	return values
}

func hostNames() []string { return eachHost(nil, func(h hooks.Host) string { return h.Name }) }

func isDefaultHost(name string) bool { return name == hooks.DefaultHost().Name }

func hostTitles(names []string) []string {
	return eachHost(names, func(h hooks.Host) string { return h.Title })
}

// thinkingSettings names the settings that put the model's reasoning in transcripts.
func thinkingSettings(names []string) []string {
	return eachHost(names, func(h hooks.Host) string {
		if h.ThinkingSetting == "" {
			return ""
		}
		return h.ThinkingSetting + " in " + h.Title + "'s settings"
	})
}

// foundHosts lists those whose client is on the PATH, or has left sessions.
func foundHosts() []hooks.Host {
	return slices.DeleteFunc(hooks.Hosts(), func(h hooks.Host) bool {
		_, err := exec.LookPath(h.Command)
		return err != nil && !disk.Exists(h.Histories)
	})
}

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
