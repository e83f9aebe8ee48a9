//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"kedge/hooks"
	"kedge/vault"
)

const (
	refundFile   = "billing/pay.go"
	refundClaim  = "Paying back twice pays twice."
	refundGuard  = "if ledger.Has(order.ID) {"
	refundBefore = "package billing\n\nfunc Undo(order Order) {\n\tgateway.Send(order.ID)\n\taudit.Write(order.ID)\n}\n"
	refundAfter  = "package billing\n\nfunc Undo(order Order) {\n\t" + refundGuard + "\n\t\treturn\n\t}\n" +
		"\tgateway.Send(order.ID)\n\taudit.Write(order.ID)\n}\n"
)

var askedNote = regexp.MustCompile(`<note id="(\w+)">`)

func userText(request string) string { return gjson.Get(request, "messages.1.content").Str }

// judges gives the same answer for every note of a request.
func judges(verdict, quote string) answer {
	return func(w http.ResponseWriter, request string) {
		results := []fields{}
		for _, match := range askedNote.FindAllStringSubmatch(userText(request), -1) {
			results = append(results, fields{"id": match[1], "answer": verdict, "quote": quote, "reason": "A repeat is now skipped."})
		}
		reply, _ := json.Marshal(fields{"results": results, "conclusions": []fields{}})
		completes(string(reply), "stop", 0)(w, request)
	}
}

// refundNote commits a file, and adds a note about it that names nothing.
func (b box) refundNote() string {
	b.Write(refundFile, refundBefore)
	b.Commit()
	return b.add(fields{"claim": refundClaim, "files": []string{refundFile}})[0]
}

func (b box) wantOutdated(when, id string, want bool) {
	b.Helper()
	if got := b.Get(id).Outdated; len(got) > 0 != want {
		b.Errorf("%s: got %+v", when, got)
	}
}

func (b box) wantRequests(s *server, next answer, want int) []string {
	b.Helper()
	sent := s.then(next)
	if len(sent) != want {
		b.Fatalf("got %d requests, want %d: %s", len(sent), want, sent)
	}
	return sent
}

func TestVerifyFindsANoteOutdatedWhileTheChangeStands(t *testing.T) {
	b := newBox(t)
	id := b.refundNote()
	s := b.withServer(judges("outdated", refundGuard))
	b.Has(b.kedge("verify"), "Nothing to verify")
	b.Write(refundFile, refundAfter)
	planned := gjson.Get(b.kedge("verify", "--dry-run", "--json"), "0.user").Str
	b.Has(b.kedge("verify"), "outdated", refundGuard)
	b.kedge("verify")
	if sent := userText(b.wantRequests(s, works, 1)[0]); sent != planned {
		t.Errorf("sent:\n%s\nplanned:\n%s", sent, planned)
	}
	if got := b.list()[0].Outdated; len(got) != 1 || got[0].Name != refundFile || got[0].Line != 4 {
		t.Fatalf("got %+v", got)
	}
	b.Has(b.start(), "OUTDATED", "A repeat is now skipped")
	log := b.ReadAll(b.Project().Path("log"))
	b.Has(log, `"verified"`)
	b.Lacks(log, "ledger", "skipped")

	b.Write(refundFile, refundBefore)
	b.wantOutdated("reverted", id, false)
	b.Lacks(b.start(), "OUTDATED")
	b.kedge("verify")
	b.Write(refundFile, "// An unrelated edit.\n"+refundAfter)
	b.wantOutdated("made again", id, true)
	b.Git("mv", refundFile, "billing/undo.go")
	b.Commit()
	b.wantOutdated("moved", id, true)
	b.kedge("verify")
	if b.ReadAll(b.Project().Path("log")) != log {
		t.Error("healing wrote to the log")
	}

	b.kedge("reaffirm", id)
	b.wantOutdated("reaffirmed", id, false)
	b.kedge("verify")
	b.wantRequests(s, works, 0)
	b.kedge("forget", id)
	if left := b.ReadAll(b.Project().Path("verified")); strings.Contains(left, "format") {
		t.Errorf("forget left %s", left)
	}
}

func TestVerifyRefusesWhatIsNoQuoteOfAChange(t *testing.T) {
	b := newBox(t)
	id := b.refundNote()
	b.Write(refundFile, refundAfter)
	s := b.withServer(works)
	for _, quote := range []string{"if alreadyPaidBack(order) {", "gateway.Send(order.ID)", "return", ""} {
		s.then(judges("outdated", quote))
		o := b.try("verify", "--json")
		if o.status != 1 || gjson.Get(o.out, "results.0.answer").Str != "refused" {
			t.Errorf("%q: got %+v", quote, o)
		}
		b.wantOutdated(quote, id, false)
	}
	b.Lacks(b.ReadAll(b.Project().Path("log")), `"verified"`)
}

