package install

import (
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"golang.org/x/mod/semver"

	"kedge/hooks"
	"kedge/hooks/internal/host"
	"kedge/internal/proc"
	"kedge/internal/shell"
)

// event is one of a host's events, and the kedge binary that answers it.
type event struct {
	name, binary string
	timeout      int
	// since is the first client known to accept it, and assumed the version that
	// stands in for a client that does not answer.
	since, assumed string
}

func eventsOf(h host.Installer) []event {
	var all []event
	assumed := h.Settings().AssumedVersion
	for _, e := range h.Events() {
		all = append(all, event{name: e.Name, binary: binaryFor(e.Means), timeout: e.Timeout, since: e.Since, assumed: assumed})
	}
	return all
}

func binaryFor(event string) string {
	switch event {
	case hooks.SessionStart, hooks.UserPromptSubmit, hooks.SubagentStart:
		return hooks.RecallBinary
	}
	return hooks.CaptureBinary
}

// ClientVersion asks the installed client for its version, as "v2.1.3", or returns "".
func ClientVersion(ctx context.Context, command string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, err := proc.Group(ctx, command, "--version").Output()
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).Find(out)
	if err != nil || version == nil {
		return ""
	}
	return "v" + string(version)
}

func (e event) knownTo(version string) bool {
	if version == "" {
		version = e.assumed
	}
	return semver.Compare(version, e.since) >= 0
}

// group and handler are the shape in which hosts list an event's hooks.
type group struct {
	Hooks []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

func binaryPath(dir, name, system string) string {
	if system == "windows" {
		return filepath.Join(dir, name+".exe")
	}
	return filepath.Join(dir, name)
}

// command is one line for a shell, because old clients drop a separate list of
// arguments. On Windows that shell is Git Bash, which takes C:/ but not C:\.
func command(dir, binary, system string) string {
	path := binaryPath(dir, binary, system)
	if system == "windows" {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return lineFor(path)
}

// lineFor runs a binary, and is silent and succeeds where that has gone.
func lineFor(path string) string {
	quoted := shell.Quote(path)
	// Bleve starts goroutines in which a panic cannot be caught, and the status
	// of a panic, 2, would reject the user's prompt.
	if strings.HasSuffix(strings.TrimSuffix(path, ".exe"), hooks.RecallBinary) {
		return quoted + " 2>/dev/null || true"
	}
	// This runs on every tool call, and exec spares the shell a fork.
	return "[ ! -x " + quoted + " ] || exec " + quoted
}

// isOutdated is true for a handler as an earlier release wrote it, which complains if its binary has gone.
func isOutdated(entry any) bool {
	return strings.TrimSuffix(commandOf(entry), " || true") == shell.Quote(binaryOf(entry))
}

func commandOf(entry any) string {
	fields, _ := entry.(map[string]any)
	line, _ := fields["command"].(string)
	return line
}

// binaryOf returns the kedge binary that a handler runs, or "" for another tool's.
func binaryOf(entry any) string {
	steps := shell.Steps(strings.ReplaceAll(commandOf(entry), `'\''`, `'"'"'`))
	if len(steps) == 0 {
		return ""
	}
	path := steps[0][0]
	if path == "[" && len(steps) == 2 && len(steps[1]) == 2 && steps[1][0] == "exec" {
		path = steps[1][1]
	}
	name := strings.TrimSuffix(filepath.Base(path), ".exe")
	if name != hooks.CaptureBinary && name != hooks.RecallBinary {
		return ""
	}
	return path
}

// ours returns kedge's handlers for an event.
func (f *jsonFile) ours(event string) (handlers []any) {
	groups, _ := f.lookup("hooks", event).([]any)
	for _, g := range groups {
		fields, _ := g.(map[string]any)
		entries, _ := fields["hooks"].([]any)
		for _, entry := range entries {
			if binaryOf(entry) != "" {
				handlers = append(handlers, entry)
			}
		}
	}
	return handlers
}

func (f *jsonFile) eventNames() []string {
	registered, _ := f.lookup("hooks").(map[string]any)
	return slices.Sorted(maps.Keys(registered))
}

func (f *jsonFile) hasHooks() bool {
	return slices.ContainsFunc(f.eventNames(), func(name string) bool { return len(f.ours(name)) > 0 })
}

func (f *jsonFile) unregister(event string) {
	isOurs := func(entry *hujson.Value) bool { return binaryOf(decode(entry)) != "" }
	// A group goes if kedge's handlers were all that it had.
	emptied := pull(f.get("hooks", event), func(g *hujson.Value) bool { return pull(member(g, "hooks"), isOurs) })
	if emptied {
		f.remove("hooks", event)
	}
}

// update rewrites the outdated lines, each with the binary that it had.
func (f *jsonFile) update(events []event) error {
	for _, e := range events {
		present := f.ours(e.name)
		if len(present) != 1 || !isOutdated(present[0]) {
			continue
		}
		wanted := handler{Type: "command", Command: lineFor(binaryOf(present[0])), Timeout: e.timeout}
		f.unregister(e.name)
		if err := f.push(group{Hooks: []handler{wanted}}, "hooks", e.name); err != nil {
			return err
		}
	}
	return nil
}

// register leaves each event with exactly one handler of kedge's, or none if
// the client does not know the event. It returns the events that have one.
func (f *jsonFile) register(events []event, dir, version string) (names []string, err error) {
	for _, e := range events {
		present := f.ours(e.name)
		// A client that does not answer now may well have known the event before.
		knownBefore := version == "" && len(present) > 0
		if !e.knownTo(version) && !knownBefore {
			f.unregister(e.name)
			continue
		}
		names = append(names, e.name)
		wanted := handler{Type: "command", Command: command(dir, e.binary, runtime.GOOS), Timeout: e.timeout}
		if len(present) == 1 && commandOf(present[0]) == wanted.Command {
			continue
		}
		f.unregister(e.name)
		if err := f.push(group{Hooks: []handler{wanted}}, "hooks", e.name); err != nil {
			return nil, err
		}
	}
	return names, nil
}
