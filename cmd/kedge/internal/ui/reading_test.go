package ui

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/vault"
	"kedge/vault/boundary"
)

// This is read before a fixture replaces PATH.
var systemGit, _ = exec.LookPath("git")

func (b tab) open(path string) {
	b.Helper()
	b.do(chromedp.Navigate(b.base + path))
}

// reads waits until a person can see some words, white space aside.
func (b tab) reads(selector, words string) {
	b.Helper()
	b.until(fmt.Sprintf(`[...document.querySelectorAll(%q)].some(e =>
		e.checkVisibility() && e.innerText.replace(/\s+/g, " ").includes(%q))`, selector, words))
}

func (b tab) landsOn(words string) {
	b.Helper()
	b.reads("mark#hit", words)
	b.until(`(box => box.top >= 0 && box.bottom <= innerHeight)(document.querySelector("#hit").getBoundingClientRect())`)
}

func (f *fixture) dropNote(id string) {
	f.Helper()
	c := f.stored(id)
	f.write(func(w *boundary.Writer) error { return w.Drop(c) })
}

func TestBrowserShowsWordsAsTheyWereSaid(t *testing.T) {
	f := newFixture(t)
	f.Config.Capture.Redact = []string{`ACME-\d+`}
	a := turn("opening", time.Hour,
		said(vault.RoleUser, "1. yes\n4. yes\n5. no\n\n- retries = 7\n+ retries = 3\n\n"+
			"The **buffer** is 2**10 for ACME-884213."),
		said(vault.RoleAssistant, "**Noted.**\n\n2. two\n7. seven\n\n| if | then |\n|---|---|\n| a || b | stop |"))
	a.Host = "codex"
	f.anchor(a)
	b := f.browse()
	b.open("session?id=monday")
	b.reads(".title", "Codex")
	b.reads(".said.user", "1. yes 4. yes 5. no - retries = 7 + retries = 3 The **buffer** is 2**10")
	b.reads(".said.assistant", "Noted. 2. two 7. seven | if | then | |---|---| | a || b | stop |")
	b.press("o")
	b.reads(".said.assistant", "**Noted.**")
	b.press("o")
	b.reads(".said.assistant strong", "Noted.")

	f.await("search?q=buffer+acme", "Said in sessions").lacks("884213")
	f.get("search?q=buffer+acme&all=1").has("[REDACTED]").lacks("884213")
	b.open("search?q=buffer+acme")
	b.reads(".excerpt", "The **buffer** is 2**10 for [REDACTED].")

	b.until(`getSelection().selectAllChildren(document.querySelector(".excerpt")) ?? true`)
	b.reads("#paused", "Updates are paused")
}

func TestBrowserLandsOnTheWordsInALongSession(t *testing.T) {
	f := newFixture(t)
	filler := strings.Repeat("The **ledger** has another line.\n\n", 90)
	for i := range anchorsPerPage + 2 {
		f.anchor(turn(fmt.Sprint("turn", i), time.Duration(90-i)*time.Minute, said(vault.RoleUser, "Audit the ledger.")))
	}
	summary := turn("summary", 20*time.Minute, said(vault.RoleSummary, "So far: an audit."))
	summary.Source = vault.FromSummary
	f.anchor(summary)
	long := f.anchor(turn("long", 10*time.Minute,
		said(vault.RoleAssistant, filler+"Shallow clones are batched.\n\n"+filler+
			"So we keep **one** pack.\n\n"+filler)))
	id := f.add(vault.Proposal{
		Kind: vault.Decision, Claim: "There is a single pack.", Evidence: []vault.Evidence{{Quote: "we keep one pack"}},
	}, long)
	b := f.browse()

	f.await("search?q=batching+clone", "Said in sessions")
	b.open("search?q=batching+clone&status=any")
	b.reads("#said .claim", "Audit the ledger.")
	b.do(chromedp.Click("#said .claim"))
	b.landsOn("clones are batched")

	b.open("conclusion?id=" + id)
	b.do(chromedp.Click("#evidence a"))
	b.landsOn("we keep **one** pack")

	b.open("session?id=monday")
	b.do(chromedp.Click("#landmarks .compaction a"))
	b.reads("li:target", "So far: an audit.")
	b.do(chromedp.Click("#landmarks .decision a"))
	b.landsOn("we keep **one** pack")

	b.open("search?q=audit")
	b.reads("#said .pager", "1 to 10 of 28")
	b.do(chromedp.Click("#said [rel=next]"))
	b.reads("#said .pager", "11 to 20 of 28")

	for _, spot := range []string{"9.0.1", "0.5.999999", "-1.0.1", "0.-4.2", "x"} {
		f.get("session?id=monday&at=long&spot=" + spot).has("its words are not in what was kept")
	}
}