func TestVerifyAsksOnlyAboutWhatIsNew(t *testing.T) {
	b := newBox(t)
	b.Write(refundFile, "package billing\n")
	b.Commit()
	// The notes are written with their work, before that is committed.
	b.Write(refundFile, refundBefore)
	ids := b.add(fields{"claim": refundClaim, "files": []string{refundFile}}, fields{"claim": "Money moves at once.", "files": []string{"billing"}})
	s := b.withServer(judges("still true", ""))
	b.Commit()
	b.kedge("verify", ids[0])
	b.wantRequests(s, judges("still true", ""), 0)

	b.Git("mv", refundFile, "billing/undo.go")
	b.Write("billing/undo.go", refundAfter)
	b.kedge("verify")
	b.kedge("verify")
	b.Has(userText(b.wantRequests(s, judges("cannot tell", ""), 1)[0]), ids[0], ids[1], "+\t"+refundGuard)

	b.Write("billing/undo.go", strings.Replace(refundAfter, "\taudit.Write(order.ID)\n", "", 1))
	b.Has(b.kedge("verify", ids[0]), "cannot tell")
	b.kedge("verify", ids[0])
	sent := userText(b.wantRequests(s, works, 1)[0])
	b.Has(sent, "-\taudit.Write")
	b.Lacks(sent, "+\t"+refundGuard)
}

func TestVerifyGoesByWhereANotesWorkIs(t *testing.T) {
	b := newBox(t)
	b.Write(refundFile, refundBefore)
	b.Commit()
	b.Git("checkout", "-qb", "guard")
	b.Write(refundFile, refundAfter)
	b.Commit()
	ids := b.add(fields{"claim": "A repeat is skipped.", "files": []string{refundFile}})
	s := b.withServer(judges("outdated", refundGuard))
	b.Git("checkout", "-q", "-")
	b.kedge("verify")
	b.wantRequests(s, judges("outdated", refundGuard), 0)

	b.Git("checkout", "-q", "guard")
	b.kedge("share", ids[0])
	b.Commit()
	b.Write(refundFile, refundBefore)
	b.Commit()
	b.Has(b.kedge("verify"), "no longer has `"+refundGuard)
	b.wantOutdated("on its branch", ids[0], true)
	b.Git("checkout", "-q", "-")
	b.wantOutdated("where the line never was", ids[0], false)
}

func TestVerifySendsNothingUnlessItMay(t *testing.T) {
	b := newBox(t)
	b.refundNote()
	b.Write(refundFile, refundAfter)
	b.Has(b.try("verify").err, "offline", "distiller.provider")
	s := b.withServer(judges("still true", ""))
	b.start()

	b.kedge("config", "set", "distiller.excerpts", "false")
	b.Has(b.try("verify").err, "distiller.excerpts true")
	b.Has(b.kedge("verify", "--dry-run"), refundGuard)
	b.kedge("watch", "--once")
	b.kedge("config", "set", "distiller.excerpts", "true")

	b.kedge("pause")
	b.kedge("watch", "--once")
	b.kedge("config", "set", "distiller.daily_tokens", "1000")
	b.kedge("resume")
	b.kedge("watch", "--once")
	if o := b.try("verify"); o.status != 1 || !strings.Contains(o.err, "daily_tokens") {
		t.Errorf("past the cap: %+v", o)
	}
	b.wantRequests(s, fails(500, "oops"), 0)

	b.kedge("config", "set", "distiller.daily_tokens", "50000")
	b.try("verify")
	b.Has(b.kedge("status"), "outage")
	b.kedge("watch", "--once")
	b.wantRequests(s, judges("still true", ""), 1)
	b.kedge("verify")
	b.Lacks(b.kedge("status"), "outage")
}

func TestVerifyShowsNoSecretAndNoExcludedFile(t *testing.T) {
	b := newBox(t)
	hidden := map[string]string{
		"billing/.env": "", "billing/tls.key": "", "billing/yarn.lock": "", "billing/payroll/rates.go": "",
		"billing/logo.png": "\x00", "billing/queries.go": "// Code generated by sqlc. DO NOT EDIT.\n",
	}
	for name, start := range hidden {
		b.Write(name, start+"first\n")
	}
	b.Write("billing/link.go", "first\n")
	b.Write(".gitattributes", "*.go diff=own\n")
	b.Write(refundFile, refundBefore)
	b.Commit()
	b.Script("driver", `touch "$HOME/ran"`)
	b.Git("config", "diff.own.command", "driver")
	b.Git("config", "diff.own.textconv", "driver")
	b.add(fields{"claim": refundClaim, "files": []string{"billing", "billing/untracked.go"}})
	for name, start := range hidden {
		b.Write(name, start+"unmentionable\n")
	}
	b.Write("billing/untracked.go", "unmentionable\n")
	b.Must(os.Remove(b.Path("billing/link.go")))
	b.Must(os.Symlink(".env", b.Path("billing/link.go")))
	token := "ghp_" + strings.Repeat("a1B2", 9)
	b.Write(refundFile, refundAfter+"var account = \"ACME-1234\"\nvar login = \""+token+"\"\n")
	b.kedge("config", "set", "capture.exclude_paths", "payroll/")
	b.kedge("config", "set", "capture.redact", `ACME-\d+`)
	s := b.withServer(judges("still true", ""))
	b.kedge("verify")
	sent := userText(b.wantRequests(s, works, 1)[0])
	b.Has(sent, refundGuard, "var account")
	b.Lacks(sent, "unmentionable", "payroll", token, "ACME-1234")
	if _, err := os.Stat(b.Home + "/ran"); err == nil {
		t.Error("the repository's diff driver was run")
	}
}

