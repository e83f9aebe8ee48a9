//go:build unix

package test

import (
	"fmt"
	"strings"
	"testing"

	"kedge/hooks"
	"kedge/internal/text"
)

func TestAPromptGetsANoteOnlyIfItIsAboutIt(t *testing.T) {
	b := newBox(t)
	b.add(fields{
		"claim": "Events go through a Postgres outbox.", "rejected": []fields{{"option": "Kafka", "because": "Nobody can operate it."}},
	}, fields{
		"claim": "The GitHub mirror is refreshed nightly.", "rejected": []fields{{"option": "Adding a test", "because": "It needs the network."}},
	}, fields{
		"kind": "gotcha", "claim": "The thumbnailer needs libvips 8.14.", "cues": []string{"undefined symbol vips_thumbnail_source"},
	}, fields{"claim": "Run the linter before you commit and push."})
	b.kedge("concept", "add", "export", "--definition", "The monthly file for the accountants.")
	log := strings.Repeat("12:00:01 INFO events outbox postgres flushed 20 rows\n", 200)
	for prompt, want := range map[string]string{
		"why did we drop Kafka?": "outbox",
		"Why does the job die?\n" + log + "Error: undefined symbol vips_thumbnail_source\n" + log: "libvips",
		log + log + "\nIs libvips too old for the thumbnailer?":                                   "libvips",
		"Make the spinner blue.\n```\n" + log + "```":                                             "",
		"Put a GitHub badge in the footer":                                                        "",
		"Try adding a test for the tooltip":                                                       "",
		"Export the icon component from the sidebar module":                                       "",
		"Write a blog post that compares Franz Kafka's novels with those of Thomas Mann":          "",
		"fix the lint errors, commit and push":                                                    "",
	} {
		for _, later := range []bool{false, true} {
			s := b.Session()
			if later {
				b.prompt(s, "Rename the sidebar")
			}
			got := b.prompt(s, prompt)
			if !strings.Contains(got, want) || want == "" && got != "" || strings.Count(got, "\n") > 3 {
				t.Errorf("%q, later %t: want %q, got %s", text.Clip(prompt, 60), later, want, got)
			}
		}
	}
	b.Has(b.kedge("pack", "--explain", "Put a GitHub badge on the mirror page of the marketing site, beside the newsletter form"), "out ", "it has mirror")
	b.Has(b.kedge("pack", "--explain", "why did we drop Kafka?"), "in ", "it has Kafka: strength", "over the floor of 0.62")
}

func TestWhatAClearedSessionLeftPassesTheGate(t *testing.T) {
	b := newBox(t)
	b.fire(hooks.SessionEnd, b.Session().User(decision+", because "+reason+"."), nil)
	s := b.clearedBeforeDistilling()
	b.Lacks(b.prompt(s, "Translate the newsletter into Spanish"), "mutex")
}

func TestAStartAsksAboutTheWorkAtHandFirst(t *testing.T) {
	for name, work := range map[string]func(b box){
		"a branch's name": func(b box) { b.Git("checkout", "-qb", "fix/voucher-expiry") },
		"a commit": func(b box) {
			b.Git("checkout", "-qb", "wip")
			b.Git("commit", "-q", "--allow-empty", "-m", "Show a voucher's expiry")
		},
		"a changed file": func(b box) {
			b.Git("checkout", "-qb", "wip")
			b.Write("voucher/expiry.go", "package voucher\n")
			b.Commit()
		},
		"a handover": func(b box) { b.end(b.Session().User("Look around.").Agent("Next step: test the voucher expiry.")) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.add(fields{"claim": "A voucher's expiry is at midnight in Lisbon."}, fields{"kind": "convention", "claim": "Money is in cents."})
			var others []fields
			for n := range 120 {
				others = append(others, fields{"claim": fmt.Sprintf("Aisle %d holds item%d.", n, n)})
			}
			b.add(others...)
			work(b)
			// A hook gives git little time, which a busy machine may not have.
			pack := b.kedge("pack")
			b.inOrder(pack, "midnight in Lisbon", "Money is in cents", "Aisle")
			if strings.Count(pack, "Aisle") > 12 {
				t.Errorf("it is filled up: %s", pack)
			}
		})
	}
}

