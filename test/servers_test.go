//go:build unix

package test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"kedge/distiller/model"
	"kedge/hooks"
)

var groqMisses = fails(400, `{"error":{"message":"Failed to generate JSON. Please adjust your prompt.",
	"type":"invalid_request_error","code":"json_validate_failed","failed_generation":"the context window"}}`)

func withHeader(name, value string, next answer) answer {
	return func(w http.ResponseWriter, request string) {
		w.Header().Set(name, value)
		next(w, request)
	}
}

func replyLimitOf(request string) int {
	return int(gjson.Get(request, "max_tokens").Int() + gjson.Get(request, "max_completion_tokens").Int())
}

func (b box) wantConcluded() {
	b.Helper()
	b.kedge("watch", "--once")
	b.Has(b.kedge("list"), "Jobs take a mutex.")
}

func (b box) wantWithinWindow(requests []string, window int) {
	b.Helper()
	for _, request := range requests {
		size := model.Estimate(gjson.Get(request, "messages.0.content").Str + userText(request))
		if size+replyLimitOf(request) > window {
			b.Errorf("%d tokens and a reply of %d do not fit %d", size, replyLimitOf(request), window)
		}
	}
}

func TestServerGetsARequestThatAllCanRead(t *testing.T) {
	b := newBox(t)
	s := b.withServer(when(mentions("response_format"), fails(400, `{"error":"no response_format here"}`)))
	b.kedge("config", "set", "distiller.context_tokens", "0")
	b.argued()
	b.wantConcluded()
	sent := s.then(works)
	b.wantWithinWindow(sent, 4096)
	b.Has(sent[0], `"json_schema"`, `"strict":true`, `"max_tokens":1024`, `"temperature":0.2`)
	b.Lacks(sent[0], "reasoning_effort", "max_completion_tokens")
	b.Has(sent[1], `"json_object"`)
	b.Has(gjson.Get(sent[2], "messages.0.content").Str, "JSON", `"conclusions"`, "evidence", "claim")

	var strict func(schema gjson.Result)
	strict = func(schema gjson.Result) {
		properties := schema.Get("properties.@keys").Raw
		closed := schema.Get("additionalProperties").Raw == "false"
		if schema.Get("type").Str == "object" && (!closed || schema.Get("required").Raw != properties) {
			t.Errorf("not strict: %s", schema.Raw)
		}
		if schema.Type == gjson.JSON {
			schema.ForEach(func(_, part gjson.Result) bool {
				strict(part)
				return true
			})
		}
	}
	strict(gjson.Get(sent[0], "response_format.json_schema.schema"))
}

func TestServerOfAReasoningModelGetsNoSampling(t *testing.T) {
	picky := func(w http.ResponseWriter, request string) {
		switch {
		case strings.Contains(request, `"max_tokens"`):
			fails(400, `{"error":{"message":"Use 'max_completion_tokens' instead."}}`)(w, request)
		case strings.Contains(request, `"temperature"`):
			fails(400, `{"error":{"message":"'temperature' does not support 0.2."}}`)(w, request)
		default:
			works(w, request)
		}
	}
	// The library knows all but the alias, so only the alias is found out from the server.
	for name, requests := range map[string]int{
		openai.GPT6Astra: 1, openai.GPT6Dot1Sol: 1, openai.GPT6Sol: 1, openai.GPT6Luna: 1,
		"gpt-5-mini": 1, "o1": 1, "o3": 1, "o4-mini": 1, "openai/gpt-5": 3,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(picky)
			b.kedge("config", "set", "distiller.model", name)
			b.decided()
			b.wantConcluded()
			b.Has(b.wantRequests(s, works, requests)[requests-1], `"max_completion_tokens":6000`, `"json_schema"`)
		})
	}
}

func cutAt(message, usage fields) answer {
	return sends(fields{"finish_reason": "length", "message": message}, usage)
}

