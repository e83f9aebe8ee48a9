// Package transcript reads the host's JSON Lines transcripts into what was said
// and done, leaving out what the client added. It keeps no state.
package transcript

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/internal/ident"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// Kind says what a part of a record is.
type Kind int

// The kinds.
const (
	// Prompt is what the user typed, or in a subagent what its parent asked.
	Prompt Kind = iota
	Text
	Thinking
	Call
	Result
	Summary
	// Report is a background agent's answer.
	Report
	// Enqueued is a prompt typed during a turn. It is then Dequeued as a prompt
	// of its own, Absorbed into the running turn, or Withdrawn to the editor.
	Enqueued
	Dequeued
	Absorbed
	Withdrawn
	// Interjected is the text of an absorbed prompt, where the client repeats it.
	Interjected
)

// Part is one block of a record.
type Part struct {
	Kind Kind
	Text string
	// CallID ties a Result to its Call.
	CallID string
	Tool   string
	Input  gjson.Result
	Failed bool
}

// Record is one JSON object of a transcript.
type Record struct {
	// ID and Session are safe as file names.
	ID, Session string
	// Parent is "null" for a record that says it has none.
	Parent      string
	Agent       string
	Sidechain   bool
	Time        time.Time
	Dir, Branch string
	// Conversation is true for the user's and the model's records.
	Conversation bool
	// Boundary is true where the context was compacted.
	Boundary bool
	Parts    []Part
}

var bookkeeping = []string{
	"progress", "file-history", "summary", "last-prompt", "mode", "permission-mode", "tools-used", "cost-state", "atis-latch",
	"api-request", "ai-title", "custom-title", "agent-", "pr-link", "tag", "worktree-state",
}

// Parse returns the records on a line, which is nearly always one, and why any
// of the line had to be skipped.
func Parse(line string) (records []Record, err error) {
	for line = strings.TrimPrefix(line, text.BOM); ; {
		if line = strings.TrimLeft(line, " \t\r\n\x00"); line == "" {
			return records, err
		}
		value, rest, cut := jsonscan.First(line)
		if errors.Is(cut, jsonscan.ErrDeep) {
			return records, cut
		} else if line[0] != '{' || cut != nil {
			return records, errors.New("not a JSON object")
		}
		if record, bad := parseRecord(value); bad != nil {
			err = bad
		} else {
			records = append(records, record)
		}
		line = rest
	}
}

// fields are the members of a record that matter, found in one pass.
type fields struct {
	kind, subtype, operation     string
	message, content, attachment gjson.Result
	meta, summary                bool
}

func parseRecord(raw string) (r Record, err error) {
	var f fields
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			f.kind = value.Str
			return !text.HasAnyPrefix(f.kind, bookkeeping...)
		case "subtype":
			f.subtype = value.Str
		case "operation":
			f.operation = value.Str
		case "message":
			f.message = value
		case "content":
			f.content = value
		case "attachment":
			f.attachment = value
		case "isMeta", "isApiErrorMessage":
			f.meta = f.meta || value.Bool()
		case "isCompactSummary":
			f.summary = value.Bool()
		default:
			r.setEnvelope(key.Str, value)
		}
		return true
	})
	switch f.kind {
	case "user", "assistant":
		if !f.message.IsObject() || !gjson.Valid(f.message.Raw) {
			return r, fmt.Errorf("a %s record without a valid message", f.kind)
		}
		r.Conversation, r.Parts = true, f.messageParts()
	case "system":
		r.Boundary = f.subtype == "compact_boundary"
	case "queue-operation":
		kinds := map[string]Kind{"enqueue": Enqueued, "dequeue": Dequeued, "remove": Absorbed, "popAll": Withdrawn}
		if kind, ok := kinds[f.operation]; ok {
			r.Parts = []Part{{Kind: kind, Text: Typed(plainText(f.content))}}
		}
	case "attachment":
		if f.attachment.Get("type").Str == "queued_command" {
			r.Parts = []Part{{Kind: Interjected, Text: Typed(plainText(f.attachment.Get("prompt")))}}
		}
	default:
		if f.kind == "" || !text.HasAnyPrefix(f.kind, bookkeeping...) {
			return r, fmt.Errorf("a record of the unknown type %q", text.Clip(f.kind, 40))
		}
	}
	if r.ID == "" && len(r.Parts) > 0 {
		r.ID = ident.Of(r.Time.String(), f.message.Raw, f.content.Raw, f.attachment.Raw)
	}
	// The client's own side calls, such as the summariser, are no part of the work.
	if text.HasAnyPrefix(r.Agent, "acompact", "aprompt_suggestion") {
		r.Parts = nil
	}
	return r, nil
}

func (r *Record) setEnvelope(key string, value gjson.Result) {
	// A copy, so that keeping an id does not keep its whole line in memory.
	id := func() string {
		if value.Str == "" {
			return ""
		}
		return strings.Clone(ident.Safe(value.Str))
	}
	switch key {
	case "uuid":
		r.ID = id()
	case "parentUuid":
		r.Parent = cmp.Or(id(), "null")
	case "sessionId":
		r.Session = id()
	case "agentId":
		r.Agent = id()
	case "isSidechain":
		r.Sidechain = value.Bool()
	case "timestamp":
		r.Time, _ = time.Parse(time.RFC3339, value.Str)
	case "cwd":
		r.Dir = value.Str
	case "gitBranch":
		r.Branch = value.Str
	}
}

func (f *fields) messageParts() (parts []Part) {
	if f.meta || f.message.Get("model").Str == "<synthetic>" {
		return nil
	}
	content := f.message.Get("content")
	if content.IsArray() {
		content.ForEach(func(_, block gjson.Result) bool {
			switch block.Get("type").Str {
			case "thinking":
				parts = append(parts, Part{Kind: Thinking, Text: withoutInjected(block.Get("thinking").Str)})
			case "tool_use":
				parts = append(parts, Part{Kind: Call, CallID: block.Get("id").Str, Tool: block.Get("name").Str, Input: block.Get("input")})
			case "tool_result":
				parts = append(parts, Part{Kind: Result, CallID: block.Get("tool_use_id").Str, Input: block.Get("content"), Failed: block.Get("is_error").Bool()})
			case "text":
				if f.kind == "assistant" {
					parts = append(parts, modelParts(block.Get("text").Str)...)
				}
			}
			return true
		})
	} else if f.kind == "assistant" {
		parts = modelParts(content.Str)
	}
	if f.kind == "user" {
		parts = append(parts, userParts(plainText(content), f.summary)...)
	}
	return parts
}

// plainText joins the text blocks of content, which may also be a string.
func plainText(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	content.ForEach(func(_, block gjson.Result) bool {
		if block.Get("type").Str == "text" {
			texts = append(texts, block.Get("text").Str)
		}
		return true
	})
	return strings.Join(texts, "\n")
}

// Output is the text of a Result. It is decoded only on demand, since most of a
// transcript is output that nothing needs.
func (p Part) Output() string { return withoutInjected(cmp.Or(p.Text, plainText(p.Input))) }
