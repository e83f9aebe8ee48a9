package gemini

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
)

func (p parser) userMessage(record host.Record, f fields) []host.Record {
	content := withoutInjected(plainText(f["content"]))
	// It has what was typed, without attached files or a command's expansion. No copy has it.
	display := f["displayContent"]
	if p.state[phaseKey] == copying && !display.Exists() {
		if isPrompt(content, f) {
			p.push(copiesKey, record.ID)
		}
		return nil
	}
	p.endCompaction()
	summary, hasSummary := between(content, snapshotTag)
	switch {
	case strings.HasPrefix(content, shellOpening):
		return []host.Record{with(record, userCommand(record.ID, content)...)}
	case strings.HasPrefix(content, steeringOpening):
		words, _ := between(content, "user_input")
		return []host.Record{with(record, host.Part{Kind: host.Interjected, Text: words})}
	case hasSummary && !display.Exists() && !hasResults(f) && !strings.HasPrefix(content, "<session_context>"):
		p.state[phaseKey] = summarised
		record.Boundary = true
		return []host.Record{with(record, host.Part{Kind: host.Summary, Text: summary})}
	case !isPrompt(content, f):
		return nil
	}
	p.addPrompt(record.ID, record.ID)
	words := cmp.Or(typed(plainText(display)), typed(content))
	return []host.Record{with(record, host.Part{Kind: host.Prompt, Text: words})}
}

func isPrompt(content string, f fields) bool { return typed(content) != "" && !hasResults(f) }

// hasResults is true for the message that repeats the results of calls.
func hasResults(f fields) bool { return f["content"].Get("#(functionResponse)").Exists() }

// userCommand reads a command that the user ran. The client does not say how it ended.
func userCommand(id, content string) []host.Part {
	content = strings.TrimSuffix(strings.TrimPrefix(content, shellOpening), "\n```")
	command, output, _ := strings.Cut(content, "\n```\n\nThis produced the following result:\n```\n")
	return []host.Part{
		{Kind: host.Call, CallID: id, Tool: shellTool, Text: command},
		{Kind: host.Result, CallID: id, Text: succeeded, Input: gjson.Result{Type: gjson.String, Str: output}},
	}
}

// modelMessage returns a record for each piece that is new, since the message is
// written again with its calls, and again with their results.
func (p parser) modelMessage(record host.Record, f fields) (records []host.Record) {
	// The client made or copied it.
	if f["content"].IsArray() && !f["model"].Exists() && !f["toolCalls"].Exists() {
		if p.state[phaseKey] == summarised {
			p.state[phaseKey] = copying
		}
		return nil
	}
	p.endCompaction()
	for i, thought := range f["thoughts"].Array() {
		if p.take(record.ID, "thought", strconv.Itoa(i)) {
			records = append(records, with(record, host.Part{Kind: host.Thinking, Text: reasoning(thought)}))
		}
	}
	words := withoutInjected(plainText(f["content"]))
	if words != "" && p.take(record.ID, "text") {
		records = append(records, with(record, host.Part{Kind: host.Text, Text: words}))
	}
	for i, call := range f["toolCalls"].Array() {
		records = append(records, p.call(record, i, call.Map())...)
	}
	return records
}

func reasoning(thought gjson.Result) string {
	return withoutInjected(thought.Get("subject").Str + "\n" + thought.Get("description").Str)
}

func (p parser) call(record host.Record, position int, f fields) (records []host.Record) {
	tool := f["name"].Str
	if tool == finishTool {
		return nil
	}
	id := cmp.Or(f["id"].Str, record.ID+"-"+strconv.Itoa(position))
	if p.take(record.ID, "call", id) {
		records = append(records, with(record, host.Part{Kind: host.Call, CallID: id, Tool: tool, Input: f["args"]}))
	}
	status := f["status"].Str
	ended := status == succeeded || status == errored || status == cancelled
	if !ended || !p.take(record.ID, "result", id) {
		return records
	}
	if when, err := time.Parse(time.RFC3339, f["timestamp"].Str); err == nil {
		record.Time = when
	}
	result := host.Part{Kind: host.Result, CallID: id, Text: status, Input: output(id, f), Failed: status != succeeded}
	return append(records, with(record, result))
}

// output finds a call's own result, which may stand among those of the calls beside it.
func output(id string, f fields) (found gjson.Result) {
	for _, part := range f["result"].Array() {
		answer := part.Get("functionResponse")
		if found.Exists() && answer.Get("id").Str != id {
			continue
		}
		found = answer.Get("response.error")
		if !found.Exists() {
			found = answer.Get("response.output")
		}
	}
	return found
}
