//go:build unix

package test

import (
	"strings"
	"testing"
	"time"

	"kedge/config"
	"kedge/internal/disk"
	"kedge/internal/testbox"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/watcher"
)

func editReadme(s *testbox.Session) *testbox.Session {
	return s.Tool("Edit", fields{"file_path": s.Box.Path("README.md"), "old_string": "a", "new_string": "b"}, "ok", false)
}

func leaveSteps(s *testbox.Session) {
	editReadme(s.User("Add gift cards")).
		Agent("Gift cards are in.\n\n## Next steps\n1. Backfill the voucher balances\n2. Run `make smoke`\n3. Translate the receipt mail")
}

func TestAHandoverLeadsWithThePersonAndKeepsTheWholeList(t *testing.T) {
	b := newBox(t)
	b.distilled(func(s *testbox.Session) {
		leaveSteps(s)
		s.User("Check it").Bash("go test ./cards", "--- FAIL: TestRedeem", true).Agent("One test is red.").
			User("On Monday we'll sort out the rounding of refunds.").Agent("Fine.").User("thanks!").Agent("You're welcome.")
	})
	b.Has(b.start(), "): The user said: On Monday we'll sort out the rounding of refunds. Left failing: `go test ./cards` failed",
		"Next: (1) Backfill the voucher balances. (2) Run `make smoke`. (3) Translate the receipt mail.")
	b.Has(b.kedge("work"), "5 open", "rounding of refunds", "go test ./cards", "Translate the receipt mail")

	b.distilled(func(s *testbox.Session) {
		s.User("Carry on").Bash("make smoke", "ok", false).Bash("go test ./...", "ok", false).Agent("All green.")
	})
	for _, told := range []string{b.start(), b.kedge("work")} {
		b.Has(told, "rounding of refunds", "Backfill the voucher balances")
		b.Lacks(told, "make smoke", "go test ./cards")
	}

	h := b.Project().LastHandover("main")
	b.kedge("work", "done", h.StepID("Backfill the voucher balances"))
	b.Lacks(b.start(), "Backfill")
	b.kedge("work", "reopen", h.StepID("Backfill the voucher balances"))
	b.Has(b.start(), "Backfill")
}

func TestAStepGoesWhicheverSessionIsDistilledFirst(t *testing.T) {
	b := newBox(t)
	b.distilled(func(s *testbox.Session) {
		s.Clock = s.Clock.Add(30 * time.Minute)
		s.User("Go on").Bash("./backfill.sh", "", false).Agent("I backfilled the voucher balances.")
	})
	b.distilled(leaveSteps)
	b.Has(b.start(), "Translate the receipt mail")
	b.Lacks(b.start()+b.kedge("work"), "Backfill")
}

func TestTheRestOfAListOutlastsASessionThatDidPartOfIt(t *testing.T) {
	b := newBox(t)
	b.distilled(leaveSteps)
	b.distilled(func(s *testbox.Session) {
		editReadme(s.User("Go on")).Agent("The receipt mail is translated.")
	})
	b.Has(b.start(), "Next: (1) Backfill the voucher balances. (2) Run `make smoke`.")
	b.Has(b.kedge("work"), "2 open")
	b.Lacks(b.start()+b.kedge("work"), "Translate")
}

func leaveTask(s *testbox.Session) {
	s.User("Plan it").Tool("TodoWrite", fields{"todos": []fields{{"content": "Index the ledger table", "status": "pending"}}}, "", false)
}

func TestALaterSessionFinishesAnEarlierOnesTask(t *testing.T) {
	b := newBox(t)
	b.distilled(leaveTask)
	b.distilled(func(s *testbox.Session) {
		editReadme(s.User("Go on")).Agent("The ledger table is indexed.")
	})
	b.Has(b.kedge("work"), "0 open, 1 done")
}

func TestATaskThatItsSessionDidIsDoneThoughNeverTicked(t *testing.T) {
	b := newBox(t)
	s := b.Session()
	leaveTask(s)
	b.end(s)
	b.Has(b.kedge("work"), "1 open")
	b.end(editReadme(s.User("Go on")).Agent("The ledger table is indexed."))
	b.Has(b.kedge("work"), "0 open, 1 done")
	b.Lacks(b.start(), "Next:")
}

func TestStepsGoWithTheirBranch(t *testing.T) {
	b := newBox(t)
	b.Git("checkout", "-qb", "cards")
	b.distilled(func(s *testbox.Session) {
		leaveTask(s)
		leaveSteps(s)
	})
	b.Git("checkout", "-q", "main")
	b.Has(b.kedge("work"), "Backfill", "Index the ledger table")
	b.Git("merge", "-q", "cards")
	b.Git("branch", "-d", "cards")
	b.Lacks(b.kedge("work"), "Backfill", "Index the ledger table")

	// A reflog counts whole seconds.
	time.Sleep(1100 * time.Millisecond)
	b.Git("checkout", "-qb", "cards")
	b.Lacks(b.start()+b.kedge("work"), "Backfill", "Index the ledger table")
}

func TestImportedWorkExpiresByItsOwnTime(t *testing.T) {
	for age, want := range map[time.Duration]bool{20: true, 40: false} {
		b := newBox(t)
		s := b.Session()
		s.Clock = time.Now().Add(-age * text.Day)
		leaveTask(s)
		leaveSteps(s)
		b.kedge("import", s.Path)
		b.kedge("watch", "--once")
		work := b.kedge("work")
		for _, title := range []string{"Index the ledger table", "Backfill"} {
			if got := strings.Contains(work, title); got != want {
				t.Errorf("after %d days, %q is listed: %t, want %t", age, title, got, want)
			}
		}
		b.Must(watcher.Upkeep(t.Context(), b.Project(), config.Config{}, time.Now()))
		if got := len(disk.Names(b.Project().Path(vault.WorkDir))) > 0; got != want {
			t.Errorf("after %d days, the task has a file: %t, want %t", age, got, want)
		}
	}
}

func TestALongListIsShortenedToFitThePack(t *testing.T) {
	b := newBox(t)
	b.distilled(func(s *testbox.Session) {
		list := "Remaining:\n"
		for _, letter := range "abcdefghijklmnopqrst" {
			list += "- Port module " + string(letter) + strings.Repeat(" and its many callers", 18) + "\n"
		}
		editReadme(s.User("Port it")).Agent(list)
	})
	b.Has(b.start(), "(1) Port module a", "(20) Port module t")
}
