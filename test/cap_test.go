//go:build unix

package test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks"
)

// replyLimit is the longest reply that distilling asks for in a window of 32,000 tokens.
const replyLimit = 6000

// inFull stands for the cost of a request that stays booked at its largest.
const inFull = -1

// decided files a session that fits one request.
func (b box) decided() {
	b.fire(hooks.SessionEnd, b.Session().User("Lock it").Agent(decision+", because "+reason+"."), nil)
}

func (b box) tokensToday() int {
	b.Helper()
	return int(gjson.Get(b.kedge("status", "--json"), "tokens_today").Int())
}

func (b box) wantSpent(want int) {
	b.Helper()
	got := b.tokensToday()
	if want == inFull && got <= replyLimit {
		b.Errorf("%d tokens are booked, want more than the reply limit of %d", got, replyLimit)
	}
	if want != inFull && got != want {
		b.Errorf("%d tokens are booked, want %d", got, want)
	}
}

func (b box) ledgerPath() string { return b.Vault.Path("state", "spend.json") }

// sends answers with one choice and its usage.
func sends(choice, usage fields) answer {
	return func(w http.ResponseWriter, _ string) {
		_ = json.NewEncoder(w).Encode(fields{"choices": []fields{choice}, "usage": usage})
	}
}

func counts(usage fields) answer {
	return sends(fields{"finish_reason": "stop", "message": fields{"content": goodReply}}, usage)
}

// inTurn gives each answer once, and then stays with the last.
func inTurn(answers ...answer) answer {
	var asked atomic.Int32
	return func(w http.ResponseWriter, request string) {
		answers[min(int(asked.Add(1)), len(answers))-1](w, request)
	}
}

func hangsUp(w http.ResponseWriter, _ string) {
	if connection, _, err := http.NewResponseController(w).Hijack(); err == nil {
		_ = connection.Close()
	}
}

func TestCapBooksWhatARequestCost(t *testing.T) {
	for name, c := range map[string]struct {
		answer answer
		want   int
	}{
		"the sum":               {counts(fields{"prompt_tokens": 900, "completion_tokens": 100}), 1000},
		"thinking in the total": {counts(fields{"prompt_tokens": 900, "total_tokens": 4000}), 4000},
		"a total that is short": {counts(fields{"completion_tokens": 1000, "total_tokens": 900}), 1000},
		"more than was booked":  {counts(fields{"total_tokens": 70_000}), 70_000},
		"an error with a count": {fails(200, `{"error":{"code":502},"usage":{"total_tokens":700}}`), 700},

		"no count":             {counts(nil), inFull},
		"a negative count":     {counts(fields{"prompt_tokens": -900, "completion_tokens": -100}), inFull},
		"a dropped connection": {hangsUp, inFull},
		"half a body":          {fails(200, `{"choices":[{"message":{"content":"{`), inFull},
		"an error under a 200": {fails(200, `{"error":{"message":"upstream died","code":429}}`), inFull},
		"a gateway's timeout":  {fails(504, "timeout"), inFull},
		"a server error":       {fails(500, "oops"), inFull},
		"a failed generation":  {groqMisses, inFull},

		"a refused key": {fails(401, `{"error":{"message":"bad key"}}`), 0},
		"a rate limit":  {fails(429, `{"error":{"message":"slow down"}}`), 0},
		"overload":      {fails(503, `{"error":{"message":"busy"}}`), 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.withServer(c.answer)
			b.decided()
			b.try("distill")
			b.wantSpent(c.want)
		})
	}
}

func TestCapKeepsTheBookingOfATimeout(t *testing.T) {
	b := newBox(t)
	over := make(chan struct{})
	defer close(over)
	s := b.withServer(func(http.ResponseWriter, string) { <-over })
	b.kedge("config", "set", "distiller.timeout_seconds", "1")
	b.decided()
	b.Has(b.try("distill").err, "did not answer within 1 s")
	b.wantSpent(inFull)

	b.kedge("config", "set", "distiller.daily_tokens", strconv.Itoa(b.tokensToday()*3/2))
	s.then(works)
	b.Has(b.try("distill").err, "daily_tokens")
	b.wantRequests(s, works, 0)
}

