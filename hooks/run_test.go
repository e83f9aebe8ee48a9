package hooks

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"kedge/hooks/internal/hosts"
	"kedge/vault"
)

func runWith(t *testing.T, event string, handle Handler) (printed string, err error) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CLAUDE_PROJECT_DIR", "KEDGE_HOME", "PATH"} {
		t.Setenv(name, home)
	}
	var out strings.Builder
	err = run(vault.Home(home), strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q}`, event)), &out, handle)
	return out.String(), err
}

func TestOnlyWhatTheHostAllowsIsPrinted(t *testing.T) {
	for event, want := range map[string]string{
		Stop: "", SubagentStop: "", StopFailure: "", PostCompact: "", SessionEnd: "", "Unheard": "", PreCompact: "<words>",
		SessionStart: `{"hookSpecificOutput":{"hookEventName":"SessionStart","additionalContext":"<words>"},"systemMessage":"hello"}` + "\n",
	} {
		got, _ := runWith(t, event, func(context.Context, *Call) (Reply, error) { return Reply{"<words>", "hello"}, nil })
		if got != want {
			t.Errorf("%s: got %q, want %q", event, got, want)
		}
	}
}

func TestAPanicOrAHangBecomesALoggedError(t *testing.T) {
	never := make(chan struct{})
	defer close(never)
	for want, handle := range map[string]Handler{
		"a bug in kedge": func(context.Context, *Call) (Reply, error) { panic("oops") },
		"gave up":        func(context.Context, *Call) (Reply, error) { <-never; return Reply{}, nil },
	} {
		if printed, err := runWith(t, SessionStart, handle); printed != "" || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("printed %q with the error %v, want %q", printed, err, want)
		}
	}
}

func TestAHookThatFailsPrintsItsDraft(t *testing.T) {
	never := make(chan struct{})
	defer close(never)
	for _, row := range []struct {
		want   string
		finish func() Reply
	}{
		{"draft", func() Reply { <-never; return Reply{} }},
		{"draft", func() Reply { panic("oops") }},
		{"final", func() Reply { return Reply{Context: "final"} }},
		{"", func() Reply { return Reply{} }},
	} {
		got, _ := runWith(t, PreCompact, func(_ context.Context, call *Call) (Reply, error) {
			call.Draft(Reply{Context: "draft"})
			return row.finish(), nil
		})
		if got != row.want {
			t.Errorf("got %q, want %q", got, row.want)
		}
	}
}

func FuzzPayload(f *testing.F) {
	f.Add(`{"hook_event_name":"Stop","session_id":"../../x","agent_id":"/a","cwd":"/"}`)
	f.Add(`{"hook_event_name":"Stop","cwd":"/","x":"\\\"}"}{`)
	f.Fuzz(func(t *testing.T, input string) {
		p, err := readPayload(hosts.Default(), strings.NewReader(input))
		if err == nil && (!filepath.IsLocal(p.Session) || strings.ContainsAny(p.Session+p.Agent, `/\.`)) {
			t.Errorf("the session %q and the agent %q are not safe as file names", p.Session, p.Agent)
		}
	})
}
