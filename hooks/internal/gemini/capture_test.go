package gemini_test

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/internal/gemini"
	"kedge/hooks/internal/host"
	"kedge/internal/testbox"
)

type box struct{ *testbox.Box }

func newBox(t *testing.T) box {
	b := box{testbox.New(t)}
	t.Setenv("GEMINI_CLI_HOME", b.Home)
	return b
}

func fixture(t testing.TB, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func (b box) client(name string) string { return filepath.Join(b.Home, ".gemini", name) }

// file writes a transcript, and captures it with its subagents.
func (b box) file(path, content string, final bool) {
	b.Helper()
	b.Write(path, content)
	parent, err := capture.TargetOf(path)
	b.Must(err)
	for _, target := range parent.WithSubagents() {
		if isSubagent := target != parent; isSubagent != (target.Parent() == path) {
			b.Fatalf("the parent of %s is %q", target.Transcript, target.Parent())
		}
		stats, err := capture.Reader{Project: b.Project(), Final: final, Patience: time.Second}.Read(b.Context(), target)
		b.Must(err)
		if stats.Skipped > 0 {
			b.Fatal(stats.FirstSkip)
		}
	}
}

// wantFiled compares a session's entries, one a line.
func (b box) wantFiled(session, want string) {
	b.Helper()
	anchors, _ := b.Project().Anchors(session)
	var got strings.Builder
	for _, a := range anchors {
		for _, e := range a.Entries {
			line := fmt.Sprintln(a.Agent, e.Role, e.Text, e.Outcome, e.Detail)
			if a.Abandoned {
				line = "rewound " + line
			}
			got.WriteString("\n" + strings.Join(strings.Fields(line), " "))
		}
	}
	if got.String() != want {
		b.Errorf("filed:%s\nwant:%s", &got, want)
	}
}

const wantSession = `
user Why is @queue.go slow?
thinking Timing The batch may be small.
assistant I will time it.
tool make bench failed Error: no fixtures
tool api/queue.go ok - batch = 1 + batch = 50
user Ask the scout.
tool scout ok
brief Find the callers.
report Only the importer calls it.
rewound user Drop the index.
rewound assistant It is dropped.
rewound summary Batches were too small.
rewound user Drop the table too.
tool git status ok
user Keep the index.
assistant It stays.
scout tool Enqueue ok`

func TestASessionIsFiledOnceWhereverReadingStops(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := newBox(t)
			b.Write(b.client("tmp/api/.project_root"), b.Path("api"))
			path := b.client("tmp/api/chats/session-1.jsonl")
			content := fixture(t, "session.jsonl")
			random := rand.New(rand.NewPCG(seed, 0))
			for size := strings.Index(content, "\n"); seed > 0 && size < len(content); size += random.IntN(900) {
				b.file(path, content[:size], false)
			}
			b.Write(b.client("tmp/api/chats/orders/scout.jsonl"), fixture(t, "subagent.jsonl"))
			b.file(path, content, true)
			b.wantFiled("orders", wantSession)
			b.file(b.Path("copy.jsonl"), "\uFEFF"+strings.ReplaceAll(content, "\n", "\r\n"), true)
			b.wantFiled("orders", wantSession)
		})
	}
}

func TestAnOlderSessionIsFiledOnceAsItIsRewrittenAndConverted(t *testing.T) {
	b := newBox(t)
	chats := b.client(fmt.Sprintf("tmp/%x/chats", sha256.Sum256([]byte(b.Dir))))
	path := filepath.Join(chats, "session-1.json")
	whole := fixture(t, "older.json")
	b.file(path, whole[:strings.Index(whole, "},")]+"}]}", true)
	b.file(path, whole, true)
	want := "\nuser Test the refunds.\ntool make test failed Error: off by a cent\nassistant Rounding is at fault."
	b.wantFiled("refunds", want)

	converted := `{"sessionId":"refunds"}` + "\n"
	for _, message := range gjson.Get(whole, "messages|@ugly").Array() {
		converted += message.Raw + "\n"
	}
	b.file(path+"l", converted+`{"id":"o4","type":"user","content":[{"text":"Fix it."}]}`, true)
	b.wantFiled("refunds", want+"\nuser Fix it.")
	if found := hooks.PastSessions(b.Dir)[b.Dir]; !slices.Equal(found, []string{chats}) {
		t.Errorf("the project's past sessions are %q", found)
	}

	b.Write(path, whole[:len(whole)/2])
	if _, err := capture.TargetOf(path); err == nil {
		t.Error("half a document was taken for a transcript")
	}
}

func TestEachCompactionIsOwedWhetherOrNotItWasRead(t *testing.T) {
	b := newBox(t)
	path := b.client("tmp/shop/chats/session-1.jsonl")
	call := &hooks.Call{
		Home:    b.Vault,
		Payload: &hooks.Payload{Host: "gemini", Session: "orders", Dir: b.Dir, Transcript: path},
	}
	wantOwed := func(want string) {
		t.Helper()
		if _, got := capture.Owed(call, b.Project()); got != want {
			t.Errorf("a restore is owed for %q, want %q", got, want)
		}
	}
	const tags = "<state_snapshot>x</state_snapshot>"
	content := `{"sessionId":"orders"}
{"id":"said","type":"gemini","content":"` + tags + `"}
{"id":"typed","type":"user","content":[{"text":"See ` + tags + `"}],"displayContent":[{"text":"See it."}]}
`
	b.Write(path, content)
	wantOwed("")
	for _, id := range []string{"first", "second"} {
		content += `{"id":"` + id + `","type":"user","content":[{"text":"Here it is:\n` + tags + `"}]}` + "\n"
		b.Write(path, content)
		wantOwed(id)
		b.file(path, content, false)
		wantOwed(id)
	}
}

func TestInstructionFiles(t *testing.T) {
	b := newBox(t)
	b.Write("GEMINI.md", "See @./docs/style.md\n`@docs/a.md`\n```\n@docs/a.md\n```\n@../private.md")
	b.Write(".gemini/settings.json",
		"\uFEFF{ // \"context\": {\n\"a\": \"//\\\"\", /* } */ "+
			"\"context\": {\"fileName\": [\"TEAM.md\", \"../private.md\"]}}")
	b.Write(b.client("GEMINI.md"), "@habits.md")
	for _, name := range []string{"docs/style.md", "docs/a.md", "api/TEAM.md", "../private.md", b.client("habits.md")} {
		b.Write(name, "")
	}
	b.Write(b.client("TEAM.md"), "")
	var got []string
	for _, file := range hooks.Instructions(t.Context(), b.Dir) {
		got = append(got, file.Kind+" "+strings.TrimPrefix(file.Path, b.Home))
	}
	want := []string{
		"project /shop/GEMINI.md", "project /shop/api/TEAM.md", "user /.gemini/GEMINI.md",
		"project /shop/docs/style.md", "user /.gemini/habits.md",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"session.jsonl", "subagent.jsonl", "older.json"} {
		f.Add(fixture(f, name))
	}
	f.Fuzz(func(t *testing.T, content string) {
		h := gemini.Host{}
		h.Decode(content)
		records, _ := h.Parse(content, host.State{})
		for _, record := range records {
			if strings.ContainsAny(record.ID+record.Session+record.Agent, `/\`) {
				t.Errorf("an id of %+v is no safe file name", record)
			}
			for _, part := range record.Parts {
				h.Outcome("run_shell_command", h.Action(part.Tool, part.Input).Target, part)
			}
		}
	})
}