func TestCapBooksNothingForAServerThatIsDown(t *testing.T) {
	b := newBox(t)
	b.withServer(works)
	down := httptest.NewServer(http.NotFoundHandler())
	down.Close()
	b.kedge("config", "set", "distiller.base_url", down.URL+"/v1")
	b.decided()
	b.Has(b.try("distill").err, "no answer from the server")
	b.wantSpent(0)
}

func TestCapBooksEachRetryByItself(t *testing.T) {
	const cost = 5000
	usage := fields{"total_tokens": cost}
	for name, first := range map[string]answer{
		"a step down": fails(200, `{"error":{"message":"bad format","code":400},"usage":{"total_tokens":5000}}`),
		"a blank":     sends(fields{"finish_reason": "stop", "message": fields{"content": " "}}, usage),
		"thinking":    sends(fields{"finish_reason": "length", "message": fields{"content": ""}}, usage),
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			booked := make(chan int, 2)
			watched := func(next answer) answer {
				return func(w http.ResponseWriter, request string) {
					booked <- b.Vault.Spend().Tokens
					next(w, request)
				}
			}
			s := b.withServer(inTurn(watched(first), watched(counts(usage))))
			b.decided()
			b.kedge("distill")
			b.wantRequests(s, first, 2)
			b.wantSpent(2 * cost)
			most := <-booked
			if second := <-booked; second != cost+most {
				t.Errorf("%d tokens were booked during the retry, want %d and %d", second, cost, most)
			}

			// With room for one request, the retry is not sent.
			b.Must(os.Remove(b.ledgerPath()))
			b.kedge("config", "set", "distiller.daily_tokens", strconv.Itoa(most+cost/2))
			b.decided()
			b.Has(b.try("distill").err, "daily_tokens")
			b.wantRequests(s, works, 1)
			b.wantSpent(cost)
		})
	}
}

// zoneWithMidnightAt puts kedge in a time zone whose day ends at a given second.
func (b box) zoneWithMidnightAt(midnight time.Time) {
	const day = 24 * 60 * 60
	// A TZif file with no transitions, one offset, and a name of four bytes.
	zone := append([]byte("TZif"), make([]byte, 16)...)
	for _, number := range []uint32{0, 0, 0, 0, 1, 4, uint32(day - midnight.Unix()%day)} {
		zone = binary.BigEndian.AppendUint32(zone, number)
	}
	path := filepath.Join(b.Home, "zone")
	b.Write(path, string(zone)+"\x00\x00ZZZ\x00")
	b.Setenv("TZ", path)
}

func TestCapBooksEachRequestOnItsOwnDay(t *testing.T) {
	// The first request has to come before midnight, however slow the machine is.
	for lead := 2 * time.Second; ; lead *= 2 {
		b := newBox(t)
		midnight := time.Now().Add(lead).Truncate(time.Second)
		var inTime atomic.Bool
		overMidnight := func(w http.ResponseWriter, request string) {
			inTime.Store(time.Now().Before(midnight))
			time.Sleep(time.Until(midnight))
			counts(fields{"total_tokens": 7})(w, request)
		}
		s := b.withServer(inTurn(overMidnight, counts(fields{"total_tokens": 1000})))
		b.kedge("config", "set", "distiller.context_tokens", "4096")
		b.zoneWithMidnightAt(midnight)
		b.argued()
		b.kedge("distill")
		if !inTime.Load() {
			continue
		}
		later := len(s.then(works)) - 1
		if later == 0 {
			t.Fatal("no request came after midnight")
		}
		b.wantSpent(1000 * later)
		return
	}
}

func TestCapStartsAfreshOnlyOnANewDay(t *testing.T) {
	for name, c := range map[string]struct{ days, want int }{
		"yesterday's":           {-1, 0},
		"another time zone's":   {1, 900},
		"a clock's that jumped": {365, 0},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			day := time.Now().AddDate(0, 0, c.days).Format(time.DateOnly)
			b.Write(b.ledgerPath(), fmt.Sprintf(`{"day":%q,"tokens":900}`, day))
			b.wantSpent(c.want)
		})
	}
}

