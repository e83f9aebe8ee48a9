package ui

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

func TestAnEmptyProjectSaysWhatToDoAndFillsIn(t *testing.T) {
	f := newFixture(t)
	f.serve()
	for path, want := range map[string]string{
		"": "kedge install", "search": "kedge import", "search?q=mutex": "No conclusion matches", "review": "Nothing needs review",
		"graph": "Nothing is linked yet", "sessions": "No session has been captured", "work": "No work items",
	} {
		f.get(path).has(want)
	}
	if f.Known() {
		t.Error("looking at a project added it to the vault")
	}
	f.add(vault.Proposal{Kind: vault.Decision, Claim: "Prices are stored in cents."})
	f.get("").has("Prices are stored in cents.")
}

func TestABreakShowsAtOnceAndSpreads(t *testing.T) {
	s := newShop(t)
	s.serve()
	s.get("search?verdict=broken").has("0 conclusions")
	before := s.get("pulse").body
	s.scaleOut()
	if s.get("pulse").body == before {
		t.Error("the pulse did not change")
	}
	s.get("").has(`verdict=broken`, "<strong>2</strong>", `verdict=reopened`, "<strong>1</strong>", "Needs attention", "replicas: 30", "billing API")
	s.get("graph").has("Where breaks start", "replicas: 30", "a premise of 1 conclusion")
	s.get("graph?at="+s.metrics).has(`class="edge broken"`, ">rests on</text>", ">assumes</text>", "Counters", "mutex", "replicas: 30")
	s.get("graph?hops=1&at=" + s.metrics).lacks("replicas")
}

func TestWhatNoStampCoversIsSeenToo(t *testing.T) {
	s := newShop(t)
	s.file("jobs/nightly/run.go", "package nightly")
	id := s.add(vault.Proposal{Kind: vault.Convention, Claim: "Nothing schedules itself.", Premises: []vault.Premise{
		{Text: "There is no cron.", Check: &vault.Check{Kind: vault.CheckLacks, File: "jobs/**/*.go", Value: "cron"}},
	}})
	s.serve()
	s.file("jobs/nightly/run.go", "package nightly // uses cron")
	s.await("search?verdict=broken", "Nothing schedules itself.")

	path := s.stored(id).Path
	s.check(os.WriteFile(path, []byte(strings.Replace(string(must(os.ReadFile(path))), "schedules itself", "runs on a timer", 1)), 0o600))
	s.await("conclusion?id="+id, "Nothing runs on a timer.")
}

func TestAConclusionShowsItsArgument(t *testing.T) {
	s := newShop(t)
	s.scaleOut()
	s.serve()
	s.get("conclusion?id="+s.mutex[:6]).has(
		"**cheapest**", "Only one worker runs.", "expected", "replicas: 1", "found", "replicas: 30",
		"Rejected options", "reopened", "Advisory locks", "nightly import",
		"With a single process, <mark>a database lock buys nothing</mark>, so", "session?id=monday&at=opening",
		"a reconstruction", "A restart loses the lock.", "What rests on this", "Counters live in memory.", "Links", "queue", "History", "added",
	)
	s.check(os.Remove(s.Project.AnchorPath("monday", "opening")))
	s.get("conclusion?id="+s.mutex).has("<mark>a database lock buys nothing</mark>", "its anchor has expired")
}

func TestSearchNarrows(t *testing.T) {
	s := newShop(t)
	s.serve()
	s.post("review", "verb", "user", "id", s.billing)
	s.post("review", "verb", "drop", "id", s.metrics)
	for query, want := range map[string]string{
		"q=mut": s.mutex, "q=locking": s.mutex, "q=ADVISORY+round": s.mutex, "kind=gotcha": s.billing, "verdict=holds": s.mutex,
		"status=kept": s.billing, "status=dropped": s.metrics, "status=any&q=counters": s.metrics, "scope=user": s.billing,
		"file=billing": s.billing, "file=**/*.yaml": s.mutex, "kind=gotcha&page=99": s.billing,
	} {
		s.get("search?"+query).has(">1 conclusion<", "conclusion?id="+want)
	}
	s.get("search?q=mutex&kind=gotcha").has("No conclusion matches")
	s.await("search?q=guard", "Said in sessions").has("<mark>guard</mark>", "session?id=monday&at=opening")
}

