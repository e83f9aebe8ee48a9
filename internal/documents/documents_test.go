package documents

import (
	"reflect"
	"strings"
	"testing"
)

const record = "# 2. Use a queue\n\nDate: 2026-03-14\n\n## Status\n\nAccepted\n\nSupersedes ADR-0001\n\n## Context\n\nCron cannot\nretry.\n\n## Decision\n\nWe will use a queue.\n"

func TestARecordReadsTheSameHoweverItIsSaved(t *testing.T) {
	want, err := Parse("a.md", []byte(record))
	if err != nil || want[0].Standing != Accepted || want[0].Supersedes[0] != "0001" || want[0].Proposal.Why != "Cron cannot retry." {
		t.Fatalf("got %+v, %v", want, err)
	}
	for name, edits := range map[string][]string{
		"BOM and CRLF": {"# 2.", "\uFEFF# 2.", "\n", "\r\n"}, "letter case": {"## Status", "## STATUS", "Accepted", "accepted", "## Decision", "## decision"},
		"another date": {"2026-03-14", "14 March 2026"}, "a bold label": {"Date:", "**Date:**"}, "comments": {"## Context\n", "## Context\n\n<!-- Say why. -->\n"},
	} {
		if got, err := Parse("a.md", []byte(strings.NewReplacer(edits...).Replace(record))); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func FuzzDocument(f *testing.F) {
	f.Add(record)
	f.Add("# T\n## Considered Options\n* a\n## Decision Outcome\nChosen option: \"a\", because b\n")
	f.Add("---\nname: a\ndescription: b\n---\n- [c](d.md)\n")
	f.Fuzz(func(t *testing.T, content string) {
		found, err := Parse("memory/a.md", []byte(content))
		for _, d := range found {
			if err == nil && d.Proposal.Kind == "" {
				t.Errorf("%q gave a proposal of no kind", content)
			}
		}
	})
}
