package gemini

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// Parse implements host.Transcripts. The line may be a whole transcript of the older format.
func (Host) Parse(line string, state host.State) (records []host.Record, skipped error) {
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
		if line[0] != '{' || err != nil || !gjson.Valid(value) {
			return records, errors.New("not a JSON object")
		}
		found, err := parser{state}.entry(gjson.Parse(value).Map())
		records = append(records, found...)
		if err != nil {
			skipped = err
		}
		line = rest
	}
}

// fields are the members of an object.
type fields = map[string]gjson.Result

// entry reads a message, a header, or a change to what is there.
func (p parser) entry(f fields) ([]host.Record, error) {
	if f["type"].Exists() {
		return p.message(f)
	}
	switch {
	case f["sessionId"].Exists():
		p.state[sessionKey] = safeID(f["sessionId"].Str)
		if f["kind"].Str == "subagent" {
			p.state[agentKey] = p.state[sessionKey]
		}
		records, err := p.messages(f["messages"])
		return append([]host.Record{p.record("", "")}, records...), err
	case f["$set"].Exists():
		return p.messages(f["$set"].Get("messages"))
	case f["$patch"].Exists():
		// It only rewords or removes what has been read.
		p.endCompaction()
		return nil, nil
	case f["$rewindTo"].Exists():
		record := p.record("", p.state[timeKey])
		record.RewoundTo = p.rewind(safeID(f["$rewindTo"].Str))
		return []host.Record{record}, nil
	}
	return nil, errors.New("neither a message nor a change to one")
}

// messages reads a whole history.
func (p parser) messages(list gjson.Result) (records []host.Record, skipped error) {
	if !list.IsArray() {
		return nil, nil
	}
	for _, message := range list.ForEach {
		found, err := p.message(message.Map())
		records = append(records, found...)
		if err != nil {
			skipped = err
		}
	}
	p.endCompaction()
	return records, skipped
}

func (p parser) message(f fields) ([]host.Record, error) {
	record := p.record(safeID(f["id"].Str), f["timestamp"].Str)
	if record.ID == "" {
		record.ID = ident.Of(f["timestamp"].Str, f["content"].Raw)
	}
	if !record.Time.IsZero() {
		p.state[timeKey] = record.Time.Format(time.RFC3339Nano)
	}
	record.Conversation = true
	switch kind := f["type"].Str; kind {
	case "user":
		return p.userMessage(record, f), nil
	case "gemini":
		return p.modelMessage(record, f), nil
	case "info", "warning", "error":
		return nil, nil
	default:
		return nil, fmt.Errorf("a message of the unknown type %q", text.Clip(kind, 40))
	}
}

func (p parser) record(id, timestamp string) host.Record {
	when, _ := time.Parse(time.RFC3339, timestamp)
	return host.Record{
		ID:        id,
		Session:   p.state[sessionKey],
		Agent:     p.state[agentKey],
		Sidechain: p.state[agentKey] != "",
		Time:      when,
		Dir:       p.state[dirKey],
	}
}

// with returns a record that holds some parts.
func with(record host.Record, parts ...host.Part) host.Record {
	record.Parts = parts
	return record
}

// safeID returns a copy, so that keeping an id does not keep its whole line in memory.
func safeID(id string) string {
	if id == "" {
		return ""
	}
	return strings.Clone(ident.Safe(id))
}
