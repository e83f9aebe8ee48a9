//go:build unix

package test

import (
	"path/filepath"
	"strings"
	"testing"

	"kedge/internal/testbox"
)

func onBranch(s *testbox.Session, branch, words string) {
	record := testbox.Message("user", words)
	record["gitBranch"] = branch
	s.Record(record)
}

const sortOptions = "Two options:\n\n1. **Sorted by date**: exports are mostly recent.\n2. **By name**: easier to scan.\n\nWhich one for the export history page?"

func TestANoteNamesTheWorkThatItBelongsTo(t *testing.T) {
	for branch, topic := range map[string]string{
		"ann/shop-12-export-history": "(export history) ", "feat/history_page": "(history page) ",
		"main": "", "fix-1234": "", "ann/payment-retries": "",
	} {
		b := newBox(t)
		got := b.distilled(func(s *testbox.Session) { onBranch(s.User("Sort it.").Agent(sortOptions), branch, "1") })
		if len(got) != 1 || !strings.HasPrefix(got[0].Claim, topic+"Sorted by date") {
			t.Errorf("on %s got %s", branch, b.kedge("list"))
		}
	}
}

func TestATopicDoesNotMakeTwoNotesOfOne(t *testing.T) {
	b := newBox(t)
	for _, branch := range []string{"export-history", "history-page"} {
		s := b.Session().User("Sort it.").Agent(sortOptions)
		onBranch(s, branch, "1")
		b.end(s)
	}
	if got := b.list("--all"); len(got) != 1 {
		t.Errorf("got %s", b.kedge("list", "--all"))
	}
}

func TestATerseNoteSaysWhatLedToItAndWhatWasDone(t *testing.T) {
	b := newBox(t)
	b.Write("sync.go", "package sync\n")
	got := b.distilled(func(s *testbox.Session) {
		s.User("Why does the nightly mirror stall on large repositories?")
		s.Agent("The nightly mirror fetches large repositories whole.\n\nOptions:\n\n1. **Shallow fetch**\n2. **A longer timeout**\n\nWhich?").User("1")
		s.Tool("Edit", fields{"file_path": filepath.Join(b.Project().Checkout.Root, "sync.go")}, "ok", false)
		s.Agent("The mirror now makes a shallow fetch of depth 50 on each run.")
	})
	if len(got) != 1 {
		t.Fatalf("got %s", b.kedge("list"))
	}
	b.Has(got[0].Why, "stall on large repositories", "depth 50")
}

func TestWhatOnlyLooksLikeAnAnswerIsNoNote(t *testing.T) {
	for _, exchange := range [][2]string{
		{"Shall I rename the invoice table?", "is the view affected? we should keep the invoice table as small as it is, right?"},
		{"Two questions before I start:\n\n1. **Rollout order.** Flags or a hard switch.\n2. **Old clients.** Refuse them?", "I do 1"},
		{"Close the ticket on invoice rounding, or leave it?", "keep the ticket open and note the rounding rule there"},
	} {
		b := newBox(t)
		if got := b.distilled(func(s *testbox.Session) { s.User("Go on.").Agent(exchange[0]).User(exchange[1]) }); len(got) > 0 {
			t.Errorf("%q gave %q", exchange[1], got[0].Claim)
		}
	}
}

func TestAMissingWrapperIsBlamedAndNotWhatItWraps(t *testing.T) {
	for _, output := range []string{"zsh: command not found: timeout", "bash: line 1: timeout: command not found"} {
		b := newBox(t)
		got := b.distilled(func(s *testbox.Session) {
			s.User("Seed it.").Bash("timeout 20 make seed", output, true).Bash("CI=1 make seed", "", false)
		})
		if len(got) != 1 || got[0].Claim != "`timeout` is not installed on this machine." {
			t.Errorf("%q gave %s", output, b.kedge("list"))
		}
	}
}