func TestTheWatcherVerifiesTheMostRecalledAfterDistilling(t *testing.T) {
	b := newBox(t)
	b.Write(refundFile, refundBefore)
	b.Commit()
	var proposals []fields
	for _, topic := range strings.Fields("Apples Bridges Candles Dolphins Engines Forests Glaciers Harbours") {
		proposals = append(proposals, fields{"claim": topic + " matter.", "files": []string{refundFile}})
	}
	ids := b.add(proposals...)
	for n := 1; n < len(ids); n++ {
		b.Must(b.Project().RecordUsage(vault.Usage{Recalled: ids[n:]}))
	}
	s := b.withServer(judges("still true", ""))
	b.Write(refundFile, refundAfter)
	b.fire(hooks.SessionEnd, b.Session().User("Guard the second payment"), nil)
	b.kedge("watch", "--once")
	sent := b.wantRequests(s, works, 2)
	b.Has(userText(sent[0]), "<session>")
	b.Has(sent[1], ids[2:]...)
	b.Lacks(sent[1], ids[:2]...)

	b.Write(refundFile, refundAfter+"func Other() {}\n")
	b.kedge("watch", "--once")
	b.wantRequests(s, works, 0)
}

func TestANoteSaysThatItsFileHasChangedAGreatDeal(t *testing.T) {
	b := newBox(t)
	rewritten := func(lines int) string {
		var content strings.Builder
		for n := range 20 {
			fmt.Fprintf(&content, "step(%d, %v)\n", n, n < lines)
		}
		return content.String()
	}
	var ids []string
	for n, topic := range strings.Fields("Apples Bridges Candles Dolphins") {
		file := fmt.Sprintf("f%d.go", n)
		b.Write(file, rewritten(0))
		b.Commit()
		ids = append(ids, b.add(fields{"claim": topic + " matter.", "files": []string{file}})...)
	}
	b.Write("f0.go", rewritten(16))
	b.Write("f1.go", rewritten(3))
	b.Write("f2.go", rewritten(20))
	b.WrapGit(`echo "$*" >>"$HOME/runs"`)
	runsOf := func(do func()) string {
		b.Write(b.Home+"/runs", "")
		do()
		return b.Read(b.Home + "/runs")
	}
	const sentence = "f0.go has changed a great deal since (80% of its lines)"
	b.Lacks(runsOf(func() { b.Lacks(b.start(), "a great deal") }), "cat-file")
	if runs := runsOf(func() { b.kedge("watch", "--once") }); strings.Count(runs, "cat-file") != 2 {
		t.Errorf("git ran as:\n%s", runs)
	}
	b.Lacks(runsOf(func() { b.Has(b.start(), sentence) }), "cat-file")
	b.Lacks(runsOf(func() { b.Has(b.kedge("list", "--json"), sentence) }), "cat-file")
	if c := b.Get(ids[0]); c.Changed != sentence || len(c.Outdated) > 0 || b.Get(ids[1]).Changed != "" {
		t.Error(b.kedge("list", "--json"))
	}

	b.withServer(judges("still true", ""))
	b.kedge("verify", ids[0])
	b.Write("f2.go", rewritten(0))
	b.Lacks(b.kedge("list", "--json")+b.start(), "a great deal")
}

func TestInstallAsksAboutExcerpts(t *testing.T) {
	for answer, want := range map[string]string{"": "true", "no": "false"} {
		b := newBox(t)
		b.succeed(b.command(answer+"\n\n\n\n", "kedge", "install", "--distiller", "claude"))
		b.Has(b.kedge("config", "get", "distiller.excerpts"), want)
		// Taking the default does not carry it over to a provider that has another.
		b.kedge("config", "set", "distiller.provider", "openai")
		b.Has(b.kedge("config", "get", "distiller.excerpts"), "false")
	}
}
