package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"kedge/config/lean"
	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/guard"
	"kedge/internal/policy"
	"kedge/internal/proc"
	"kedge/vault"
	"kedge/vault/queue"
)

const (
	// A host may cancel SessionEnd after 1.5 s.
	deadline = 1300 * time.Millisecond
	// Compaction takes far longer anyway, and what is not read by then cannot be restored.
	compactionDeadline = 15 * time.Second
	// A handler's context ends this long before the deadline, to leave time to answer.
	grace = 300 * time.Millisecond
)

// Call is one run of a hook.
type Call struct {
	*Payload
	Home     vault.Home
	Settings lean.Settings

	settingsErr error
	// unrecorded is true if other readers could not be told what this session keeps out.
	unrecorded bool
	draft      atomic.Pointer[Reply]
}

// Draft sets what is printed if the handler runs out of time or panics.
func (c *Call) Draft(reply Reply) { c.draft.Store(&reply) }

// Reply is what a hook has to say.
type Reply struct {
	// Context goes to the model, and Notice to the user alone.
	Context, Notice string
}

// Handler answers a call. Its reply is used even when it returns an error.
type Handler func(ctx context.Context, call *Call) (Reply, error)

// Run is the whole of a hook's main function. It returns within a deadline and
// without a panic, and prints only what the host allows for the event.
func Run(name string, handle Handler) {
	home, err := vault.FindHome()
	if err != nil || os.Getenv(proc.GuardVariable) != "" {
		return
	}
	// Writing to a host that has gone must not end the process with a signal.
	signal.Ignore(syscall.SIGPIPE)
	viaPlugin := slices.Contains(os.Args[1:], "--plugin")
	report := run(home, os.Stdin, os.Stdout, func(ctx context.Context, call *Call) (Reply, error) {
		if viaPlugin && installedInSettings(call.Payload) {
			return Reply{}, nil
		}
		return handle(ctx, call)
	})
	if report != nil {
		// A disk that hangs must not hold the hook either.
		_, _ = within(grace, func() (any, error) {
			home.Report(name, report)
			return nil, nil
		})
	}
}

// hostOf returns the host that a hook's line names with --host. The default host's line names none.
func hostOf(args []string) (hosts.Row, error) {
	for i, arg := range args {
		if name, joined := strings.CutPrefix(arg, "--host="); joined {
			return hosts.Find(name)
		}
		if arg == "--host" && i+1 < len(args) {
			return hosts.Find(args[i+1])
		}
	}
	return hosts.Default(), nil
}

func run(home vault.Home, input io.Reader, output io.Writer, handle Handler) error {
	began := time.Now()
	h, err := hostOf(os.Args[1:])
	if err != nil {
		return fmt.Errorf("the hook was ignored, since %w: correct its line, or run `kedge install` again", err)
	}
	payload, err := within(deadline-grace, func() (*Payload, error) { return readPayload(h, input) })
	if err != nil {
		return fmt.Errorf("reading the input: %w", err)
	}
	limit := deadline - time.Since(began)
	if payload.Event == PreCompact {
		limit = compactionDeadline
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit-grace)
	defer cancel()
	call := &Call{Payload: payload, Home: home}
	reply, err := within(limit, func() (Reply, error) {
		rules := call.loadPolicy()
		if rules.Excluded {
			return Reply{}, nil
		}
		reply, err := handle(ctx, call)
		if rules.Paused && call.startsSession() {
			reply.Notice = strings.TrimSpace("kedge: " + rules.Notice() + "\n" + reply.Notice)
		}
		return reply, errors.Join(call.settingsErr, err)
	})
	if draft := call.draft.Load(); draft != nil && err != nil && reply == (Reply{}) {
		reply = *draft
	}
	encoded := hosts.Named(payload.Host).Encode(payload.Event, host.Reply(reply))
	_, _ = output.Write(encoded)
	if err != nil {
		return fmt.Errorf("%s: %w", payload.Event, err)
	}
	return nil
}

// within runs work, turning a panic into an error, and gives up on it after a limit.
func within[T any](limit time.Duration, work func() (T, error)) (T, error) {
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		o.err = guard.Run(func() (err error) {
			o.value, err = work()
			return err
		})
		done <- o
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-time.After(limit):
		var nothing T
		return nothing, fmt.Errorf("gave up after %s; any work left stays queued", limit.Round(100*time.Millisecond))
	}
}

// loadPolicy sets the call's settings, and records for later readers what only a hook can see.
func (c *Call) loadPolicy() policy.Policy {
	rules, err := c.readPolicy()
	recordErr := rules.Record(c.Home, policy.Session{ID: c.Session, Dir: c.Dir, Transcript: c.Transcript})
	c.unrecorded = recordErr != nil
	c.settingsErr = errors.Join(err, recordErr)
	return rules
}

func (c *Call) readPolicy() (rules policy.Policy, err error) {
	c.Settings, err = lean.Load()
	if err != nil {
		return rules, err
	}
	rules, err = policy.For(c.Home, c.Settings.Capture, c.Dir)
	if c.started != "" && (rules.Excludes(c.started) || c.Settings.Capture.Excludes(c.started)) {
		// Such a session stays excluded wherever it goes.
		c.Dir = c.started
		rules.Excluded = true
	}
	if err != nil {
		// An exclusion or a pause of the user's holds whatever else is wrong.
		rules.Excluded = c.Settings.Capture.Excludes(git.Resolve(c.Dir))
		rules.Paused = c.Settings.Capture.Paused
		return rules, err
	}
	c.Settings, _, err = c.Settings.In(rules.Root())
	c.Settings.Capture = rules.Capture
	return rules, err
}

// In returns the call as if its session had started in a repository below its folder, under the
// settings of both. It is nil if that one is excluded, or its settings cannot be read.
func (c *Call) In(root string) *Call {
	rules, err := policy.For(c.Home, c.Settings.Capture, root)
	if err != nil || rules.Excluded {
		return nil
	}
	settings, _, err := c.Settings.In(root)
	if err != nil {
		return nil
	}
	settings.Capture = rules.Capture
	payload := *c.Payload
	payload.Dir = root
	return &Call{Payload: &payload, Home: c.Home, Settings: settings, unrecorded: c.unrecorded}
}

func (c *Call) startsSession() bool {
	return c.Event == SessionStart && !hosts.Named(c.Host).Decode(c.Raw).Compacted
}

// Unsettled is true when the settings cannot be read. What they would keep out
// is then unknown, so a hook only queues its work.
func (c *Call) Unsettled() bool { return c.settingsErr != nil }

// Signal queues work on the call's transcript, and sees that a watcher runs.
func (c *Call) Signal(kind queue.Kind) error {
	if c.unrecorded {
		return nil
	}
	s := queue.Signal{Kind: kind, Dir: c.Dir}
	if kind != queue.Refresh {
		s.Session = c.Session
		s.Transcript = c.Transcript
	}
	if err := queue.Send(c.Home, s); err != nil {
		return err
	}
	if !c.Settings.Watcher.Autostart || c.Unsettled() {
		return nil
	}
	return Wake(c.Home)
}

// installedInSettings makes the plugin's hooks stand back, since the host does
// not merge them with the same hooks in its settings.
func installedInSettings(p *Payload) bool {
	return slices.ContainsFunc(hosts.Named(p.Host).SettingsFiles(p.Dir), func(path string) bool {
		data, _ := disk.Read(path, MaxPayload)
		return bytes.Contains(data, []byte(CaptureBinary)) && bytes.Contains(data, []byte(RecallBinary))
	})
}