func TestCapStopsAtAnUnreadableLedger(t *testing.T) {
	today := time.Now().Format(time.DateOnly)
	for name, content := range map[string]string{
		"cut":            `{"day":"` + today + `","tokens":49`,
		"empty":          "",
		"null":           "null",
		"a word":         `{"day":"` + today + `","tokens":"many"}`,
		"negative":       `{"day":"` + today + `","tokens":-900000}`,
		"no day":         `{"tokens":490000}`,
		"a folder in it": "",
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.withServer(works)
			b.refundNote()
			b.Write(refundFile, refundAfter)
			b.decided()
			file := b.ledgerPath()
			if name == "a folder in it" {
				file = filepath.Join(file, "stray")
			}
			b.Write(file, content)
			for _, command := range [][]string{{"watch", "--once"}, {"distill"}, {"verify"}} {
				o := b.try(command...)
				b.Has(o.err, "cannot be read", b.ledgerPath(), "delete it")
				if o.status != 1 {
					t.Errorf("%s: %+v", command, o)
				}
			}
			b.wantRequests(s, works, 0)
			b.Has(b.kedge("status"), "cannot be read", "delete it")
			b.Has(b.try("doctor", "--fix").out, "cannot be read", "delete it")
			if b.Read(file) != content {
				t.Error("the ledger was overwritten")
			}

			b.Must(os.RemoveAll(b.ledgerPath()))
			b.kedge("distill")
			b.Has(b.kedge("list"), "Jobs take a mutex.")
			b.Lacks(b.kedge("status"), "cannot be read")
		})
	}
}

func TestCapPassesOverAnUnreadableLedgerThatCannotMatter(t *testing.T) {
	b := newBox(t)
	b.Write(b.ledgerPath(), "{")
	b.decided()
	b.kedge("watch", "--once")
	b.Lacks(b.kedge("status"), "cannot be read")

	yesterday := time.Now().AddDate(0, 0, -1)
	b.Must(os.Chtimes(b.ledgerPath(), yesterday, yesterday))
	b.withServer(counts(fields{"total_tokens": 1000}))
	b.decided()
	b.kedge("distill")
	b.wantSpent(1000)
}

// withClaudeProvider distills through the real client.
func (b box) withClaudeProvider() *api {
	a := b.withClient()
	b.kedge("config", "set", "distiller.provider", "claude")
	return a
}

var structured = reply(use("StructuredOutput", gjson.Parse(goodReply).Value().(fields)))

func ending(stop string, blocks ...fields) turn {
	return turn{blocks: blocks, tokens: 1000, stop: stop}
}

func TestCapLimitsClaudesReplyWhateverItsSettings(t *testing.T) {
	b := newBox(t)
	a := b.withClaudeProvider()
	b.kedge("config", "set", "distiller.model", "claude-haiku-4-5")
	// The address shows that the user's other variables still count.
	settings, _ := json.Marshal(fields{"env": fields{
		"CLAUDE_CODE_MAX_OUTPUT_TOKENS": "64000",
		"MAX_THINKING_TOKENS":           "32000",
		"ANTHROPIC_BASE_URL":            os.Getenv("ANTHROPIC_BASE_URL"),
	}})
	b.Write(filepath.Join(hooks.ConfigDir(), "settings.json"), string(settings))
	b.Setenv("ANTHROPIC_BASE_URL", os.Getenv("ANTHROPIC_BASE_URL")+"/elsewhere")
	b.decided()
	a.script(structured)
	b.kedge("distill")
	request := a.sent()[0]
	limits := gjson.Get(request, "[max_tokens,thinking.budget_tokens]").Raw
	if want := fmt.Sprintf("[%d,%d]", replyLimit, replyLimit/2); limits != want {
		t.Errorf("the reply and its thinking are limited to %s, want %s", limits, want)
	}
	// A model that was told of the budget would cut its answer short.
	b.Lacks(request, "USD", "1e-9")
	b.wantSpent(1050)
}

