//go:build unix

package ui

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"kedge/cmd/kedge/internal/review"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/disk"
	"kedge/internal/instruction"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

// repository is a project in git with two unreviewed conclusions, the first of which has a check.
type repository struct {
	*fixture
	box          *testbox.Box
	lock, ledger string
}

func keyIs(key, value string) vault.Premise {
	check := vault.Check{Kind: vault.CheckKey, File: "values.yaml", Key: key, Value: vault.Loose(value)}
	return vault.Premise{Check: &check}
}

func newRepository(t *testing.T) repository {
	box := testbox.New(t)
	box.Write("values.yaml", "replicas: 1\nzones: 1\n")
	box.Write("config.go", "package shop\n\nconst RetentionYears = 7\n")
	box.Commit()
	r := repository{fixture: &fixture{TB: t, Workspace: must(workspace.Open(box.Dir, nil))}, box: box}
	premises := []vault.Premise{keyIs("replicas", "1"), keyIs("zones", "1")}
	r.lock = r.add(vault.Proposal{Kind: vault.Decision, Claim: "Jobs take a mutex.", Premises: premises})
	r.ledger = r.add(vault.Proposal{Kind: vault.Decision, Claim: "RetentionYears stays at 7."})
	return r
}

// outside acts as a command in a terminal does.
func (r repository) outside(verb review.Verb, id string) {
	action := review.Action{Verb: verb, ID: id}
	if verb == review.Edit {
		action.Markdown = append(must(os.ReadFile(r.stored(id).Path)), "\nAdded in a terminal.\n"...)
	}
	must(review.Do(r.Context(), r.Workspace, action))
}

func (r repository) wants(id, want string) {
	r.Helper()
	c := r.stored(id)
	if got := strings.TrimSpace(fmt.Sprint(c.Status, " ", c.Scope, " ", c.Why)); got != want {
		r.Errorf("got %q, want %q", got, want)
	}
}

func (r repository) wantsClean() {
	r.Helper()
	if status := r.box.Git("status", "--porcelain"); status != "" {
		r.Errorf("git status shows\n%s", status)
	}
}

func (b tab) run(script string) {
	b.Helper()
	must(chromedp.Run(b.ctx, chromedp.Evaluate[bool](script+"; true")))
}

// hold opens a page that gets no live updates, as in the moment before the next one.
func (b tab) hold(path string) {
	b.Helper()
	b.do(chromedp.Navigate(b.base + path))
	b.run(`refresh = async () => {}`)
}

// push clicks what a selector finds, and waits for the next page.
func (b tab) push(selector string) {
	b.Helper()
	b.run(fmt.Sprintf(`window.left = true; document.querySelector(%q).click()`, selector))
	b.until(`!window.left`)
}

func (b tab) fill(selector, words string) {
	b.Helper()
	b.run(fmt.Sprintf(`{ const field = [...document.querySelectorAll(%q)].at(-1); field.value = %q;
		field.dispatchEvent(new Event("input", {bubbles: true})) }`, selector, words))
}