var onlyThinks = cutAt(fields{"content": ""}, nil)

func TestServerIsToldNotToThinkThroughTheReply(t *testing.T) {
	const begun = `{"conclusions": [{"ki`
	mayThink := func(request string) bool { return gjson.Get(request, "reasoning_effort").Str != "none" }
	thought := strings.Repeat("Let me see. ", 100)
	for name, thinking := range map[string]answer{
		"unseen":             onlyThinks,
		"in the content":     cutAt(fields{"content": "<think>" + thought}, nil),
		"before a beginning": cutAt(fields{"content": thought + "</think>" + begun}, nil),
		"reasoning":          cutAt(fields{"content": begun, "reasoning": thought}, nil),
		"reasoning_content":  cutAt(fields{"content": begun, "reasoning_content": thought}, nil),
		"in the details": cutAt(fields{"content": begun},
			fields{"completion_tokens": 6000, "completion_tokens_details": fields{"reasoning_tokens": 5990}}),
		"in the total": cutAt(fields{"content": begun}, fields{"completion_tokens": 10, "total_tokens": 6000}),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			thinker := when(mayThink, thinking)
			s := b.withServer(thinker)
			b.argued()
			b.wantConcluded()
			sent := b.wantRequests(s, thinker, 2)
			if userText(sent[0]) != userText(sent[1]) {
				t.Error("the batch was split, which does not shorten thinking")
			}
			b.decided()
			b.kedge("watch", "--once")
			b.wantRequests(s, works, 1)
		})
	}
}

func TestServerThatMustThinkGetsALongerReply(t *testing.T) {
	needs := func(tokens int) answer {
		return when(func(request string) bool { return replyLimitOf(request) < tokens }, onlyThinks)
	}
	refusing := func(w http.ResponseWriter, request string) {
		if strings.Contains(request, "reasoning_effort") {
			fails(400, `{"error":{"message":"Reasoning is mandatory for this endpoint."}}`)(w, request)
		} else {
			needs(12_000)(w, request)
		}
	}
	for name, c := range map[string]struct {
		answer answer
		model  string
		window int
	}{
		"the server ignores the setting": {needs(12_000), "small", 32_000},
		"the server refuses it":          {refusing, "small", 32_000},
		"the library refuses it":         {needs(12_000), openai.GPT6Astra, 32_000},
		"a small window":                 {needs(1300), "small", 4096},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(c.answer)
			b.kedge("config", "set", "distiller.model", c.model)
			b.kedge("config", "set", "distiller.context_tokens", fmt.Sprint(c.window))
			b.argued()
			b.wantConcluded()
			b.wantWithinWindow(s.then(works), c.window)
		})
	}
}

func TestServerThatThinksWithoutEndIsGivenUp(t *testing.T) {
	b := newBox(t)
	s := b.withServer(onlyThinks)
	b.argued()
	b.Has(b.try("distill").err, "thinking used up the reply", "thinks less")
	b.wantRequests(s, works, 3)
	b.kedge("distill")
	b.Has(b.kedge("list"), "Jobs take a mutex.")
}

func TestServersRefusalOfOneInputHoldsBackOnlyThat(t *testing.T) {
	const flagged = `{"error":{"code":403,"message":"Input refused",
		"metadata":{"reasons":["violence"],"flagged_input":"poison"}}}`
	for name, refusal := range map[string]answer{
		"moderation":             fails(403, flagged),
		"moderation under a 200": fails(200, flagged),
		"moderation in words":    fails(403, `{"error":{"code":403,"message":"Your input was flagged."}}`),
		"a content filter":       fails(400, `{"error":{"code":"content_filter","message":"More information."}}`),
		"a failed generation":    groqMisses,
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(when(mentions("poison"), refusal))
			b.fire(hooks.SessionEnd, b.Session().User("poison"), nil)
			b.try("watch", "--once")
			b.decided()
			o := b.try("watch", "--once")
			if len(b.list()) != 1 || b.Project().CountPending() != 1 {
				t.Errorf("got %+v", o)
			}
			b.Lacks(b.kedge("status"), "outage", "refused the key")
			for _, request := range s.then(works) {
				b.Has(request, `"json_schema"`)
			}
		})
	}
}