func TestBrowserCountsWhatTheGraphLeavesOut(t *testing.T) {
	s := newShop(t)
	alerts := s.add(vault.Proposal{Kind: vault.Decision, Claim: "Alerts read one host.", Premises: restsOn(s.metrics)})
	s.add(vault.Proposal{Kind: vault.Decision, Claim: "Paging needs no aggregator.", Premises: restsOn(alerts)})
	s.scaleOut()
	b := s.browse()
	b.reads(".found", "An option again: Advisory locks")
	b.open("graph")
	b.do(chromedp.Click(".row.broken a"))
	b.reads("#undrawn", "2 more that a change reaches, 2 broken")
	b.reads(".node", "+1 more")

	b.do(chromedp.EmulateViewport(360, 740))
	b.reads(".tree li li .branch", "Counters live in memory.")
	b.until(`document.documentElement.scrollWidth <= innerWidth && !document.querySelector(".canvas").checkVisibility()`)

	s.file("deploy/values.yaml", "replicas: 1\n")
	s.dropNote(s.metrics)
	b.open("graph")
	b.reads(".row.broken", "Counters live in memory. – retired a premise of 1 conclusion")
}

func TestBrowserLeadsWithWhatIsOutdatedAndItsCommit(t *testing.T) {
	f := newFixture(t)
	root := f.Project.Checkout.Root
	f.check(os.Symlink(systemGit, filepath.Join(os.Getenv("PATH"), "git")))
	run := func(args ...string) string {
		fixed := []string{"-C", root, "-c", "user.name=demo", "-c", "user.email=demo@example.com"}
		return string(must(exec.Command(systemGit, append(fixed, args...)...).Output()))
	}
	commit := func(subject string) string {
		run("add", ".")
		run("commit", "-qm", subject)
		return run("rev-parse", "HEAD")[:7]
	}
	run("init", "-q")
	f.file("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 8000;\nexport const MAX_UPLOADS = 4;\n")
	f.file("Makefile", "all:\n\ttrue\nseed:\n\ttrue\n")
	f.file("docs/deploy.md", "Deploy.\n")
	f.file("CLAUDE.md", "Run `make seed` first.\n\n`MAX_UPLOADS` is 4.\n\nRead `docs/deploy.md`.\n")
	commit("Start")
	f.Workspace = must(workspace.Open(root, nil))
	f.add(vault.Proposal{Kind: vault.Decision, Claim: "WEBHOOK_TIMEOUT_MS stays at 8000."})
	b := f.browse()

	f.file("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 20000;\nexport const MAX_UPLOADS = 4;\n")
	b.reads("#outdated", "8000 → 20000 not committed yet")
	raised := commit("Wait longer")
	f.file("src/config.ts", "export const WEBHOOK_TIMEOUT_MS = 20000;\nexport const MAX_UPLOADS = 9;\n")
	f.file("Makefile", "all:\n\ttrue\n")
	f.check(os.Remove(filepath.Join(root, "docs/deploy.md")))
	tidied := commit("Tidy up")
	f.file("Makefile", "all:\n\tfalse\n")
	commit("Something else")
	b.reads("#outdated", "8000 → 20000 in "+raised+" “Wait longer”")
	b.reads("#outdated", "4 → 9 in "+tidied)
	f.get("").has("CLAUDE.md:1", "make seed", tidied, "CLAUDE.md:3", tidied, "CLAUDE.md:5", tidied, "tiles").
		lacks("Something else")

	b.do(chromedp.Click(`#outdated [value="dismiss"]`))
	b.reads("#outdated h2", "1 note, 2 instruction lines")
	b.do(chromedp.Click(`#outdated [value="reaffirm"]`))
	b.reads("#outdated h2", "Outdated 2 instruction lines")
}

func TestBrowserSearchesAllProjectsAndStaysInTheOneItReaches(t *testing.T) {
	s := newShop(t)
	blog := newProject(t, "blog")
	blog.anchor(turn("drafts", time.Hour, said(vault.RoleUser, "Publishing takes a mutex too.")))
	b := s.browse()
	b.open("search?q=mutex")
	b.do(chromedp.Click(`[name="all"]`))
	b.reads("#view .row", "Jobs are locked")
	b.reads("#view .row", "Publishing takes a mutex too.")
	b.do(chromedp.Click(`#view a[href^="/p/"]`))
	b.landsOn("mutex")
	b.reads(".menu summary", "blog")

	prefix := "p/" + blog.Project.ID + "/"
	b.open(prefix + "conclusion?id=none")
	b.do(chromedp.Click("main .pager a"))
	b.until(fmt.Sprintf("location.pathname === %q", "/"+prefix))
}

func TestBrowserKeepsTheThemeForTheNextRun(t *testing.T) {
	f := newFixture(t)
	b := f.browse()
	b.press("t")
	b.until(`document.documentElement.dataset.theme === "dark"`)
	f.serve()
	b.do(chromedp.Navigate(f.address))
	b.until(fmt.Sprintf(`location.href === %q && document.documentElement.dataset.theme === "dark"`, f.base))
}

func TestBrowserFollowsWorkToANewConceptAndKeepsALongTitle(t *testing.T) {
	f := newFixture(t)
	b := f.browse()
	f.post("work", "title", "Refund part of an order", "about", "Refunds")
	b.open("work")
	b.do(chromedp.Click(`a[href^="graph?at="]`))
	b.reads("#view", "This concept has no definition yet.")
	b.reads("#view .row", "Refund part of an order")
	f.read(f.client.Get(f.base + "graph?at=nothing")).is(http.StatusNotFound)

	long := strings.Repeat("word ", vault.MaxWorkTitle/5) + "ending"
	f.post("work", "title", long).has("the title was cut", "ending")
	b.open("work")
	b.until(fmt.Sprintf(`Object.assign(document.querySelector("[name=title]"), {value: %q})
		.validity.patternMismatch`, long))
}