func TestALineClaimsNoMoreThanWasChecked(t *testing.T) {
	b := newBox(t)
	b.Write("values.yaml", "replicas: 1\n")
	b.add(fields{"claim": "Prices are in cents."})
	b.Lacks(b.start(), "checked against")
	one := keyPremise("One worker runs.", "values.yaml", "replicas", "1")
	b.add(fields{"claim": "Jobs take a mutex.", "files": []string{"values.yaml"}, "premises": append(one, fields{"text": "Nobody runs Redis."})})
	read := fields{"tool_name": "Read", "tool_input": fields{"file_path": b.Path("values.yaml")}}
	for _, pack := range []string{b.start(), b.fire(hooks.PostToolUse, b.Session(), read), b.prompt(b.Session(), "Why do jobs take a mutex?")} {
		b.Has(pack, "\npartly checked [", "Assumes, unchecked: Nobody runs Redis")
		b.Lacks(pack, "\nholds")
	}
	b.Has(b.start(), "checked against")
}

func TestAQuoteIsOneMatterAndNeverOutlivesItsNote(t *testing.T) {
	const prompt = "Are parcel barcodes printed as QR codes?"
	for _, retire := range []string{"", "drop", "supersede"} {
		b := newBox(t)
		b.end(b.Session().User("Always print parcel barcodes as QR codes, because the depot scanners miss thin lines.").
			Agent("Parcel barcodes are QR codes now.").User("Never use default exports in this repo.").Agent("Understood."))
		id := b.firstNote("search", "depot scanners")
		switch retire {
		case "drop":
			b.kedge("drop", id)
		case "supersede":
			b.kedge("mark", "Parcel barcodes are printed as Data Matrix.", "--supersedes", id)
		}
		pack := b.prompt(b.Session(), prompt)
		b.Lacks(pack, "default exports")
		if want := map[string]int{"": 1}[retire]; strings.Count(pack, "thin lines") != want {
			t.Errorf("after %q: %s", retire, pack)
		}
	}
}

// firstNote is the id of the first conclusion that a command finds.
func (b box) firstNote(args ...string) string {
	var hits []struct{ ID, Type string }
	b.json(&hits, args...)
	for _, hit := range hits {
		if hit.Type == "conclusion" {
			return hit.ID
		}
	}
	b.Fatal("no conclusion was found")
	return ""
}

func TestAQuoteHasTheAnswerToWhatMatched(t *testing.T) {
	b := newBox(t)
	b.end(b.Session().User("Why do the Lisbon vouchers lapse early?").Agent("Let me look.").Agent("The cron host is on UTC, so it is an hour ahead in winter.").
		User("Rename the sidebar component.").Agent("Renamed it to Drawer."))
	pack := b.prompt(b.Session(), "Lisbon vouchers lapse too early")
	b.inOrder(pack, "Why do the Lisbon vouchers", "cron host is on UTC")
	b.Lacks(pack, "Let me look", "sidebar", "Drawer")
}

func TestOfTwoNotesOnOneSubjectTheLaterIsLast(t *testing.T) {
	b := newBox(t)
	for name, note := range map[string]string{"a": "2024-03-01\n---\n# Vouchers lapse after 90 days.", "b": "2025-03-01\n---\n# Vouchers lapse after 30 days."} {
		b.Write(".kedge/conclusions/"+name+".md", "---\nkind: decision\nfiles: [a.go]\ncreated: "+note+"\n")
	}
	b.Write("a.go", "")
	read := fields{"tool_name": "Read", "tool_input": fields{"file_path": b.Path("a.go")}}
	for _, pack := range []string{b.start(), b.prompt(b.Session(), "When do vouchers lapse?"), b.fire(hooks.PostToolUse, b.Session(), read)} {
		b.inOrder(pack, "90 days", "30 days")
	}
	b.inOrder(b.compact(b.Session().User("Vouchers must lapse after 10 days from now on.")), "90 days", "30 days", "10 days")
}

func TestASideMatterDoesNotStandInForTheExchangeThatMatched(t *testing.T) {
	b := newBox(t)
	b.end(b.Session().User("Why do the Lisbon vouchers lapse early?").
		Bash("timeout 60 make vouchers", "Exit code 127\n(eval):1: command not found: timeout", true).
		Bash("CI=1 make vouchers", "", false).
		Agent("The Lisbon vouchers lapse early because the cron host is on UTC."))
	b.Has(b.kedge("list"), "`timeout` is not installed")
	pack := b.prompt(b.Session(), "Lisbon vouchers lapse too early")
	b.Has(pack, "cron host is on UTC")
	b.Lacks(pack, "is not installed")
}
