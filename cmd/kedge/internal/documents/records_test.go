package documents

import (
	"fmt"
	"strings"
	"testing"
)

func one(t *testing.T, path, content string) Document {
	t.Helper()
	found, err := Parse(path, []byte(content))
	if err != nil || len(found) != 1 {
		t.Fatalf("%q: got %+v, %v", content, found, err)
	}
	return found[0]
}

func TestRelationsNameRecordsAndNoStrayNumber(t *testing.T) {
	for top, want := range map[string]string{
		"Status: Accepted on 2 March 2026. Supersedes ADR-0001.":            "[0001] [] []",
		"Status: Accepted. Supersedes the plan of 2 March, with 3 queues":   "[] [] []",
		"Status: Accepted. Supersedes ADR 1, 2 and 3. See ADR 4":            "[1 2 3] [] []",
		"Status: Supersedes ADR 1 on 2 March; superseded by [9. X](9-x.md)": "[1] [9-x.md] []",
		"Status: Accepted, partly superseded by ADR 9":                      "[] [] []",
		"Status: Superseded [9](0009-x.md)":                                 "[] [0009-x.md] []",
		"Supersedes: [PR 7](https://example.com/pull/7)":                    "[] [] []",
		"## Supersedes\n\n- [a](0001-a.md#why)\n- ADR-2":                    "[0001-a.md 2] [] []",
		"| Status | Replaces |\n|-|-|\n| Accepted | 1, 2 |":                 "[1 2] [] []",
		"This decision partially supersedes ADR 3.":                         "[] [] [3]",
		"## Links\n\n- Superseded by [b](../b/0002-b.md)":                   "[] [../b/0002-b.md] []",
	} {
		d := one(t, "a.md", "# T\n\n"+top+"\n\n## Decision\n\nDo it.\n")
		if got := fmt.Sprint(d.Supersedes, d.SupersededBy, d.Amends); got != want {
			t.Errorf("%q: got %s, want %s", top, got, want)
		}
	}
}

func TestEveryFormatGivesTheSameRecord(t *testing.T) {
	for name, content := range map[string]string{
		"front.md":    "---\ntitle: Rail\nstatus: rejected # for now\ndate: 2026-03-14\nsupersedes:\n  - 0001-a\n---\n## Decision\nGo.\n",
		"german.md":   "# Rail\nDatum: 14.3.2026\n## Status\nAbgelehnt, ersetzt 0001-a\n## Entscheidung\nGo.\n",
		"bold.md":     "# Rail\n\n**Status**\n\nRejected\n\n**Date:** 14-March-2026 | **Owner:** Ops\nSupersedes 0001-a\n\n**Decision**\n\nGo.\n",
		"fields.adoc": "= Rail\n:status: Rejected\n:revdate: 2026-03-14\n\nSupersedes xref:0001-a[A]\n\n== Decision\n\nGo.\n",
		"table.adoc":  "= Rail\n\n|===\n|Status |Date |Supersedes\n\n|Rejected\n|2026-03-14\n|0001-a\n|===\n\n== Decision\nGo.\n",
		"plain.rst":   "####\nRail\n####\n\n:Date: 2026-03-14\n\nStatus\n******\n\nRejected\n\nSupersedes :doc:`0001-a`\n\nDecision\n********\n\nGo.\n",
	} {
		d := one(t, name, content)
		got := fmt.Sprint(d.Proposal.Claim, d.Standing == Rejected, d.Date.Format(" 2006-01-02"), d.Supersedes)
		if got != "Rail: Go.true 2026-03-14[0001-a]" {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestStandingBesideTheStatus(t *testing.T) {
	const decision = "\n\n## Decision\n\nGo.\n"
	for _, c := range []struct {
		path, content string
		want          Standing
	}{
		{"a.md", "# [DEPRECATED] Rail\nStatus: accepted" + decision, Withdrawn},
		{"a.md", "# Rail\n\n> This decision was reverted in May." + decision, Rejected},
		{"rejected/a.md", "# Rail" + decision, Rejected},
		{"a.md", "# Rail\nStatus: accepted\n## Options\n### Road\nStatus: rejected" + decision, Accepted},
		{"a.md", "# Rail\nStatus: accepted\nDate: 01/02/2026" + decision, Accepted},
		{"a.md", "# Rail\n## Status" + decision, Proposed},
		{"0001-a.md", "# Raide\n## Tila\nHylätty\n## Päätös\nMennään.", Proposed},
	} {
		if got := one(t, c.path, c.content).Standing; got != c.want {
			t.Errorf("%s %q: got %d, want %d", c.path, c.content, got, c.want)
		}
	}
}

func TestNoChosenOptionIsRejected(t *testing.T) {
	for decision, want := range map[string]int{
		"We go with B.": 2, "Chosen option: `(B)`.": 2, "Chosen option: \"a depot counter\"": 2, "The usual one.": 0,
		"Chosen option: \"Cheap, a counter for each depot\", because\n\n- it is short":            2,
		"Chosen options:\n\n- Random codes, because they hide volume\n- A counter for each depot": 1,
	} {
		const options = "# T\n## Options\n- A. Random codes\n- B. A counter for each depot\n- C. Timestamps\n## Decision\n"
		rejected := one(t, "a.md", options+decision).Proposal.Rejected
		if len(rejected) != want || strings.Contains(fmt.Sprint(rejected), "depot") {
			t.Errorf("%q: got %v", decision, rejected)
		}
	}
}

func TestANoteLosesNoWord(t *testing.T) {
	const body = "## Printer\n\nRun `lp` <queue> at ~5 or ~6, per [the guide](https://example.com/g).\n\n```\nlp -d # now\n```\n\n" +
		"How to apply: first.\n\nHow to apply: second.\n"
	for written, want := range map[string]string{
		"Keep PR #2, it: works": "Keep PR #2, it: works", "`make` first": "`make` first", `"Fast" is [not] safe`: `"Fast" is [not] safe`,
		`"Say \"no\""`: `Say "no"`, ">-\n  Two\n  lines: here": "Two lines: here", "*Never* @here": "*Never* @here",
	} {
		p := one(t, "memory/a.md", "---\npermalink: a\n---\n\n---\ndescription: "+written+"\nmetadata:\n  type: user\n---\n"+body).Proposal
		if p.Claim != want || !p.Operational {
			t.Errorf("%q: got %+v", written, p)
		}
		for _, part := range []string{"Printer", "<queue>", "~5 or ~6", "example.com/g", "lp -d # now", "first. second."} {
			if !strings.Contains(p.Why+p.Fix, part) {
				t.Errorf("%q is not in %+v", part, p)
			}
		}
	}
}

func FuzzFormats(f *testing.F) {
	f.Add(record)
	f.Add("= T\n|===\n|Status |Date\n|===\nT\n===\n|a|\n|-|\n")
	f.Fuzz(func(t *testing.T, content string) {
		for name := range formats {
			found, _ := Parse("adr/0001-a"+name, []byte(content))
			for _, d := range found {
				if len(d.SupersededBy) > 0 && d.Standing.live() {
					t.Errorf("%q is superseded and live", content)
				}
			}
		}
	})
}
