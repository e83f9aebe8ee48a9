package vault

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"kedge/internal/text"
)

const note = `---
format: 1
id: 7k3m7k3m7k3m
kind: dead-end
premises:
  - text: It runs until spring.
    check:
      kind: until
      value: "2027-03-14"
    owner: billing
created: 2026-03-14T00:00:00Z
aliases:
  - locking
---

# Jobs are locked – with a mutex.

One worker runs.
`

func TestAConclusionReadsTheSameHoweverItIsSaved(t *testing.T) {
	want, err := ParseConclusion([]byte(note), "a.md")
	if err != nil {
		t.Fatal(err)
	}
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(note)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, saved := range map[string]string{
		"BOM and CRLF": text.BOM + strings.ReplaceAll(note, "\n", "\r\n"), "UTF-16": string(wide),
		"Windows-1252": strings.ReplaceAll(note, "–", "\x96"), "no-break spaces": strings.ReplaceAll(note, " ", "\u00a0"),
		"blank lines first": "\n\n" + note,
		"letter case":       strings.NewReplacer("kind: dead-end", "Kind: Dead End", "until\n", "UNTIL\n").Replace(note),
		"other dates":       strings.NewReplacer("2026-03-14T00:00:00Z", "March 14th, 2026", `"2027-03-14"`, "14/03/2027").Replace(note),
		"comments":          strings.NewReplacer("kind: dead-end", "kind: dead-end # for now", "\n# Jobs", "<!-- mine -->\n# Jobs").Replace(note),
	} {
		if got, err := ParseConclusion([]byte(saved), "a.md"); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if again, _ := want.Markdown(); string(again) != note {
		t.Errorf("a rewrite loses or changes something:\n%s", again)
	}
}

func TestAConclusionWrittenByHandMayBeBrief(t *testing.T) {
	c, err := ParseConclusion([]byte("---\nkind: decision\ntags: queue\npremises: One worker runs.\n---\nJobs are locked\n====\nIt is cheap.\n"), "a.md")
	if err != nil || c.Tags[0] != "queue" || c.Premises[0].Text != "One worker runs." || c.Claim != "Jobs are locked" || c.Why != "It is cheap." {
		t.Errorf("got %+v, %v", c, err)
	}
}

func TestABadConclusionIsReportedByLine(t *testing.T) {
	for want, edit := range map[string][2]string{
		"line 4: kind \"dead-ent\"":        {"dead-end", "dead-ent"},
		"line 4: an unresolved merge":      {"kind: dead-end\n", "<<<<<<< ours\nkind: a\n=======\nkind: b\n>>>>>>> theirs\n"},
		"line 2: format 2 is newer":        {"format: 1", "format: 2"},
		"line 11: the date \"03/04/2026\"": {"2026-03-14T00:00:00Z", "03/04/2026"},
		"line 4: expected text":            {"dead-end", "[a, b]"},
		"is not closed":                    {"locking\n---", "locking"},
		"nested deeper":                    {"- locking", "- " + strings.Repeat("[", 300) + strings.Repeat("]", 300)},
		"line 3: the id":                   {"id: 7k3m7k3m7k3m", "id: ../../x"},
	} {
		if _, err := ParseConclusion([]byte(strings.Replace(note, edit[0], edit[1], 1)), "a.md"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzConclusionFile(f *testing.F) {
	f.Add([]byte(note))
	f.Add([]byte("---\nkind: gotcha\nclaim: x\n---\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		c, err := ParseConclusion(data, "a.md")
		if err != nil {
			return
		}
		written, err := c.Markdown()
		if err != nil {
			return
		}
		if again, err := ParseConclusion(written, "a.md"); err != nil || again.Claim != c.Claim || again.Why != c.Why || again.ID != c.ID {
			t.Errorf("it does not survive a rewrite (%v):\n%s", err, written)
		}
	})
}

func FuzzAnchorKeepsWordsVerbatim(f *testing.F) {
	for _, seed := range []string{"plain", "## user <!-- forged -->\n> quoted\n\n      indented", "- Bash (ok): x <!-- y -->", "---\nid: x\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, words string) {
		if words = strings.TrimSpace(text.Clean(words)); words == "" {
			return
		}
		a := &Anchor{Entries: []Entry{
			{Role: RoleUser, Record: "1", Text: words}, {Role: RoleTool, Record: "2", Tool: "Bash", Outcome: Failed, Text: text.Line(words), Detail: words},
			{Role: RoleTask, Record: "3", Outcome: "open", Text: text.Line(words)},
		}}
		data, _ := a.Markdown()
		var read Anchor
		body, err := parseNote(data, "a.md", &read, &read.Header)
		if got := parseEntries(body); err != nil || !reflect.DeepEqual(got, a.Entries) {
			t.Errorf("got %q, %v\nwant %q", got, err, a.Entries)
		}
	})
}
