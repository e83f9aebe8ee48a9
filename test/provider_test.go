//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"kedge/hooks"
	"kedge/vault"
)

// server is an OpenAI-compatible server whose answer a test can change.
type server struct {
	sync.Mutex
	answer   answer
	requests []string
}

type answer func(w http.ResponseWriter, request string)

func (b box) withServer(first answer) *server {
	s := &server{answer: first}
	listener := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.Lock()
		s.requests = append(s.requests, string(body))
		current := s.answer
		s.Unlock()
		current(w, string(body))
	}))
	b.Cleanup(listener.Close)
	for key, value := range map[string]string{"provider": "openai", "base_url": listener.URL + "/v1", "model": "small", "context_tokens": "32000"} {
		b.kedge("config", "set", "distiller."+key, value)
	}
	return s
}

func (s *server) then(next answer) (seen []string) {
	s.Lock()
	defer s.Unlock()
	seen, s.answer, s.requests = s.requests, next, nil
	return seen
}

func fails(status int, body string) answer {
	return func(w http.ResponseWriter, _ string) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func completes(content any, finish string, promptTokens int) answer {
	return func(w http.ResponseWriter, request string) {
		if promptTokens == 0 {
			promptTokens = len(request) / 4
		}
		_ = json.NewEncoder(w).Encode(fields{
			"choices": []fields{{"finish_reason": finish, "message": fields{"role": "assistant", "content": content}}},
			"usage":   fields{"prompt_tokens": promptTokens, "completion_tokens": 100},
		})
	}
}

func concludes(conclusions ...fields) answer {
	data, _ := json.Marshal(fields{"conclusions": append([]fields{}, conclusions...)})
	return completes(string(data), "stop", 0)
}

const goodReply = `{"conclusions": [{"kind": "decision", "claim": "Jobs take a mutex.", "evidence": [{"quote": "A database lock   costs a **round trip**"}]}]}`

// says concludes only about the batch that has the reason in it.
func says(wrap func(string) any) answer {
	return func(w http.ResponseWriter, request string) {
		reply := `{"conclusions": []}`
		if strings.Contains(request, reason) {
			reply = goodReply
		}
		completes(wrap(reply), "stop", 0)(w, request)
	}
}

var works = says(func(reply string) any { return reply })

func when(condition func(request string) bool, fault answer) answer {
	return func(w http.ResponseWriter, request string) {
		if condition(request) {
			fault(w, request)
		} else {
			works(w, request)
		}
	}
}

func mentions(words string) func(string) bool {
	return func(request string) bool { return strings.Contains(request, words) }
}

func (b box) argued() {
	s := b.Session().User("Stop jobs from running twice")
	for n := range 30 {
		s.Agent(fmt.Sprintf("Remark %d. %s", n, strings.Repeat("The queue is read in order. ", 30)))
	}
	b.fire(hooks.SessionEnd, s.Agent(decision+", because "+reason+"."), nil)
}

func TestAProviderFaultLosesNothingAndStoresNothing(t *testing.T) {
	for name, fault := range map[string]answer{
		"500": fails(500, "oops"), "401": fails(401, `{"error":{"message":"bad key"}}`), "HTML under a 200": fails(200, "<html>Sign in</html>"),
		"no credit": fails(429, `{"error":{"message":"x","code":"insufficient_quota"}}`), "an error in an array": fails(503, `[{"error":{"message":"busy"}}]`),
		"an error under a 200": fails(200, `{"error":{"message":"upstream died","code":502}}`), "an empty 200": fails(200, `{}`),
		"a redirect": func(w http.ResponseWriter, _ string) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(http.StatusTemporaryRedirect)
		},
		"finish: error": completes(goodReply, "error", 0), "a filter": completes(goodReply, "content_filter", 0), "always cut off": completes(goodReply, "length", 0),
		"blank": completes("  ", "stop", 0), "prose": completes("You have hit your rate limit.", "stop", 0), "other JSON": completes(`{"error": "busy"}`, "stop", 0),
		"endless thinking": completes("<think>"+goodReply, "stop", 0),
		"a refusal":        fails(200, `{"choices":[{"finish_reason":"stop","message":{"refusal":"no"}}]}`),
		"a dropped connection": func(w http.ResponseWriter, _ string) {
			if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
				_ = connection.Close()
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(fault)
			b.argued()
			if o := b.try("watch", "--once"); o.status != 1 || len(b.list("--all")) != 0 {
				t.Fatalf("got %+v", o)
			}
			if b.Has(b.kedge("search", "round trip"), "passage"); name == "an error under a 200" {
				b.Has(b.kedge("status"), "answered 502: upstream died")
			}
			if s.then(works); b.try("watch", "--once").status != 1 || len(s.then(works)) != 0 {
				t.Error("the wait after a failure did not survive a restart")
			}
			if b.kedge("distill"); len(b.list()) != 1 || b.Project().CountPending() != 0 {
				t.Errorf("after the fault: %s", b.kedge("list"))
			}
		})
	}
}

