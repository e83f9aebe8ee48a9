//go:build unix

package test

import (
	"bufio"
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

// codexConfig turns off all that would reach past the scripted model.
const codexConfig = `model_provider = "mock"
model_reasoning_summary = "auto"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
approval_policy = "never"
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"

[features]
apps = false
plugins = false
remote_plugin = false
daemon_updates = false
in_app_updates = false
enable_request_compression = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
request_max_retries = 0
stream_max_retries = 0
`

// codexScript is a block that calls tools from JavaScript, as the client's default models do.
func codexScript(tool string, input any) fields {
	encoded, _ := json.Marshal(input)
	code := fmt.Sprintf("text(await tools.%s(%s))", tool, encoded)
	return fields{"type": "custom_tool_call", "name": "exec", "input": code}
}

func codexShell(command string) fields { return codexScript("exec_command", fields{"cmd": command}) }

func codexCollaborate(tool string, input fields) fields {
	encoded, _ := json.Marshal(input)
	return fields{"type": "function_call", "namespace": "collaboration", "name": tool, "arguments": string(encoded)}
}

// responses is a scripted Responses API on loopback.
type responses struct {
	// main has the script of the session's own thread, and sub that of its subagents.
	main, sub api
	trusting  sync.Once
}

// withCodex puts the real Codex CLI on the PATH, pointed at a scripted model.
// It writes the client's settings, so it comes before `kedge install`.
func (b box) withCodex() *responses {
	client := need(b.TB, "KEDGE_TEST_CODEX")
	r := &responses{}
	server := httptest.NewServer(r)
	b.Cleanup(server.Close)
	link := filepath.Join(b.Bin, "codex")
	b.Must(os.RemoveAll(link))
	b.Must(os.Symlink(client, link))
	b.Setenv("CODEX_HOME", filepath.Join(b.Home, ".codex"))
	b.Setenv("MOCK_KEY", "made-up")
	b.Setenv("SHELL", "/bin/bash")
	b.Write(b.codexFile("config.toml"), fmt.Sprintf(codexConfig, server.URL))
	b.Write(b.codexFile("app-server-daemon/settings.json"), `{"updater":{"autoUpdateEnabled":false}}`)
	// `codex exec` starts no daemon, but one that a later version starts must not outlive the test.
	b.Cleanup(func() { _ = b.command("", "codex", "app-server", "daemon", "stop").Run() })
	return r
}

func (b box) codexFile(name string) string { return filepath.Join(b.Home, ".codex", name) }

// codex runs a session, and returns the requests that it made.
func (b box) codex(r *responses, prompt string, turns ...turn) []string {
	b.Helper()
	return b.codexExec(r, []string{prompt}, turns...)
}

// codexExec is codex with any arguments for `codex exec`.
func (b box) codexExec(r *responses, args []string, turns ...turn) []string {
	b.Helper()
	r.trusting.Do(b.trustCodexHooks)
	r.main.script(turns...)
	o := b.finish(b.command("", "codex", append([]string{"exec"}, args...)...))
	if o.status != 0 || strings.Contains(o.err, " Failed\n") {
		b.Fatalf("codex exited %d, or a hook failed:\n%s%s", o.status, o.out, o.err)
	}
	return r.main.sent()
}

// trustCodexHooks does what the user does on the client's review screen.
func (b box) trustCodexHooks() {
	b.Helper()
	cmd := b.command("", "codex", "app-server")
	cmd.Stdin = nil
	in, err := cmd.StdinPipe()
	b.Must(err)
	out, err := cmd.StdoutPipe()
	b.Must(err)
	b.Must(cmd.Start())
	lines := bufio.NewReader(out)
	ask := func(method string, params fields) gjson.Result {
		b.Must(json.NewEncoder(in).Encode(fields{"id": method, "method": method, "params": params}))
		for {
			line, err := lines.ReadString('\n')
			b.Must(err)
			if gjson.Get(line, "id").Str == method {
				return gjson.Get(line, "result")
			}
		}
	}
	ask("initialize", fields{"clientInfo": fields{"name": "test", "version": "0"}})
	listed := ask("hooks/list", fields{"cwds": []string{b.Dir}})
	b.Must(in.Close())
	b.Must(cmd.Wait())
	config := b.Read(b.codexFile("config.toml"))
	for _, hook := range listed.Get("data.0.hooks").Array() {
		config += fmt.Sprintf("\n[hooks.state.%s]\ntrusted_hash = %s\n",
			hook.Get("key").Raw, hook.Get("currentHash").Raw)
	}
	b.Write(b.codexFile("config.toml"), config)
}

func (r *responses) next(body string) turn {
	meta := gjson.Parse(gjson.Get(body, "client_metadata.x-codex-turn-metadata").Str)
	script := &r.main
	switch source := meta.Get("thread_source").Str; {
	case meta.Get("request_kind").Str == "compaction":
		return reply(say("The user asked for some work."))
	case meta.Get("parent_thread_id").Str != "":
		script = &r.sub
	case source != "" && source != "user":
		return reply(say("A side call."))
	}
	script.Lock()
	defer script.Unlock()
	script.requests = append(script.requests, body)
	if len(script.turns) == 0 {
		return reply(say("Done."))
	}
	t := script.turns[0]
	script.turns = script.turns[1:]
	return t
}

func (r *responses) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	if request.URL.Path != "/v1/responses" || len(body) == 0 {
		http.NotFound(w, request)
		return
	}
	t := r.next(string(body))
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(event fields) {
		data, _ := json.Marshal(event)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	id := "resp_" + ident.New()
	send(fields{"type": "response.created", "response": fields{"id": id}})
	for i, item := range t.blocks {
		switch item["type"] {
		case "text":
			content := []fields{{"type": "output_text", "text": item["text"]}}
			item = fields{"type": "message", "role": "assistant", "content": content}
		case "custom_tool_call", "function_call":
			item["call_id"] = "call_" + ident.New()
		}
		item["id"] = "item_" + ident.New()
		send(fields{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	usage := fields{"input_tokens": t.tokens, "output_tokens": 50, "total_tokens": t.tokens + 50}
	send(fields{"type": "response.completed", "response": fields{"id": id, "usage": usage}})
}