func TestCapCountsEveryRequestOfClaude(t *testing.T) {
	for name, c := range map[string]struct {
		turn     turn
		requests int
		stored   bool
	}{
		"the schema's tool": {structured, 1, true},
		"JSON in prose":     {reply(say("Here it is: " + goodReply)), 1, true},
		"off the schema":    {reply(use("StructuredOutput", fields{"conclusions": 1})), 1, false},
		"prose":             {reply(say("Nothing to note.")), 1, false},
		"cut off":           {ending("max_tokens", say(goodReply)), 1, false},
		"refused":           {ending("refusal", say(goodReply)), 1, false},
		"blank":             {reply(), 2, false},
		"only thinking":     {ending("max_tokens"), 2, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			a := b.withClaudeProvider()
			b.decided()
			a.script(slices.Repeat([]turn{c.turn}, 20)...)
			o := b.try("distill")
			if len(a.sent()) != c.requests || (o.status == 0) != c.stored || (len(b.list()) == 1) != c.stored {
				t.Errorf("after %d requests: %+v", len(a.sent()), o)
			}
			b.wantSpent(1050 * len(a.sent()))
		})
	}
}

func TestCapBooksAllThatClaudeCouldSpend(t *testing.T) {
	b := newBox(t)
	a := b.withClaudeProvider()
	b.decided()
	a.script(turn{status: http.StatusTooManyRequests})
	b.try("distill")
	b.wantSpent(0)

	a.script(turn{blocks: []fields{say("Here")}, tokens: 1000, dropped: true})
	b.Has(b.try("distill").err, "lost its connection")
	booked := b.tokensToday()
	if most := len(a.sent()[0])/3 + replyLimit; len(a.sent()) != 1 || booked < most {
		t.Errorf("%d tokens are booked for %d requests of up to %d", booked, len(a.sent()), most)
	}

	a.script(turn{status: http.StatusGatewayTimeout})
	b.try("distill")
	b.wantSpent(2 * booked)

	over := make(chan struct{})
	silent := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-over }))
	b.Setenv("ANTHROPIC_BASE_URL", silent.URL)
	b.Setenv("KEDGE_DISTILLER_TIMEOUT_SECONDS", "2")
	b.Has(b.try("distill").err, "did not answer")
	b.wantSpent(3 * booked)

	close(over)
	silent.Close()
	b.Setenv("KEDGE_DISTILLER_TIMEOUT_SECONDS", "180")
	b.Has(b.try("distill").err, "ECONNREFUSED")
	b.Setenv("ANTHROPIC_API_KEY", "")
	b.Has(b.try("distill").err, "not logged in")
	b.Setenv("KEDGE_DISTILLER_COMMAND", "no-such-client")
	b.Has(b.try("distill").err, "cannot start")
	b.wantSpent(3 * booked)
}

func TestCapAddsUpClaudesModelsAndNeedsItsLimit(t *testing.T) {
	b := newBox(t)
	b.kedge("config", "set", "distiller.provider", "claude")
	b.decided()
	b.Script("claude", `echo "error: unknown option '--max-budget-usd'" >&2; exit 1`)
	b.Has(b.try("distill").err, "--max-budget-usd", "claude update")
	b.wantSpent(0)

	usage := fields{"inputTokens": 1000, "cacheCreationInputTokens": 200, "cacheReadInputTokens": 30, "outputTokens": 4}
	result, _ := json.Marshal(fields{
		"is_error": false, "result": goodReply, "usage": fields{"input_tokens": 1000},
		"modelUsage": fields{"small": usage, "large": usage},
	})
	b.Write(b.Home+"/result", strings.Join([]string{"A wrapper's greeting", string(result)}, "\n"))
	b.Script("claude", `cat "$HOME/result"`)
	b.kedge("distill")
	b.wantSpent(2 * 1234)
}