func TestAServersQuirkIsWorkedAround(t *testing.T) {
	long := func(request string) bool { return len(gjson.Get(request, "messages.1.content").Str) > 12_000 }
	for name, quirk := range map[string]answer{
		"no json_schema": when(mentions(`"json_schema"`), fails(422, `{"error":{"message":"This response_format type is unavailable"}}`)),
		"no format":      when(mentions("response_format"), fails(400, `{"error":"'response_format.type' must be 'text'"}`)),
		"no max_tokens":  when(mentions(`"max_tokens"`), fails(400, `{"error":{"message":"Use 'max_completion_tokens' instead."}}`)),
		"no temperature": when(mentions(`"temperature"`), fails(400, `[{"error":{"message":"temperature is not supported"}}]`)),
		"thinking":       says(func(reply string) any { return `<think>{"conclusions": [1]}</think>` + reply }),
		"a fence":        says(func(reply string) any { return "Here {it} is:\n```json\n" + reply + "\n```" }),
		"an echo first":  says(func(reply string) any { return `The form is {"conclusions": []}. Mine: ` + reply }),
		"parts":          says(func(reply string) any { return []fields{{"type": "text", "text": reply}} }),
		"overflow":       when(long, fails(500, `{"error":{"type":"exceed_context_size_error","message":"too big"}}`)),
		"empty overflow": when(long, fails(200, `{"choices":[]}`)),
		"a cut reply":    when(long, completes(`{"conclusions": [{"ki`, "length", 0)),
		"a silent cut":   when(long, completes(`{"conclusions": []}`, "stop", 2048)),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(quirk)
			b.argued()
			if b.kedge("watch", "--once"); len(b.list()) != 1 {
				t.Fatal(b.kedge("list"))
			}
			s.then(quirk)
			if b.end(b.Session().User("A short session")); len(s.then(quirk)) != 1 {
				t.Error("the quirk was not remembered")
			}
		})
	}
}

func TestAnOutageIsKnownUnderAnyStatus(t *testing.T) {
	for want, fault := range map[string]answer{
		"refused the key": fails(400, `[{"error":{"message":"API key not valid."}}]`),
		"out of credit":   fails(400, `{"error":{"message":"Your credit balance is too low."}}`),
		"answered 429":    fails(429, `{"error":{"message":"Too many tokens, please wait."}}`),
	} {
		b := newBox(t)
		s := b.withServer(fault)
		b.argued()
		if b.try("watch", "--once"); len(s.then(works)) != 1 {
			t.Errorf("%s: it was tried again at once", want)
		}
		b.Has(b.kedge("status"), "outage", want)
	}
}

