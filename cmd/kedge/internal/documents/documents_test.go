package documents

import (
	"reflect"
	"strings"
	"testing"
)

const record = "# 2. Use a queue\n\nDate: 2026-03-14\n\n## Status\n\nAccepted\n\nSupersedes ADR-0001\n\n## Context\n\nCron cannot\nretry.\n\n## Decision\n\nWe will use a queue.\n"

func Parse(path string, data []byte) ([]Document, error) { return parse(path, data, isMemory(path)) }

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

func TestOnlyAStatusThatSaysSoIsAccepted(t *testing.T) {
	for want, statuses := range map[Standing][]string{
		Accepted:  {"✅ Approved", "Proposed → Accepted", "Accepted. The broker was rejected.", "Accepted, rollout pending", "Accepted. Supersedes the rejected ADR 3", "Accepted, partly superseded by ADR 9", "Supersedes ADR 1"},
		Proposed:  {"🚧 Draft", "In review", "WIP", "Proposed, to be approved", "Not yet accepted", "To be decided", "Conditionally approved", "Accepted | Rejected", "Parked"},
		Withdrawn: {"Deprecated (was accepted)", "~~Accepted~~ Superseded", "Accepted\n\nDeprecated on 1 May", "Accepted, now obsolete", "No longer active", "Veraltet"},
		Rejected:  {"Declined", "Not accepted", "❌ Rejected", "2024-03-01 Rejected", "Accepted, later reverted", "Rolled back", "Abgelehnt", "- [ ] Accepted\n- [x] Rejected"},
	} {
		for _, status := range statuses {
			forms := []string{"## Status\n\n" + status}
			if !strings.ContainsAny(status, "\n|") {
				forms = append(forms, "| Owner | Status |\n|---|---|\n| Ops | "+status+" |", "## Metadata\n\n- **Status**: "+status)
				forms = append(forms, "| Date | March 2024 |\n|---|---|\n| Status | "+status+" |", "Date: 2024-03-01 (updated in May)\nStatus: "+status)
			}
			for _, form := range forms {
				if got, err := Parse("a.md", []byte("# T\n\n"+form+"\n\n## Decision\n\nDo it.\n")); err != nil || got[0].Standing != want {
					t.Errorf("%q: got %+v, %v", form, got, err)
				}
			}
		}
	}
}

func TestTheWinnerIsNeverAmongTheRejected(t *testing.T) {
	for decision, want := range map[string]string{"We go with Postgres.": "MySQL SQLite", "We use SQLite rather than MySQL.": "PostgreSQL MySQL"} {
		got, _ := Parse("a.md", []byte("# 2-phase storage\n## Options\n* PostgreSQL\n* MySQL\n* SQLite\n## Decision\n"+decision))
		var rejected []string
		for _, r := range got[0].Proposal.Rejected {
			rejected = append(rejected, r.Option)
		}
		if strings.Join(rejected, " ") != want || !strings.HasPrefix(got[0].Proposal.Claim, "2-phase") {
			t.Errorf("%q: got %+v", decision, got[0].Proposal)
		}
	}
}

func TestNotesAsAModelWritesThem(t *testing.T) {
	for content, want := range map[string]string{
		"---\nname: freeze\ndescription: Merge freeze: no merges on Fridays\n---\n":                             "Merge freeze: no merges on Fridays",
		"# Debugging\n\nThe staging proxy drops large requests.\n\n- See [more](more.md) for further details\n": "The staging proxy drops large requests.",
		"- **[Deploy notes](deploy.md)** on staging servers\n- Builds need the network up\n":                    "Builds need the network up",
		"- Deploys:\n  - need the VPN switched on\n":                                                            "Deploys: need the VPN switched on",
	} {
		if got, err := Parse("memory/a.md", []byte(content)); err != nil || len(got) != 1 || got[0].Proposal.Claim != want {
			t.Errorf("%q: got %+v, %v", content, got, err)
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
