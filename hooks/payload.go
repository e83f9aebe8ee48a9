// Package hooks has the host's events, and the runner that makes sure that a hook
// cannot hurt a session. With the packages below it, it is all that knows the
// host, Claude Code.
package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// The events that kedge listens to.
const (
	SessionStart       = "SessionStart"
	UserPromptSubmit   = "UserPromptSubmit"
	SubagentStart      = "SubagentStart"
	PostToolUse        = "PostToolUse"
	PostToolUseFailure = "PostToolUseFailure"
	Stop               = "Stop"
	StopFailure        = "StopFailure"
	SubagentStop       = "SubagentStop"
	PreCompact         = "PreCompact"
	PostCompact        = "PostCompact"
	SessionEnd         = "SessionEnd"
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
}

// Get returns a field of the payload.
func (p *Payload) Get(path string) gjson.Result { return gjson.Get(p.Raw, path) }

// OwnTranscript is the transcript of the agent that the event is about.
func (p *Payload) OwnTranscript() string {
	if p.Agent == "" || p.Transcript == "" {
		return p.Transcript
	}
	return cmp.Or(p.Get("agent_transcript_path").Str, filepath.Join(SubagentDir(p.Transcript), "agent-"+p.Agent+".jsonl"))
}

// SubagentDir holds the transcripts of a session's subagents.
func SubagentDir(transcript string) string {
	return filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents")
}

// readPayload reads one JSON object, and does not wait for the input to close.
func readPayload(input io.Reader) (*Payload, error) {
	var raw strings.Builder
	for chunk := make([]byte, 32<<10); raw.Len() <= MaxPayload; {
		n, err := input.Read(chunk)
		raw.Write(chunk[:n])
		if err == nil && !strings.HasSuffix(strings.TrimRight(raw.String(), " \r\n"), "}") {
			continue
		}
		value, _, cut := jsonscan.First(strings.TrimPrefix(raw.String(), text.BOM))
		if cut == nil {
			return parsePayload(value)
		} else if err != nil || errors.Is(cut, jsonscan.ErrDeep) {
			return nil, fmt.Errorf("the hook's input is no JSON object (%w): this binary is meant to be run by Claude Code", cut)
		}
	}
	return nil, fmt.Errorf("the hook's input is larger than the limit of %d MiB, and was ignored", MaxPayload>>20)
}

func parsePayload(raw string) (*Payload, error) {
	p := &Payload{Raw: raw, Session: ident.Of("")}
	var cwd string
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "hook_event_name":
			p.Event = value.Str
		case "session_id":
			p.Session = ident.Safe(value.Str)
		case "agent_id":
			if value.Str != "" {
				p.Agent = ident.Safe(value.Str)
			}
		case "transcript_path":
			p.Transcript = value.Str
		case "cwd":
			cwd = value.Str
		}
		return true
	})
	if p.Event == "" {
		return nil, errors.New("the hook's input names no event: this binary is meant to be run by Claude Code")
	}
	p.Dir = cmp.Or(os.Getenv("CLAUDE_PROJECT_DIR"), cwd)
	// A session can move into another worktree of its project, and is then checked against that.
	if cwd != "" && cwd != p.Dir {
		if here := git.Find(cwd); here.Common != "" && here.Common == git.Find(p.Dir).Common {
			p.Dir = here.Root
		}
	}
	if !filepath.IsAbs(p.Dir) {
		return nil, errors.New("the hook's input names no project folder")
	}
	return p, nil
}

// ConfigDir is the host's own folder.
func ConfigDir() string {
	home, _ := os.UserHomeDir()
	return cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
}

// Histories holds a folder of transcripts for each folder that a session was started in.
func Histories() string { return filepath.Join(ConfigDir(), "projects") }

// HistoryDir holds the transcripts of the sessions that were started in dir.
func HistoryDir(dir string) string {
	return filepath.Join(Histories(), strings.Map(func(r rune) rune {
		if r != '_' && ident.Valid(string(r)) {
			return r
		}
		return '-'
	}, dir))
}

// SettingsFiles lists the files from which the host takes hooks for a project:
// the user's, the project's shared one and its local one.
func SettingsFiles(dir string) []string {
	return []string{
		filepath.Join(ConfigDir(), "settings.json"),
		filepath.Join(dir, ".claude", "settings.json"), filepath.Join(dir, ".claude", "settings.local.json"),
	}
}