const (
	saveButton = "#note .primary"
	undoButton = "[value=undo]"
	asksToStay = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`
)

func TestBrowserUndoSparesWhatWasDoneSince(t *testing.T) {
	r := newRepository(t)
	b := r.browse()
	b.hold("edit?from=conclusion&id=" + r.lock)
	b.fill("[name=why]", "Typed on the page.")
	b.push(saveButton)
	r.outside(review.Edit, r.lock)
	b.push(undoButton)
	b.sees(".notice.failed", "its text was edited")
	r.wants(r.lock, "kept project Typed on the page.\n\nAdded in a terminal.")

	b.hold("conclusion?id=" + r.ledger)
	b.push("[value=keep]")
	r.outside(review.Drop, r.ledger)
	b.push(undoButton)
	b.sees(".notice.failed", "it is now dropped")

	b.push("[value=keep]")
	b.run(`refresh = async () => {}`)
	path := r.stored(r.ledger).Path
	r.write(func(w *boundary.Writer) error { return w.Forget(must(w.Resolve(r.ledger))) })
	b.push(undoButton)
	b.sees(".notice.failed", "forgotten")
	if disk.Exists(path) || disk.Exists(strings.Replace(path, vault.LiveDir, vault.RetiredDir, 1)) {
		t.Error("the forgotten conclusion is on disk again")
	}
}

func TestBrowserUndoesItsOwnActionAndLeavesGitClean(t *testing.T) {
	r := newRepository(t)
	b := r.browse()
	b.hold("conclusion?id=" + r.ledger)
	b.push("[value=drop]")
	otherTab := r.post("review", "verb", "share", "id", r.lock, "from", "conclusion").field("did")
	b.push(undoButton)
	r.wants(r.ledger, "unreviewed project")
	r.wants(r.lock, "kept shared")
	r.post("review", "verb", "undo", "did", otherTab).has("Undone.")
	r.wantsClean()

	r.outside(review.Share, r.ledger)
	r.box.Commit()
	r.outside(review.Keep, r.lock)
	b.hold("conclusion?id=" + r.lock)
	b.push("[value=share]")
	b.push(undoButton)
	r.wantsClean()
	// One that still counted as shared would be superseded by its edit.
	r.outside(review.Edit, r.lock)
	r.wants(r.lock, "kept project Added in a terminal.")

	b.hold("conclusion?id=" + r.ledger)
	b.push("[value=drop]")
	r.box.Commit()
	r.box.Git("switch", "-qc", "other")
	b.push(undoButton)
	b.sees(".notice.failed", "another branch")
	r.wantsClean()
}

func TestBrowserRefusesToActOnWhatHasChanged(t *testing.T) {
	r := newRepository(t)
	b := r.browse()
	r.file("values.yaml", "replicas: 3\nzones: 1\n")
	b.hold("conclusion?id=" + r.lock)
	r.file("values.yaml", "replicas: 3\nzones: 20\n")
	b.push("[value=reaffirm]")
	b.sees(".notice.failed", "zones: 20")
	r.wants(r.lock, "unreviewed project")

	b.hold("edit?id=" + r.ledger)
	b.fill("[name=why]", "Typed on the page.")
	r.outside(review.Edit, r.ledger)
	r.outside(review.Drop, r.ledger)
	b.push(saveButton)
	b.sees(".notice.failed", "it is now dropped")
	b.sees("#conflict mark", "Added in a terminal.")
	b.sees("#conflict mark", "Typed on the page.")
	r.wants(r.ledger, "dropped project Added in a terminal.")
	b.until(asksToStay)
	b.push(saveButton)
	r.wants(r.ledger, "kept project Typed on the page.")

	// Going back must not pair the old text with the present version.
	r.outside(review.Edit, r.ledger)
	b.hold("edit?from=conclusion&id=" + r.lock)
	b.fill("[name=why]", "First.")
	b.push(saveButton)
	r.outside(review.Edit, r.lock)
	b.run(`history.back()`)
	b.until(`document.forms.note`)
	b.push(saveButton)
	r.wants(r.lock, "kept project First.\n\nAdded in a terminal.")

	r.outside(review.Share, r.ledger)
	b.hold("edit?id=" + r.ledger)
	r.outside(review.Edit, r.ledger)
	b.push(saveButton)
	b.sees(".notice.failed", "superseded by")
	b.push(saveButton)
	if successors := r.stored(r.ledger).SupersededBy; len(successors) != 1 {
		t.Errorf("got the successors %v", successors)
	}
}

func TestBrowserEditsChecksInAForm(t *testing.T) {
	r := newRepository(t)
	b := r.browse()
	b.hold("edit?from=conclusion&id=" + r.ledger)
	b.until("!" + asksToStay)
	b.run(`{ const row = document.querySelector(".premise");
		Object.entries({kind: "key", file: "values.yaml", key: "zones"})
			.forEach(([k, v]) => row.elements[k].value = v) }`)
	b.fill("[name=value]", "2")
	b.sees(".verdict", "does not hold")
	b.until(asksToStay)
	b.fill(".premise:first-of-type [name=value]", "1")
	b.sees(".verdict .badge", "holds")
	b.sees("#offers", "RetentionYears = 7")
	b.run(`document.querySelector("[name=cite]").click()`)
	b.push(saveButton)
	if c := r.stored(r.ledger); len(c.Premises) != 2 || c.Verdict != vault.Holds {
		t.Errorf("got %+v", c.Premises)
	}

	b.hold("edit?id=" + r.lock)
	file := string(must(os.ReadFile(r.stored(r.lock).Path)))
	b.fill("[name=markdown]", strings.Replace(file, "value:", "version:", 1))
	b.push("#file .primary")
	b.sees(".notice.failed", "did you mean value:")
	r.wants(r.lock, "unreviewed project")
}

func TestBrowserKeysActOnlyOnWhatIsInView(t *testing.T) {
	r := newRepository(t)
	b := r.browse()
	b.do(chromedp.Navigate(r.base + "review?id=" + r.lock))
	b.run(`addEventListener("submit", () => sessionStorage.sent = true)`)
	b.press("?d" + kb.Escape)
	b.until(`!sessionStorage.sent && !document.querySelector(":popover-open")`)
	r.outside(review.Drop, r.lock)
	b.sees("h1", "was dropped elsewhere")
	b.press("kn")
	b.sees("h1", "RetentionYears")
	r.wants(r.ledger, "unreviewed project")
}

func TestBrowserReviewsManyAtOnce(t *testing.T) {
	r := newRepository(t)
	b := r.browse()
	b.hold("review?list")
	r.outside(review.Drop, r.lock)
	b.press("ak")
	b.sees(".notice.failed", "it is now dropped")
	r.wants(r.ledger, "unreviewed project")

	r.add(vault.Proposal{Kind: vault.Convention, Claim: "Counters live in memory.", Premises: restsOn(r.ledger)})
	b.hold("review?list=unreviewed")
	b.press("as")
	b.sees(".notice", "2 conclusions shared")
	b.push(undoButton)
	r.wants(r.ledger, "unreviewed project")
	r.wantsClean()
}

func TestBrowserSharesWithTheCommandsCare(t *testing.T) {
	r := newRepository(t)
	resting := r.add(vault.Proposal{
		Kind: vault.Convention, Claim: "Builds pass -I/home/ann/inc.", Premises: restsOn(r.lock),
	})
	other := newProject(t, "other")
	other.file("values.yaml", "replicas: 9\n")
	nine := []vault.Premise{keyIs("replicas", "9")}
	foreign := other.add(vault.Proposal{Kind: vault.Gotcha, Claim: "Nine run.", Premises: nine})
	must(review.Do(t.Context(), other.Workspace, review.Action{Verb: review.ToUser, ID: foreign}))
	stranded := other.add(vault.Proposal{Kind: vault.Gotcha, Claim: "The mirror lags."})
	b := r.browse()
	b.hold("conclusion?id=" + resting)
	b.push("[value=share]")
	b.sees(".notice .warning", "your team cannot check")
	b.sees("h1", "-I~/inc")

	b.hold("conclusion?id=" + foreign)
	b.push("[value=share]")
	b.sees(".notice.failed", "is about another project")

	root := other.Project.Checkout.Root
	b.hold("p/" + other.Project.ID + "/conclusion?id=" + stranded)
	r.check(os.Rename(root, root+"-moved"))
	b.push("[value=share]")
	b.sees(".notice.failed", "is gone")
	if disk.Exists(root) {
		t.Error("the project's old folder was made again")
	}
}

func TestOutdatedNotesAndLinesAreResolvedFromTheOverview(t *testing.T) {
	r := newRepository(t)
	r.file("CLAUDE.md", "`RetentionYears` is 7.\n")
	r.box.Commit()
	r.file("config.go", "package shop\n\nconst RetentionYears = 10\n")
	r.box.Commit()
	r.serve()
	seen := r.get("conclusion?id=" + r.ledger).field("seen")
	r.file("config.go", "package shop\n\nconst RetentionYears = 120\n")
	confirm := func() reply {
		return r.post("review", "verb", "reaffirm", "id", r.ledger, "seen", seen, "from", "overview")
	}
	confirm().has("has changed since you saw it", "120")
	seen = r.get("conclusion?id=" + r.ledger).field("seen")
	confirm().is(http.StatusOK).has("is now 120", "Undo", "Pipeline")
	r.box.Commit()

	stale := must(review.CheckInstructions(t.Context(), r.Workspace, instruction.Options{})).Findings
	if len(stale) != 1 {
		t.Fatalf("got the findings %v", stale)
	}
	for _, verb := range []string{"dismiss", "dismiss-shared"} {
		dismiss := func() reply { return r.post("review", "verb", verb, "line", stale[0].ID, "from", "overview") }
		did := dismiss().has("CLAUDE.md:1 dismissed").field("did")
		dismiss().has("nothing was changed")
		r.post("review", "verb", "undo", "did", did, "from", "overview").has("Undone.")
		r.wantsClean()
	}
}

func TestTheButtonsOfAnOutdatedNoteNameItsVersion(t *testing.T) {
	r := newRepository(t)
	r.file("config.go", "package shop\n\nconst RetentionYears = 10\n")
	r.serve()
	var buttons strings.Builder
	r.check(parseTemplates().ExecuteTemplate(&buttons, "resolve-note", r.stored(r.ledger)))
	seen := reply{TB: t, body: buttons.String()}.has("Confirm it with the new value").field("seen")
	r.post("review", "verb", "reaffirm", "id", r.ledger, "seen", seen).has("is now 10")
	r.post("review", "verb", "drop", "id", r.ledger, "seen", seen).has("its text was edited")
}

func TestAWorkItemIsMovedOnlyFromWhereItWasSeen(t *testing.T) {
	f := newFixture(t)
	f.serve()
	shown := f.post("work", "title", "Rotate the keys")
	move := func(status string) reply {
		return f.post("work", "id", shown.field("id"), "was", shown.field("was"), "status", status)
	}
	move("done").has("Moved to Done.")
	move("doing").has("has since been moved to Done")
}
