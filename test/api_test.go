//go:build unix

package test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"kedge/internal/ident"
)

// turn is one scripted reply of the model.
type turn struct {
	blocks []fields
	// tokens is the context size to report; near the window it makes the client compact.
	tokens int
	status int
	// stop replaces the usual stop reason.
	stop string
	// dropped ends the stream before the reply's end.
	dropped bool
}

func say(words string) fields { return fields{"type": "text", "text": words} }

func use(tool string, input fields) fields {
	return fields{"type": "tool_use", "name": tool, "input": input}
}

func reply(blocks ...fields) turn { return turn{blocks: blocks, tokens: 1000} }

// api is a scripted Messages API on loopback.
type api struct {
	sync.Mutex
	turns []turn
	// requests are the bodies that were answered from the script; summaries those of compactions.
	requests, summaries []string
}

// withClient puts the real client on the PATH, pointed at a scripted model.
func (b box) withClient() *api {
	client, a := need(b.TB, "KEDGE_TEST_CLIENT"), &api{}
	server := httptest.NewServer(a)
	b.Cleanup(server.Close)
	b.Must(os.Remove(filepath.Join(b.Bin, "claude")))
	b.Must(os.Symlink(client, filepath.Join(b.Bin, "claude")))
	for name, value := range map[string]string{
		"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_API_KEY": "made-up", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "DISABLE_AUTOUPDATER": "1",
	} {
		b.Setenv(name, value)
	}
	return a
}

// claude runs a session in print mode, and returns the requests that it made.
func (b box) claude(a *api, prompt string, turns ...turn) []string {
	b.Helper()
	a.script(turns...)
	b.succeed(b.command("", "claude", "-p", prompt, "--allowedTools", "Bash,Edit,Agent,mcp__kedge__search"))
	return a.sent()
}

func (a *api) script(turns ...turn) {
	a.Lock()
	defer a.Unlock()
	a.turns, a.requests = turns, nil
}

func (a *api) sent() []string {
	a.Lock()
	defer a.Unlock()
	return a.requests
}

func (a *api) next(body string) turn {
	a.Lock()
	defer a.Unlock()
	last := gjson.Get(body, `messages.#(role=="user")#|@reverse|0`).Raw
	switch {
	case strings.Contains(last, "<analysis>") && strings.Contains(last, "<summary>"):
		a.summaries = append(a.summaries, body)
		return reply(say("<analysis>Some work.</analysis>\n<summary>The user asked for some work.</summary>"))
	case len(gjson.Get(body, "tools").Array()) == 0:
		return reply(say("A side call."))
	}
	if a.requests = append(a.requests, body); len(a.turns) == 0 {
		return reply(say("Done."))
	}
	t := a.turns[0]
	a.turns = a.turns[1:]
	return t
}

func (a *api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	if r.URL.Path != "/v1/messages" {
		http.NotFound(w, r)
		return
	}
	t := a.next(string(body))
	if t.status != 0 {
		w.WriteHeader(t.status)
		_, _ = io.WriteString(w, `{"type":"error","error":{"type":"rate_limit_error","message":"scripted error"}}`)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(kind string, event fields) {
		event["type"] = kind
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(w, "event: %s\ndata: %s\n\n", kind, data)
	}
	// As in the real API, only the last event counts the whole reply.
	usage := fields{"input_tokens": t.tokens, "output_tokens": 1}
	stop := "end_turn"
	send("message_start", fields{"message": fields{
		"id": "msg_" + ident.New(), "type": "message", "role": "assistant", "model": gjson.GetBytes(body, "model").Str, "content": []fields{}, "usage": usage,
	}})
	for i, block := range t.blocks {
		start, delta := say(""), fields{"type": "text_delta", "text": block["text"]}
		if block["type"] == "tool_use" {
			input, _ := json.Marshal(block["input"])
			start = fields{"type": "tool_use", "id": "toolu_" + ident.New(), "name": block["name"], "input": fields{}}
			delta, stop = fields{"type": "input_json_delta", "partial_json": string(input)}, "tool_use"
		}
		send("content_block_start", fields{"index": i, "content_block": start})
		send("content_block_delta", fields{"index": i, "delta": delta})
		send("content_block_stop", fields{"index": i})
	}
	if t.dropped {
		return
	}
	usage["output_tokens"] = 50
	send("message_delta", fields{"delta": fields{"stop_reason": cmp.Or(t.stop, stop)}, "usage": usage})
	send("message_stop", fields{})
}
