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
	"kedge/internal/proc"
	"kedge/internal/shell"
)

type event struct {
	name, binary string
	// since is the first client known to accept it. Before 2.1.101, one unknown
	// event makes the client ignore the whole file.
	since string
}

var events = []event{
	{hooks.SessionStart, hooks.RecallBinary, "v1.0.62"},
	{hooks.UserPromptSubmit, hooks.RecallBinary, "v1.0.54"},
	{hooks.SubagentStart, hooks.RecallBinary, "v2.0.43"},
	{hooks.PostToolUse, hooks.CaptureBinary, "v1.0.38"},
	{hooks.PostToolUseFailure, hooks.CaptureBinary, "v2.0.76"},
	{hooks.Stop, hooks.CaptureBinary, "v1.0.38"},
	{hooks.StopFailure, hooks.CaptureBinary, "v2.1.78"},
	{hooks.SubagentStop, hooks.CaptureBinary, "v1.0.41"},
	{hooks.PreCompact, hooks.CaptureBinary, "v1.0.48"},
	{hooks.PostCompact, hooks.CaptureBinary, "v2.1.76"},
	{hooks.SessionEnd, hooks.CaptureBinary, "v1.0.85"},
}

// assumedVersion stands in for a client that does not answer.
const assumedVersion = "v2.0.76"

// ClientVersion asks the installed client for its version, as "v2.1.3", or returns "".
func ClientVersion(ctx context.Context, command string) string {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, err := proc.Group(ctx, command, "--version").Output()
	if version := regexp.MustCompile(`\d+\.\d+\.\d+`).Find(out); err == nil && version != nil {
		return "v" + string(version)
	}
	return ""
}

func (e event) knownTo(version string) bool {
	if version == "" {
		version = assumedVersion
	}
	return semver.Compare(version, e.since) >= 0
}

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

// command is in shell form, because old clients drop the arguments of the other.
// On Windows that shell is Git Bash, which takes C:/ but not C:\.
func command(dir, binary, system string) string {
	path := binaryPath(dir, binary, system)
	if system == "windows" {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	// Bleve starts goroutines in which a panic cannot be caught, and the status
	// of a panic, 2, would reject the user's prompt.
	if binary == hooks.RecallBinary {
		return shell.Quote(path) + " || true"
	}
	return shell.Quote(path)
}

func (e event) group(dir string) group {
	h := handler{Type: "command", Command: command(dir, e.binary, runtime.GOOS), Timeout: 5}
	if e.name == hooks.PreCompact {
		h.Timeout = 20
	}
	return group{[]handler{h}}
}

// binaryOf returns the kedge binary that a handler runs, or "" for another tool's.
func binaryOf(entry any) string {
	fields, _ := entry.(map[string]any)
	line, _ := fields["command"].(string)
	steps := shell.Steps(strings.ReplaceAll(line, `'\''`, `'"'"'`))
	if len(steps) == 0 {
		return ""
	}
	path := steps[0][0]
	if name := strings.TrimSuffix(filepath.Base(path), ".exe"); name != hooks.CaptureBinary && name != hooks.RecallBinary {
		return ""
	}
	return path
}

// ours returns kedge's handlers for an event.
func (f *jsonFile) ours(event string) (handlers []any) {
	groups, _ := decode(f.get("hooks", event)).([]any)
	for _, g := range groups {
		fields, _ := g.(map[string]any)
		entries, _ := fields["hooks"].([]any)
		handlers = append(handlers, slices.DeleteFunc(entries, func(entry any) bool { return binaryOf(entry) == "" })...)
	}
	return handlers
}

func (f *jsonFile) eventNames() []string {
	registered, _ := decode(f.get("hooks")).(map[string]any)
	return slices.Sorted(maps.Keys(registered))
}

func (f *jsonFile) hasHooks() bool {
	return slices.ContainsFunc(f.eventNames(), func(name string) bool { return len(f.ours(name)) > 0 })
}

func (f *jsonFile) unregister(event string) {
	emptied := pull(f.get("hooks", event), func(g *hujson.Value) bool {
		return pull(member(g, "hooks"), func(entry *hujson.Value) bool { return binaryOf(decode(entry)) != "" })
	})
	if emptied {
		f.remove("hooks", event)
	}
}

// register leaves each event with exactly one handler of kedge's, or none if
// the client does not know the event. It returns the events that have one.
func (f *jsonFile) register(dir, version string) (names []string, err error) {
	for _, e := range events {
		wanted, present := e.group(dir), f.ours(e.name)
		current := len(present) == 1 && present[0].(map[string]any)["command"] == wanted.Hooks[0].Command
		// A client that does not answer now may well have known the event before.
		known := e.knownTo(version) || version == "" && len(present) > 0
		if !current || !known {
			f.unregister(e.name)
		}
		if known && !current {
			if err := f.push(wanted, "hooks", e.name); err != nil {
				return nil, err
			}
		}
		if known {
			names = append(names, e.name)
		}
	}
	return names, nil
}
