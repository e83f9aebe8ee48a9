package install

import (
	"cmp"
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
	"kedge/hooks/internal/hosts"
	"kedge/internal/proc"
	"kedge/internal/shell"
)

// event is one of a host's events, and the kedge binary that answers it.
type event struct {
	name, matcher, binary string
	timeout               int
	// host is the name that the hook's line passes. The default host's passes none.
	host string
	// guarded is true if the line must succeed whatever becomes of the binary.
	guarded bool
	// since is the first client known to accept it, and assumed the version that
	// stands in for a client that does not answer.
	since, assumed string
}

func eventsOf(h hosts.Row) []event {
	var all []event
	settings := h.Settings()
	for _, e := range h.Events() {
		binary := binaryFor(e.Means)
		all = append(all, event{
			name:    e.Name,
			matcher: e.Matcher,
			binary:  binary,
			timeout: e.Timeout,
			host:    hosts.Label(h),
			// Bleve starts goroutines in which a panic cannot be caught, and the status
			// of a panic, 2, would reject the user's prompt.
			guarded: settings.FailureBlocks || binary == hooks.RecallBinary,
			since:   e.Since,
			assumed: settings.AssumedVersion,
		})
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
	Matcher string    `json:"matcher,omitempty"`
	Hooks   []handler `json:"hooks"`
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
func (e event) command(dir, system string) string {
	path := binaryPath(dir, e.binary, system)
	if system == "windows" {
		path = strings.ReplaceAll(path, `\`, "/")
	}
	return e.lineFor(path)
}

// lineFor runs a binary, and is silent and succeeds where that has gone.
func (e event) lineFor(path string) string {
	quoted := shell.Quote(path)
	call := quoted
	if e.host != "" {
		call += " --host " + e.host
	}
	if e.guarded {
		return call + " 2>/dev/null || true"
	}
	// This runs on every tool call, and exec spares the shell a fork.
	return "[ ! -x " + quoted + " ] || exec " + call
}

// namesHost is false for a handler that was copied from another host's settings.
func (e event) namesHost(entry any) bool {
	_, rest, _ := strings.Cut(commandOf(entry), " --host ")
	name, _, _ := strings.Cut(rest, " ")
	return cmp.Or(name, hosts.Default().Profile().Name) == hosts.Named(e.host).Profile().Name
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
	if path == "[" && len(steps) == 2 && len(steps[1]) >= 2 && steps[1][0] == "exec" {
		path = steps[1][1]
	}
	name := strings.TrimSuffix(filepath.Base(path), ".exe")
	if name != hooks.CaptureBinary && name != hooks.RecallBinary {
		return ""
	}
	return path
}

// placed is a handler and where it stands.
type placed struct {
	host.Handler
	value *hujson.Value
}

func (h placed) isOurs() bool { return binaryOf(decode(h.value)) != "" }

// handlers returns every tool's handlers for an event.
func (f *jsonFile) handlers(event string) (all []placed) {
	groups := elements(f.get("hooks", event))
	for g := range groups {
		entries := elements(member(&groups[g], "hooks"))
		for i := range entries {
			all = append(all, placed{host.Handler{File: f.path, Event: event, Group: g, Index: i}, &entries[i]})
		}
	}
	return all
}

// ours returns kedge's handlers for an event.
func (f *jsonFile) ours(event string) (handlers []any) {
	for _, h := range f.handlers(event) {
		if h.isOurs() {
			handlers = append(handlers, decode(h.value))
		}
	}
	return handlers
}

// place makes line kedge's one handler for an event. It moves no other handler if it
// can help it, since a host may tie its user's approval to a handler's position.
func (f *jsonFile) place(e event, line string) error {
	wanted := handler{Type: "command", Command: line, Timeout: e.timeout}
	present := slices.DeleteFunc(f.handlers(e.name), func(h placed) bool { return !h.isOurs() })
	if len(present) == 1 {
		const depth = 5
		present[0].value.Value = f.encode(wanted, depth).Value
		return nil
	}
	if len(present) > 1 {
		f.unregister(e.name)
	}
	return f.push(group{Matcher: e.matcher, Hooks: []handler{wanted}}, "hooks", e.name)
}

// othersFollow is true if taking kedge's handlers out would move another tool's.
func (f *jsonFile) othersFollow() bool {
	return slices.ContainsFunc(f.eventNames(), func(name string) bool {
		all := f.handlers(name)
		first := slices.IndexFunc(all, placed.isOurs)
		return first >= 0 && slices.ContainsFunc(all[first:], func(h placed) bool { return !h.isOurs() })
	})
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
		if err := f.place(e, e.lineFor(binaryOf(present[0]))); err != nil {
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
		line := e.command(dir, runtime.GOOS)
		if len(present) == 1 && commandOf(present[0]) == line {
			continue
		}
		if err := f.place(e, line); err != nil {
			return nil, err
		}
	}
	return names, nil
}