func TestASessionIsATimeline(t *testing.T) {
	s := newShop(t)
	for i := range anchorsPerPage {
		s.anchor(turn(fmt.Sprint("turn", i), time.Duration(50-i)*time.Minute, said(vault.RoleUser, "Go on."),
			vault.Entry{Role: vault.RoleTool, Record: "call", Tool: "Bash", Text: "make", Outcome: vault.Failed, Detail: "no rule"}))
	}
	summary, mark := turn("summary", time.Minute, said(vault.RoleSummary, "So far: locks.")), turn("marked", -time.Minute, said(vault.RoleMark, "Keep the mutex."))
	summary.Source, mark.Mark = vault.FromSummary, true
	s.anchor(summary)
	s.anchor(mark)
	s.check(s.Project.RecordInjection("monday", vault.Injection{Moment: vault.AtCompaction, Text: "<kedge>\n*holds*  [a91c]\n</kedge>"}))
	s.write(func(w *boundary.Writer) error {
		return w.Handover(vault.Handover{Header: vault.Header{ID: "monday"}, Time: vault.Now(), Stopped: vault.Stopped{Next: "Run the soak test."}})
	})
	s.check(s.Project.RecordInjection("silent", vault.Injection{Moment: vault.AtStart, Text: "Notes from earlier work."}))
	s.serve()
	s.get("sessions").has("How should we guard the jobs?", "28 anchors", "1 compaction", "1 mark", "1 injection", "Session silent")
	s.get("session?id=silent").has("at the start", "Notes from earlier work.")
	s.get("session?id=monday").has("Run the soak test.", "<mark>a database lock buys nothing</mark>", "Concluded from this", "1 failed", "no rule").lacks("kedge injected")
	s.get("session?id=monday&at=marked").has(
		"Compaction", "So far: locks.", "after a compaction", "<pre>&lt;kedge&gt;\n*holds*  [a91c]\n&lt;/kedge&gt;</pre>", "Mark", "Keep the mutex.",
	)
}

func TestWorkAndRoadmap(t *testing.T) {
	s := newShop(t)
	s.concept(vault.Concept{Name: "Refunds", Type: "feature", Status: "building"})
	s.serve()
	s.post("work", "title", " ").has("needs a title")
	added := s.post("work", "title", "Refund part of an order", "about", "refunds").has("Roadmap", "building", "Refunds", "0 of 1 done")
	added.has(`id="open"`, "nightly import", `id="done"`)
	_, added.body, _ = strings.Cut(added.body, "Refund part of an order")
	s.post("work", "id", added.field("id"), "status", "done").has(`id="done"`, "Refund part of an order", "1 of 1 done")
	s.post("work", "id", added.field("id"), "status", "lost").is(404)
}

func TestProjectsAreKeptApart(t *testing.T) {
	s := newShop(t)
	blog := newProject(t, "blog")
	id := blog.add(vault.Proposal{Kind: vault.Decision, Claim: "Posts are plain files."})
	s.serve()
	prefix := "p/" + blog.Project.ID + "/"
	s.get("").has(`href="/` + prefix).lacks("Posts are plain files.")
	s.get(prefix + "search").has("Posts are plain files.").lacks("mutex")
	s.post(prefix+"review", "verb", "keep", "id", id).has("· blog ·", "kept.")
	if got := blog.stored(id).Status; got != vault.Kept {
		t.Errorf("got %s, want kept", got)
	}
}

func TestPlotsShareOneAxis(t *testing.T) {
	now := time.Now()
	created := func(age time.Duration) *vault.Conclusion {
		return &vault.Conclusion{Created: vault.Time{Time: now.Add(-age)}}
	}
	all := []*vault.Conclusion{created(0), created(0), created(80 * text.Day), {}}
	usage := []vault.Usage{{Time: now.Add(-10 * text.Day), Tokens: 900}, {Time: now, Recalled: []string{"a", "b"}}}
	for recent, want := range map[bool]string{false: "3/3 900/3 2/3 ", true: "2/1 900/1 2/1 "} {
		got := ""
		for _, p := range plots(all, usage, recent, now) {
			got += fmt.Sprintf("%d/%d ", p.Total, p.Days)
		}
		if got != want {
			t.Errorf("recent %v: got totals and steps %q, want %q", recent, got, want)
		}
	}
}

func TestACrowdedGraphStaysReadable(t *testing.T) {
	var all []*vault.Conclusion
	for i := range 2000 {
		// Each rests on one with a tenth of its number, and the first on the last.
		ground := i / 10
		if i == 0 {
			ground = 1999
		}
		c := &vault.Conclusion{Header: vault.Header{ID: fmt.Sprint(i)}, Status: vault.Kept, Verdict: vault.Holds}
		c.Premises = restsOn(fmt.Sprint(ground))
		all = append(all, c)
	}
	all[59].Verdict = vault.Broken
	net := newNetwork(all, nil)
	d := draw(net.nodes["5"], maxHops)
	shown := map[string]bool{}
	for i, b := range d.Boxes {
		shown[b.ID] = true
		for _, other := range d.Boxes[:i] {
			if b.node == other.node || b.X == other.X && max(b.Y-other.Y, other.Y-b.Y) < boxHeight {
				t.Errorf("the boxes of %s and %s clash", b.ID, other.ID)
			}
		}
	}
	if len(d.Boxes) > 1+2*maxHops*columnLimit || !shown["59"] || d.Rests[0].Count != 10-columnLimit {
		t.Errorf("got the boxes %v and the rests %+v, want few, with the broken one among them", shown, d.Rests)
	}
	if got := len(net.restingOn("1")); got != len(all)-1 {
		t.Errorf("got %d dependents in a circle, want every other conclusion once", got)
	}
}