func TestServersOneBadGenerationIsRetriedAsItWas(t *testing.T) {
	for name, fluke := range map[string]answer{"Groq's": groqMisses, "DeepSeek's": completes("   ", "stop", 0)} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(inTurn(fluke, works))
			b.decided()
			b.wantConcluded()
			if sent := b.wantRequests(s, works, 2); sent[0] != sent[1] {
				t.Errorf("the retry differs:\n%s", sent[1])
			}
		})
	}
}

// upstream is how OpenRouter passes on another provider's error.
func upstream(status int, raw string) answer {
	const form = `{"error":{"code":%d,"message":"Provider returned error","metadata":{"raw":%s}}}`
	return fails(status, fmt.Sprintf(form, status, raw))
}

func TestServersCauseIsActedOnWhereverItIs(t *testing.T) {
	long := func(request string) bool { return len(userText(request)) > 12_000 }
	schema := mentions(`"json_schema"`)
	for name, quirk := range map[string]answer{
		"an upstream overflow":  when(long, upstream(400, `"{\"error\":\"prompt is too long\"}"`)),
		"an upstream format":    when(schema, upstream(400, `{"message":"response_format is not supported"}`)),
		"past a long preamble":  when(long, upstream(400, `"`+strings.Repeat("Sorry. ", 100)+`Prompt is too long."`)),
		"llama.cpp's overflow":  when(long, fails(400, `{"error":{"type":"exceed_context_size_error"}}`)),
		"vLLM's overflow":       when(long, fails(400, `{"object":"error","message":"Over the context length"}`)),
		"a body too large":      when(long, fails(413, "<html>Too large</html>")),
		"Gemini's array":        when(schema, fails(400, `[{"error":{"code":400,"message":"Invalid schema"}}]`)),
		"DeepSeek's 400":        when(schema, fails(400, `{"error":{"message":"response_format is unavailable"}}`)),
		"a cut under its alias": when(long, completes(`{"conclusions": [{"ki`, "MAX_TOKENS", 0)),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.withServer(quirk)
			b.argued()
			b.wantConcluded()
		})
	}
}

func TestServersOutageNamesItsCauseAndItsWait(t *testing.T) {
	limited := fails(429, `{"error":{"message":"slow down"}}`)
	unpaid := fails(402, `{"error":{"code":402,"message":"Too much is in flight."}}`)
	inMilliseconds := withHeader("retry-after-ms", "600000", limited)
	endless := completes(strings.Repeat(" ", 5<<20)+goodReply, "stop", 0)
	inAnHour := func(w http.ResponseWriter, request string) {
		withHeader("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat), limited)(w, request)
	}
	for name, c := range map[string]struct {
		answer answer
		cause  string
		wait   time.Duration
	}{
		"retry-after-ms":     {inMilliseconds, "429", 10 * time.Minute},
		"both headers":       {withHeader("Retry-After", "60", inMilliseconds), "429", 10 * time.Minute},
		"a date":             {inAnHour, "429", time.Hour},
		"no number":          {withHeader("Retry-After", "NaN", limited), "429", time.Minute},
		"a year":             {withHeader("Retry-After", "31536000", limited), "429", 24 * time.Hour},
		"a 402 that passes":  {withHeader("Retry-After", "300", unpaid), "answered 402", 5 * time.Minute},
		"a 402":              {unpaid, "out of credit", 6 * time.Hour},
		"no quota":           {fails(429, `{"error":{"code":"insufficient_quota"}}`), "out of credit", 6 * time.Hour},
		"a 403":              {fails(403, `{"error":{"message":"Forbidden"}}`), "refused the key", time.Minute},
		"an upstream cause":  {upstream(502, `"the GPU is on fire"`), "the GPU is on fire", time.Minute},
		"a choice's error":   {fails(200, `{"choices":[{"error":{"message":"died"}}]}`), "502: died", time.Minute},
		"a 500 about JSON":   {fails(500, `{"error":{"message":"bad json_schema"}}`), "answered 500", time.Minute},
		"an endless body":    {endless, "no chat completion", time.Minute},
		"no such deployment": {fails(404, `{"error":{"code":"DeploymentNotFound"}}`), "no such model", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(c.answer)
			b.decided()
			b.try("watch", "--once")
			b.wantRequests(s, works, 1)
			b.Has(b.kedge("status"), "outage", c.cause)
			outage := b.Vault.Spend().Outage
			if wait := outage.Retry.Sub(outage.Since).Round(time.Minute); wait != c.wait {
				t.Errorf("the wait is %s, want %s", wait, c.wait)
			}
		})
	}
}

