package claude

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
	"kedge/vault"
)

// bookkeeping has the prefixes of the record types that say nothing of the conversation.
var bookkeeping = []string{
	"progress", "file-history", "summary", "last-prompt", "mode", "permission-mode", "tools-used", "cost-state",
	"atis-latch", "api-request", "ai-title", "custom-title", "agent-", "pr-link", "tag", "worktree-state",
}

// errStray is for a line that has no message and names no session. It is no
// fault in a transcript, but neither does it show that a file is one.
var errStray = errors.New("not a record")

// Parse implements host.Transcripts. Each record stands alone, so it needs no
// state. A line nearly always has one.
func (Host) Parse(line string, _ host.State) (records []host.Record, skipped error) {
	line = strings.TrimPrefix(line, text.BOM)
	for {
		line = strings.TrimLeft(line, " \t\r\n\x00")
		if line == "" {
			return records, skipped
		}
		value, rest, err := jsonscan.First(line)
		if errors.Is(err, jsonscan.ErrDeep) {
			return records, err
		}
		if line[0] != '{' || err != nil {
			return records, errors.New("not a JSON object")
		}
		record, err := parseRecord(value)
		if err == nil {
			records = append(records, record)
		} else if !errors.Is(err, errStray) {
			skipped = err
		}
		line = rest
	}
}

// fields are the members of a record that matter, found in one pass.
type fields struct {
	kind, subtype, operation     string
	message, content, attachment gjson.Result
	meta, summary                bool
	// origin is empty unless something other than the user sent the prompt.
	origin string
}

func parseRecord(raw string) (host.Record, error) {
	r, f := readFields(raw)
	switch f.kind {
	case "user", "assistant":
		if !f.message.IsObject() || !gjson.Valid(f.message.Raw) {
			return r, fmt.Errorf("a %s record without a valid message", f.kind)
		}
		r.Conversation = true
		r.Parts = f.messageParts()
		// The echo of a command that the client carries out by itself opens with its name.
		r.StartsTurn = f.kind == "user" && len(r.Parts) == 0 && strings.HasPrefix(plainText(f.message.Get("content")), "<command-message>")
	case "system":
		r.Boundary = f.subtype == "compact_boundary"
	case "queue-operation":
		r.Parts = f.queueParts()
	case "attachment":
		if f.attachment.Get("type").Str == "queued_command" {
			r.Parts = f.interjectedParts(r.Sidechain)
		}
	default:
		if text.HasAnyPrefix(f.kind, bookkeeping...) {
			break
		}
		// Each version of the client adds types. Only one with a message may hold words.
		if f.kind == "" || f.message.Exists() {
			return r, fmt.Errorf("a record of the unknown type %q", text.Clip(f.kind, 40))
		}
		if r.ID == "" && r.Session == "" {
			return r, errStray
		}
	}
	if r.ID == "" && len(r.Parts) > 0 {
		r.ID = ident.Of(r.Time.String(), f.message.Raw, f.content.Raw, f.attachment.Raw)
	}
	// The client's own side calls, such as the summariser, are no part of the work.
	if text.HasAnyPrefix(r.Agent, "acompact", "aprompt_suggestion") {
		r.Parts = nil
	}
	if r.Sidechain && r.Agent != "" {
		for i, part := range r.Parts {
			r.Parts[i].Warmup = part.Text == "Warmup"
			// What a subagent is sent is part of its brief.
			if part.From != "" {
				r.Parts[i].From = vault.RoleBrief
			}
		}
	}
	return r, nil
}

