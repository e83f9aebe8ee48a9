// Package hooks has the runner that makes sure that a hook cannot hurt a session,
// and answers what the rest of kedge asks about hosts, the coding agents that
// run the hooks. Each host's own names are in one package under internal.
package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/git"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// The events that kedge listens to.
const (
	SessionStart       = host.SessionStart
	UserPromptSubmit   = host.UserPromptSubmit
	SubagentStart      = host.SubagentStart
	PostToolUse        = host.PostToolUse
	PostToolUseFailure = host.PostToolUseFailure
	Stop               = host.Stop
	StopFailure        = host.StopFailure
	SubagentStop       = host.SubagentStop
	PreCompact         = host.PreCompact
	PostCompact        = host.PostCompact
	SessionEnd         = host.SessionEnd
)

// The hook binaries.
const (
	CaptureBinary = "kedge-capture"
	RecallBinary  = "kedge-recall"
)

// MaxPayload is the size limit of a hook's input.
const MaxPayload = 16 << 20

// Payload is what the host tells a hook. All of it is untrusted.
type Payload struct {
	Event string
	// Session and Agent are safe as file names. Agent is set inside a subagent.
	Session, Agent string
	// Transcript is the main thread's, even inside a subagent.
	Transcript string
	// Dir is the project's folder.
	Dir string
	// Raw is the JSON, for the fields of one event.
	Raw string
	// Host names the host that sent it. Empty means the default.
	Host string

	// started is the folder that the session began in, if the host says.
	started string
}

// Get returns a field of the payload.
//
// Deprecated: The names of the fields differ between hosts.
func (p *Payload) Get(path string) gjson.Result { return gjson.Get(p.Raw, path) }

// OwnTranscript is the transcript of the agent that the event is about.
func (p *Payload) OwnTranscript() string {
	if p.Agent == "" || p.Transcript == "" {
		return p.Transcript
	}
	h := hosts.Named(p.Host)
	return cmp.Or(h.Decode(p.Raw).AgentTranscript, h.Subagent(p.Transcript, p.Agent))
}

// readPayload reads one JSON object, and does not wait for the input to close.
func readPayload(h hosts.Row, input io.Reader) (*Payload, error) {
	var raw strings.Builder
	var scanner jsonscan.Scanner
	chunk := make([]byte, 32<<10)
	for raw.Len() <= MaxPayload {
		n, readErr := input.Read(chunk)
		raw.Write(chunk[:n])
		value, _, err := scanner.First(raw.String())
		if err == nil {
			return parsePayload(h, strings.TrimPrefix(value, text.BOM))
		}
		if readErr != nil || errors.Is(err, jsonscan.ErrDeep) {
			return nil, fmt.Errorf("the hook's input is no JSON object (%w): %s", err, notByHand(h))
		}
	}
	return nil, fmt.Errorf("the hook's input is larger than the limit of %d MiB, and was ignored", MaxPayload>>20)
}

func parsePayload(h hosts.Row, raw string) (*Payload, error) {
	if err := hosts.CheckSender(h, raw); err != nil {
		return nil, err
	}
	decoded := h.Decode(raw)
	if decoded.Event == "" {
		return nil, errors.New("the hook's input names no event: " + notByHand(h))
	}
	dir := projectDir(decoded)
	if !filepath.IsAbs(dir) {
		return nil, errors.New("the hook's input names no project folder")
	}
	if unannounced, ok := h.(host.Unannounced); ok {
		decoded.Agent = unannounced.RunningAgent(decoded)
	}
	return &Payload{
		Event:      decoded.Event,
		Session:    decoded.Session,
		Agent:      decoded.Agent,
		Transcript: decoded.Transcript,
		Dir:        dir,
		Raw:        raw,
		Host:       h.Profile().Name,
		started:    decoded.ProjectDir,
	}, nil
}

// projectDir follows a session into another worktree of its project, so that
// premises are checked against that one.
func projectDir(p host.Payload) string {
	dir := cmp.Or(p.ProjectDir, p.WorkDir)
	if p.WorkDir == "" || p.WorkDir == dir {
		return dir
	}
	here := git.Find(p.WorkDir)
	if here.Common != "" && here.Common == git.Find(dir).Common {
		return here.Root
	}
	return dir
}

func notByHand(h host.Host) string { return "this binary is meant to be run by " + h.Profile().Title }