func TestServersReplyCountsOnlyAfterACleanFinish(t *testing.T) {
	clean := []any{"stop", "STOP", "eos", "end_turn", nil}
	for _, finish := range append(clean, "abort", "insufficient_system_resource", "RECITATION", "tool_calls") {
		t.Run(fmt.Sprint(finish), func(t *testing.T) {
			b := newBox(t)
			b.withServer(sends(fields{"finish_reason": finish, "message": fields{"content": goodReply}}, nil))
			b.decided()
			if slices.Contains(clean, finish) {
				b.wantConcluded()
				return
			}
			b.Has(b.try("distill").err, "finish reason", strings.ToLower(fmt.Sprint(finish)))
			if len(b.list("--all")) != 0 || b.Project().CountPending() == 0 {
				t.Error("the reply was taken")
			}
		})
	}
}

func TestServerIsReachedAtItsAddressWithItsKey(t *testing.T) {
	const key = "made-up-word"
	const deployment = "/openai/deployments/gpt-4.1"
	const version = "?api-version=2024-10-21"
	for address, want := range map[string]struct{ route, azureKey string }{
		"/v1/":                 {"/v1/chat/completions", ""},
		"/v1/chat/completions": {"/v1/chat/completions", ""},
		deployment + version:   {deployment + "/chat/completions" + version, key},
		deployment + "/chat/completions" + version: {deployment + "/chat/completions" + version, key},
	} {
		t.Run(address, func(t *testing.T) {
			b := newBox(t)
			b.withServer(works)
			answers := inTurn(fails(401, `{"error":{"message":"`+key+` is wrong"}}`), works)
			listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				keyed := r.Header.Get("Authorization") == "Bearer "+key && r.Header.Get("Api-Key") == want.azureKey
				if r.RequestURI != want.route || !keyed {
					t.Errorf("got %s with %v", r.RequestURI, r.Header)
				}
				body, _ := io.ReadAll(r.Body)
				answers(w, string(body))
			}))
			defer listener.Close()
			b.Write(filepath.Join(b.Home, "key"), key+"\n")
			b.kedge("config", "set", "distiller.api_key_file", "~/key")
			b.kedge("config", "set", "distiller.base_url", listener.URL+address)
			b.decided()
			b.Has(b.try("distill").err, "[key] is wrong")
			b.Lacks(b.ReadAll(string(b.Vault)), key)
			b.kedge("distill")
			b.Has(b.kedge("list"), "Jobs take a mutex.")
		})
	}
}

func TestServerHasNoDefaultAddress(t *testing.T) {
	b := newBox(t)
	b.kedge("config", "set", "distiller.provider", "openai")
	b.kedge("config", "set", "distiller.model", "small")
	b.decided()
	b.Has(b.try("distill").err, "needs an address")
	b.wantSpent(0)
}