// readFields stops at a bookkeeping type, since those records are the longest.
func readFields(raw string) (r host.Record, f fields) {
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
		case "origin":
			f.origin = originOf(value)
		case "isMeta", "isApiErrorMessage":
			f.meta = f.meta || value.Bool()
		case "isCompactSummary":
			f.summary = value.Bool()
		case "uuid":
			r.ID = safeID(value)
		case "parentUuid":
			r.Parent = cmp.Or(safeID(value), host.NoParent)
		case "sessionId":
			r.Session = safeID(value)
		case "agentId":
			r.Agent = safeID(value)
		case "isSidechain":
			r.Sidechain = value.Bool()
		case "timestamp":
			r.Time, _ = time.Parse(time.RFC3339, value.Str)
		case "cwd":
			r.Dir = value.Str
		case "gitBranch":
			r.Branch = value.Str
		}
		return true
	})
	return r, f
}

// safeID returns a copy, so that keeping an id does not keep its whole line in memory.
func safeID(value gjson.Result) string {
	if value.Str == "" {
		return ""
	}
	return strings.Clone(ident.Safe(value.Str))
}

func (f *fields) queueParts() []host.Part {
	kinds := map[string]host.Kind{
		"enqueue": host.Enqueued, "dequeue": host.Dequeued, "remove": host.Absorbed, "popAll": host.Withdrawn,
	}
	kind, known := kinds[f.operation]
	if !known {
		return nil
	}
	// A queue record has no origin, so only a frame shows that an agent sent it.
	prompt := withoutInjected(plainText(f.content))
	words, from := relayed(prompt)
	if from == "" {
		words = Typed(prompt)
	}
	return []host.Part{{Kind: kind, Text: words, From: from}}
}

// interjectedParts reads a prompt that the running turn absorbed. Inside a
// subagent it is the parent's, unless its origin says otherwise.
func (f *fields) interjectedParts(sidechain bool) []host.Part {
	prompt := withoutInjected(plainText(f.attachment.Get("prompt")))
	origin := f.attachment.Get("origin")
	foreign := f.origin != "" || originOf(origin) != ""
	if !origin.Exists() {
		foreign = foreign || sidechain || f.attachment.Get("isMeta").Bool()
	}
	if parts, ok := untypedParts(prompt, foreign); ok {
		return parts
	}
	return []host.Part{{Kind: host.Interjected, Text: Typed(prompt)}}
}

// hiddenParts reads a record that the user is not shown. It is the client's own
// unless it is a message from another agent.
func (f *fields) hiddenParts() []host.Part {
	if f.kind != "user" {
		return nil
	}
	prompt := withoutInjected(plainText(f.message.Get("content")))
	parts, _ := untypedParts(prompt, slices.Contains(agentOrigins, f.origin))
	return parts
}

func (f *fields) messageParts() (parts []host.Part) {
	if f.meta {
		return f.hiddenParts()
	}
	if f.message.Get("model").Str == "<synthetic>" {
		return nil
	}
	content := f.message.Get("content")
	if content.IsArray() {
		content.ForEach(func(_, block gjson.Result) bool {
			parts = append(parts, f.blockParts(block)...)
			return true
		})
	} else if f.kind == "assistant" {
		parts = modelParts(content.Str)
	}
	if f.kind == "user" {
		parts = append(parts, userParts(plainText(content), f.summary, f.origin != "")...)
	}
	return parts
}

// blockParts leaves out a user's text blocks, which are read together as one prompt.
func (f *fields) blockParts(block gjson.Result) []host.Part {
	switch block.Get("type").Str {
	case "thinking":
		return []host.Part{{Kind: host.Thinking, Text: withoutInjected(block.Get("thinking").Str)}}
	case "tool_use":
		return []host.Part{{
			Kind:   host.Call,
			CallID: block.Get("id").Str,
			Tool:   block.Get("name").Str,
			Input:  block.Get("input"),
		}}
	case "tool_result":
		return []host.Part{{
			Kind:   host.Result,
			CallID: block.Get("tool_use_id").Str,
			Input:  block.Get("content"),
			Failed: block.Get("is_error").Bool(),
		}}
	case "text":
		if f.kind == "assistant" {
			return modelParts(block.Get("text").Str)
		}
	}
	return nil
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