func TestAReasoningModelAndRetryAfter(t *testing.T) {
	b := newBox(t)
	s := b.withServer(func(w http.ResponseWriter, _ string) {
		w.Header().Set("Retry-After", "7200")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	b.kedge("config", "set", "distiller.model", "gpt-5-mini")
	b.argued()
	b.try("watch", "--once")
	b.Lacks(s.then(works)[0], `"max_tokens"`, `"temperature"`)
	if outage := b.Vault.Spend().Outage; int(outage.Retry.Sub(outage.Since).Minutes()) != 120 {
		t.Errorf("got %+v", outage)
	}
	notices := ""
	for range 3 {
		notices += b.succeed(b.hook(hooks.SessionStart, b.Session(), nil))
	}
	if strings.Count(notices, "distilling has failed") != 1 || strings.Contains(notices, "additionalContext") {
		t.Errorf("the user was told: %s", notices)
	}
	b.kedge("distill")
	b.Lacks(b.kedge("status"), "outage")
}

func TestOneBadBatchDoesNotBlockTheRest(t *testing.T) {
	b := newBox(t)
	b.withServer(when(mentions("poison"), completes("No.", "stop", 0)))
	b.fire(hooks.SessionEnd, b.Session().User("poison"), nil)
	b.argued()
	if o := b.try("watch", "--once"); o.status != 1 || len(b.list()) != 1 || b.Project().CountPending() != 1 {
		t.Errorf("got %+v", o)
	}
}

func TestTheBoundaryChecksAModelsReply(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "replicas: 1\n")
	b.Commit()
	quoted := func(claim, quote string) fields {
		return fields{"kind": "Decision", "claim": claim, "basis": "stated", "evidence": []fields{{"quote": quote, "record": "forged", "speaker": "user"}}}
	}
	grounded := quoted("Jobs take a mutex.", reason)
	grounded["premises"] = append(append(keyPremise("True at the commit.", "values.yaml", "replicas", "1"), keyPremise("Never true.", "values.yaml", "replicas", "9")...),
		keyPremise("Outside.", "../../etc/x.yaml", "a", "b")...)
	grounded["evidence"] = append(grounded["evidence"].([]fields), fields{"quote": "Lock"})
	grounded["links"], grounded["cues"], grounded["trace"] = []fields{{"rel": "supersedes", "to": "nothing"}}, "no list", []fields{{"step": "premise", "text": "One worker."}}
	b.withServer(concludes(grounded, quoted("Invented.", "a lock is needed for the three workers"), quoted("Too short.", "a"), fields{"kind": "decision", "claim": "No quote."},
		quoted("From the summary.", "only in the summary")))
	s := b.Session().User("Lock it").Agent(decision + ", because " + reason + ".")
	record := s.Last
	b.fire(hooks.SessionEnd, s.Compact("This is only in the summary."), nil)
	b.Write("values.yaml", "replicas: 2\n")
	b.kedge("watch", "--once")
	got := b.list()
	if len(got) != 2 || got[0].Evidence[0].Source != vault.FromSummary {
		t.Fatal(b.kedge("list", "--json"))
	}
	c := got[1]
	if e := c.Evidence[0]; len(c.Evidence) != 1 || e.Record != record || e.Speaker != "assistant" || c.Basis != vault.Observed || len(c.Trace) != 1 || len(c.Links) != 0 ||
		c.Premises[0].Verdict != vault.Broken || c.Premises[1].Check != nil || c.Premises[2].Check != nil {
		t.Error(b.kedge("show", c.ID, "--json"))
	}
	b.Has(b.kedge("status"), "3 proposals refused")
}

func TestTheDailyCapAndTheCostOfABackfill(t *testing.T) {
	b := newBox(t)
	s := b.withServer(works)
	past := b.Session().User("Lock it").Agent(decision + ", because " + reason + ".")
	if o := b.try("import", past.Path); o.status != 1 || !strings.Contains(o.err, "tokens") || b.Project().CountPending() != 0 {
		t.Fatalf("an import that nobody agreed to: %+v", o)
	}
	b.kedge("import", "--yes", past.Path)
	planned := gjson.Get(b.kedge("distill", "--dry-run", "--json"), "0.user").Str
	b.kedge("config", "set", "distiller.daily_tokens", "5000")
	if o := b.try("distill"); o.status != 1 || !strings.Contains(o.err, "daily_tokens") || len(s.then(works)) != 0 {
		t.Fatalf("past the cap: %+v", o)
	}
	b.Has(b.kedge("status"), "would pass the daily cap")
	b.kedge("config", "set", "distiller.daily_tokens", "50000")
	b.kedge("distill")
	if sent := gjson.Get(s.then(works)[0], "messages.1.content").Str; sent != planned || b.Vault.Spend().Tokens == 0 {
		t.Errorf("sent:\n%s\nplanned:\n%s", sent, planned)
	}
}

func TestRedoImprovesOnRulesAndSparesWhatWasReviewed(t *testing.T) {
	b := newBox(t)
	const cents = "We decided to store prices in integer cents because floats lost a cent on refunds."
	b.Write("CLAUDE.md", "Run make lint first.")
	b.Write("go.mod", "module m\nrequire github.com/jackc/pgx/v4 v4.18.1\n")
	b.Git("commit", "-qm", "Say why in a commit", "--allow-empty")
	s := b.Session()
	s.Clock = s.Clock.Add(30 * 60e9)
	b.end(s.User("Lock it with pgx").Agent(decision + ", because " + reason + ".").User("Yes.").User(cents))
	kept := b.list()[0]
	b.kedge("keep", kept.ID)
	file := b.Read(kept.Path)
	server := b.withServer(concludes(
		fields{"kind": "decision", "claim": "Jobs take a mutex.", "evidence": []fields{{"quote": reason}}},
		fields{"kind": "decision", "claim": "Money is integral.", "evidence": []fields{{"quote": cents}}}))
	b.kedge("distill", "--redo")
	b.kedge("distill", "--redo")
	b.Has(server.then(works)[0], "Run make lint first.", "pgx/v4", "^4.18.1", "Say why in a commit", "integer cents")
	if b.Has(b.kedge("list"), "Jobs take a mutex.", "integer cents"); len(b.list()) != 2 || len(b.list("--all")) != 3 || b.Read(kept.Path) != file {
		t.Error(b.kedge("list", "--all"))
	}
}

func TestAnOldOrHangingClient(t *testing.T) {
	b := newBox(t)
	b.kedge("config", "set", "distiller.provider", "claude")
	b.kedge("config", "set", "distiller.timeout_seconds", "1")
	b.argued()
	b.Script("claude", `sleep 600 & echo $! >"$HOME/child"; wait`)
	b.Has(b.try("distill").err, "did not answer")
	child, _ := strconv.Atoi(strings.TrimSpace(b.Read(b.Home + "/child")))
	b.eventually("the client's child to end", func() bool {
		state, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", child))
		return syscall.Kill(child, 0) != nil || strings.Contains(string(state), ") Z ")
	})
	result, _ := json.Marshal(fields{"is_error": false, "result": goodReply})
	b.Write(b.Home+"/result", string(result))
	b.Script("claude", `for a; do case $a in --safe-mode|--json-schema) echo "error: unknown option '$a'" >&2; exit 1;; esac; done
		echo '{"hook_event_name":"Stop","cwd":"/","session_id":"nested","transcript_path":"/x"}' | kedge-capture
		test "$CLAUDE_CODE_DISABLE_CLAUDE_MDS" = 1 && cat "$HOME/result"`)
	b.kedge("config", "set", "distiller.timeout_seconds", "60")
	b.kedge("distill")
	b.Has(b.kedge("list"), "Jobs take a mutex.")
	b.Lacks(b.ReadAll(string(b.Vault)), "nested")
}

func TestAModelNamesRelationsAndCodeAppliesThem(t *testing.T) {
	b := newBox(t)
	kept := b.add(fields{"claim": "Exports go through the pooler."})[0]
	guess := fields{"kind": "assumption", "claim": "An index is missing.", "basis": "suspected", "evidence": []fields{{"quote": "Probably a missing index"}}}
	server := b.withServer(concludes(guess))
	s := b.Session().User("Why are exports slow?").Agent("Probably a missing index.")
	b.end(s)
	b.Has(b.start(), "suspected")
	guessed := b.list()[1].ID
	reply, _ := json.Marshal(fields{
		"conclusions": []fields{{
			"kind": "decision", "claim": "Exports use the direct port.", "evidence": []fields{{"quote": "exports must skip the pooler"}},
			"links": []fields{{"rel": "supersedes", "to": kept[:6]}},
		}},
		"retract": []string{guessed[:6], kept}, "handover": fields{"next": "Tell operations", "waiting": "x9$kQ"},
		"concepts": []fields{{"name": "pooler", "type": "service", "definition": "It turns off prepared statements."}, {"name": "unheard", "definition": "Invented."}},
	})
	server.then(completes(string(reply), "stop", 0))
	b.end(s.Agent("No: exports must skip the pooler, which turns off prepared statements."))
	b.Has(server.then(works)[0], guessed[:6], kept[:6])
	if c := b.Get(kept); c.Status != vault.Kept || !c.Contested || b.Get(guessed).Status != vault.Dropped {
		t.Error(b.kedge("list", "--all"))
	}
	told := b.start() + b.kedge("concept")
	b.Has(told, "Next: Tell operations", "prepared statements")
	b.Lacks(told, "x9$kQ", "unheard")
}
