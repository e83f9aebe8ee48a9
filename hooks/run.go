package hooks

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/proc"
	"kedge/vault"
	"kedge/vault/queue"
)

const (
	// The host cancels SessionEnd after 1.5 s.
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
}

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
		if viaPlugin && installedInSettings(call.Dir) {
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

func run(home vault.Home, input io.Reader, output io.Writer, handle Handler) error {
	began := time.Now()
	payload, err := within(deadline-grace, func() (*Payload, error) { return readPayload(input) })
	if err != nil {
		return fmt.Errorf("reading the input: %w", err)
	}
	limit := deadline - time.Since(began)
	if payload.Event == PreCompact {
		limit = compactionDeadline
	}
	ctx, cancel := context.WithTimeout(context.Background(), limit-grace)
	defer cancel()
	reply, err := within(limit, func() (Reply, error) {
		call := &Call{Payload: payload, Home: home}
		if call.loadSettings(); call.Settings.Capture.Excludes(git.Resolve(call.Dir)) {
			return Reply{}, nil
		}
		reply, err := handle(ctx, call)
		return reply, errors.Join(call.settingsErr, err)
	})
	_, _ = output.Write(reply.encode(payload.Event))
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
		defer func() {
			if cause := recover(); cause != nil {
				o.err = fmt.Errorf("a bug in kedge, which is worth reporting: %v\n%s", cause, debug.Stack())
			}
			done <- o
		}()
		o.value, o.err = work()
	}()
	select {
	case o := <-done:
		return o.value, o.err
	case <-time.After(limit):
		var nothing T
		return nothing, fmt.Errorf("gave up after %s; any work left stays queued", limit.Round(100*time.Millisecond))
	}
}

func (c *Call) loadSettings() {
	if c.Settings, c.settingsErr = lean.Load(); c.settingsErr == nil {
		c.Settings, _, c.settingsErr = c.Settings.In(git.Find(c.Dir).Root)
	}
}

// Unsettled is true when the settings cannot be read. What they would keep out
// is then unknown, so a hook only queues its work.
func (c *Call) Unsettled() bool { return c.settingsErr != nil }

// Signal queues work on the call's transcript, and sees that a watcher runs.
func (c *Call) Signal(kind queue.Kind) error {
	s := queue.Signal{Kind: kind, Dir: c.Dir}
	if kind != queue.Refresh {
		s.Session, s.Transcript = c.Session, c.Transcript
	}
	if err := queue.Send(c.Home, s); err != nil || !c.Settings.Watcher.Autostart || c.Unsettled() {
		return err
	}
	return queue.Wake(c.Home)
}

// installedInSettings makes the plugin's hooks stand back, since the host does
// not merge them with the same hooks in its settings.
func installedInSettings(dir string) bool {
	return slices.ContainsFunc(SettingsFiles(dir), func(path string) bool {
		data, _ := disk.Read(path, MaxPayload)
		return bytes.Contains(data, []byte(CaptureBinary)) && bytes.Contains(data, []byte(RecallBinary))
	})
}

// output is the host's format for a hook's answer.
type output struct {
	Specific *specificOutput `json:"hookSpecificOutput,omitempty"`
	Notice   string          `json:"systemMessage,omitempty"`
}

type specificOutput struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// encode is empty for the events on which any output would change the session:
// on Stop, for one, it forces another turn.
func (r Reply) encode(event string) []byte {
	if r == (Reply{}) {
		return nil
	}
	switch event {
	case PreCompact:
		return []byte(r.Context)
	case SessionStart, UserPromptSubmit, SubagentStart, PostToolUse, PostToolUseFailure:
		out := output{Notice: r.Notice}
		if r.Context != "" {
			out.Specific = &specificOutput{event, r.Context}
		}
		var encoded bytes.Buffer
		encoder := json.NewEncoder(&encoded)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(out)
		return encoded.Bytes()
	}
	return nil
}

// DecodeReply reads what another hook binary printed.
func DecodeReply(printed []byte) (r Reply) {
	var out output
	if json.Unmarshal(printed, &out) == nil && out.Specific != nil {
		r = Reply{out.Specific.Context, out.Notice}
	}
	return r
}
