//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"
	"unicode/utf16"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/testbox"
)

// capped runs a shell command with 2 GB of address space, most of which Go's runtime reserves for itself.
func (b box) capped(stdin io.Reader, script string) outcome {
	b.Helper()
	if runtime.GOOS != "linux" {
		b.Skip("only Linux enforces ulimit -v")
	}
	cmd := b.command("", "sh", "-c", "ulimit -v 2000000; "+script)
	cmd.Stdin = stdin
	o := b.finish(cmd)
	b.Lacks(o.err, "goroutine")
	return o
}

// repeated is about some mebibytes of a text, again and again.
func repeated(unit string, mebibytes int) io.Reader {
	one := strings.Repeat(unit, 1<<20/len(unit))
	readers := make([]io.Reader, mebibytes)
	for i := range readers {
		readers[i] = strings.NewReader(one)
	}
	return io.MultiReader(readers...)
}

func proposalLine(claim string) string { return fmt.Sprintf(`{"kind":"decision","claim":%q}`, claim) }

func TestLargeInputWorksOrIsRefusedWithinLittleMemory(t *testing.T) {
	between := func(filler io.Reader) io.Reader {
		first := strings.NewReader(proposalLine("Jobs are locked.") + "\n")
		return io.MultiReader(first, filler, strings.NewReader("\n"+proposalLine("Invoices round down.")))
	}
	longKey := "? " + strings.Repeat("k", 100_000) + "\n: {" + strings.Repeat("a: 1,", 20_000) + "}\n"
	tests := []struct {
		name, script  string
		stdin         io.Reader
		wantErr       string
		status, notes int
	}{
		{"a pipe past the limit", "kedge add", between(repeated("a", 256)), "256 MiB: add it in parts", 1, 0},
		{"a file past the limit", "truncate -s 257M big; kedge add big", nil, "256 MiB: add it in parts", 1, 0},
		{"one huge line", "kedge add", between(repeated("a", 250)), "line 2: it is larger than the limit", 1, 2},
		{"blank lines", "kedge add", between(repeated("\n", 50)), "", 0, 2},
		{"bad lines", "kedge add", between(repeated("x\n", 20)), "and 10485710 more were refused", 1, 2},
		{"a mark past the limit", "kedge mark --file -", repeated(" ", 300), "1 MiB: shorten the mark", 1, 0},
		{"an MCP message past the limit", "kedge mcp", repeated(" ", 20), "16 MiB: send less", 1, 0},
		{
			"settings below a long key", "mkdir .kedge; cat >.kedge/config.yaml; kedge list",
			strings.NewReader(longKey), "", 0, 0,
		},
		{
			"a record that is all markup",
			"(printf '# T\\n## Context\\n## Decision\\n'; head -c 900000) >a.md; kedge import a.md",
			repeated("[a](", 1), "too many marks", 1, 0,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := newBox(t)
			o := b.capped(test.stdin, test.script)
			b.Has(o.err, test.wantErr)
			if notes := len(b.list()); o.status != test.status || notes != test.notes {
				t.Errorf("got status %d and %d notes, want %d and %d: %.500s",
					o.status, notes, test.status, test.notes, o.err)
			}
		})
	}
}

func TestAMessageNearTheLimitOfALineIsImportedWithinLittleMemory(t *testing.T) {
	b := newBox(t)
	message := "DB_PASSWORD=hunter2222 " + strings.Repeat("The cat sat.\n", 2_300_000)
	s := b.Session().User(message).Agent("The last word.")
	b.Has(b.capped(nil, "kedge import "+s.Path).out, "0 lines skipped")
	b.Has(b.anchors(), "DB_PASSWORD=[REDACTED]", "…", "The last word.")
}

func TestALineOfManyPartsIsImportedOrSkippedWithinLittleMemory(t *testing.T) {
	for parts, want := range map[int]string{199_000: "0 lines skipped", 900_000: "1 line skipped"} {
		b := newBox(t)
		content := json.RawMessage("[" + strings.Repeat(`{"type":"text","text":"a"},`, parts) + "{}]")
		s := b.Session().User("Go.").Record(testbox.Message("assistant", content)).User("The last word.")
		b.Has(b.capped(nil, "kedge import "+s.Path).out, want)
		b.Has(b.anchors(), "The last word.")
	}
}

func TestAPayloadOfManySmallObjectsIsRead(t *testing.T) {
	b := newBox(t)
	objects := json.RawMessage("[" + strings.Repeat("{},", 1<<20) + "{}]")
	b.fire(hooks.Stop, b.Session().User("Still captured."), fields{"extra": objects})
	b.Has(b.anchors(), "Still captured.")
}

func TestTheMCPServerOutlivesACallThatIsTooLarge(t *testing.T) {
	b := newBox(t)
	client := b.mcpClient()
	mark := func(words string) string {
		call := &sdk.CallToolParams{Name: "mark", Arguments: fields{"decided": words}}
		result, err := client.CallTool(t.Context(), call)
		b.Must(err)
		return result.Content[0].(*sdk.TextContent).Text
	}
	b.Has(mark(strings.Repeat("a ", 1<<20)), "limit of 1 MiB", "send less")
	b.Has(mark("chose a mutex because one worker runs"), "Marked as")
}

func TestAddReadsEveryEncodingAndLineEndAtAnySize(t *testing.T) {
	inUTF16 := func(s string) string {
		var data []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
			data = append(data, byte(unit), byte(unit>>8))
		}
		return string(data)
	}
	encodings := map[string]func(string) string{
		"UTF-8 with a mark": func(s string) string { return "\ufeff" + s },
		"UTF-16":            inUTF16,
		"Windows-1252":      strings.NewReplacer("é", "\xe9").Replace,
		"CRLF":              strings.NewReplacer("\n", "\r\n").Replace,
		"CR":                strings.NewReplacer("\n", "\r").Replace,
	}
	for name, encode := range encodings {
		for _, comments := range []int{1, 400_000} {
			t.Run(fmt.Sprint(name, "/", comments), func(t *testing.T) {
				b := newBox(t)
				lines := strings.Repeat("# a\n", comments) + proposalLine("The café opens.") + "\nbad\n"
				o := b.finish(b.command(encode(lines), "kedge", "add"))
				b.Has(o.err, fmt.Sprintf("stdin: line %d: not a JSON object", comments+2))
				b.Lacks(o.err, "line 1:")
				b.Has(b.kedge("list"), "The café opens.")
			})
		}
	}
}

func TestAddKnowsRepeatsAcrossBatchesAndPrintsOneArray(t *testing.T) {
	const lines = 2500
	b := newBox(t)
	b.Setenv("TMPDIR", t.TempDir())
	line := proposalLine("Jobs are locked.") + strings.Repeat(" ", 500) + "\n"
	printed := b.succeed(b.command(strings.Repeat(line, lines), "kedge", "add", "--json"))
	var ids []string
	b.Must(json.Unmarshal([]byte(printed), &ids))
	if len(ids) != lines || ids[0] != ids[lines-1] || len(b.list()) != 1 {
		t.Errorf("got %d ids and %d notes, want %d and 1", len(ids), len(b.list()), lines)
	}
	if left := disk.Names(os.Getenv("TMPDIR")); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}
