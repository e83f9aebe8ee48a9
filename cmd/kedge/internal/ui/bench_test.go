package ui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kedge/index"
	"kedge/internal/ident"
	"kedge/vault"
)

const (
	benchConclusions = 10_000
	benchFiles       = 500
	benchConcepts    = 100
	benchSessions    = 100
	benchAnchors     = 30
	benchUsage       = 10_000
)

var benchWords = strings.Fields(`queue worker retry invoice schema cache token session deploy replica index backoff payment ledger cursor
	timeout webhook migration tenant export snapshot quota shard billing refund checkout catalog basket courier warehouse`)

func benchText(seed string, words int) string {
	picked := make([]string, words)
	for i := range picked {
		picked[i] = benchWords[ident.Hash(seed, fmt.Sprint(i))%uint64(len(benchWords))]
	}
	return strings.Join(picked, " ")
}

func benchID(i int) string { return ident.Of("conclusion", fmt.Sprint(i)) }

// largeVault writes the files itself: the write boundary would compare each
// conclusion with the others, and sync each to disk. With only 30 words, any
// search matches most of the vault.
func largeVault(b *testing.B) *fixture {
	f := newFixture(b)
	f.check(f.Register(b.Context()))
	put := func(path string, data []byte) {
		f.check(os.MkdirAll(filepath.Dir(path), 0o700))
		f.check(os.WriteFile(path, data, 0o600))
	}
	for i := range benchFiles {
		// One file in fifty has changed.
		f.file(fmt.Sprintf("services/%d.yaml", i), fmt.Sprintf("replicas: %d\n", 2-min(i%50, 1)))
	}
	var anchors []vault.Anchor
	for i := range benchSessions * benchAnchors {
		a := turn(fmt.Sprint("anchor", i), time.Duration(i)*time.Minute)
		a.Session, a.Entries = fmt.Sprint("session", i/benchAnchors), []vault.Entry{said(vault.RoleUser, benchText(a.ID, 30)), said(vault.RoleAssistant, benchText(a.ID, 200))}
		put(f.Project.AnchorPath(a.Session, a.ID), must(a.Markdown()))
		anchors = append(anchors, a)
	}
	var events []vault.Event
	for i := range benchConclusions {
		c := benchConclusion(i, &anchors[i%len(anchors)])
		put(f.Project.Path(vault.LiveDir, c.FileName()), must(c.Markdown()))
		events = append(events, vault.Event{ID: c.ID, Op: vault.OpAdded, Subject: c.ID, Clock: 1, Time: c.Created.Time})
	}
	f.check(f.Project.Shelf(vault.InProject).Append(events...))
	for i := range benchUsage {
		f.check(f.Project.RecordUsage(vault.Usage{Tokens: i, Recalled: []string{benchID(i), benchID(i / 2)}}))
	}
	f.check(index.Sync(b.Context(), f.Workspace.Project))
	return f
}

func benchConclusion(i int, from *vault.Anchor) *vault.Conclusion {
	id, file := benchID(i), fmt.Sprintf("services/%d.yaml", i%benchFiles)
	c := &vault.Conclusion{Header: vault.Header{ID: id}, Session: from.Session, Created: vault.Time{Time: time.Now().Add(-time.Duration(i) * 10 * time.Minute)}}
	c.Proposal = vault.Proposal{
		Kind: vault.Decision, Claim: benchText(id, 12), Why: benchText(id+"why", 40), Files: []string{file},
		Premises: []vault.Premise{{Text: "One replica runs.", Check: &vault.Check{Kind: vault.CheckKey, File: file, Key: "replicas", Value: "1"}}},
		Rejected: []vault.Rejected{{Option: benchText(id+"option", 3), Because: benchText(id+"because", 10)}},
		Links:    []vault.Link{{Rel: vault.About, To: fmt.Sprint("service ", i%benchConcepts)}},
		Evidence: []vault.Evidence{from.Quote(from.Entries[1], benchText(from.ID, 8))},
	}
	if i%5 == 1 {
		c.Premises, c.Open = append(c.Premises, restsOn(benchID(i/100))...), []string{benchText(id+"open", 8)}
	}
	return c
}

// BenchmarkViews requests each view over loopback, in a vault of 10,000 conclusions.
func BenchmarkViews(b *testing.B) {
	f := largeVault(b)
	f.serve()
	run := func(name string, request func(f *fixture, round int)) {
		b.Run(name, func(b *testing.B) {
			own := *f
			own.TB = b
			var slowest time.Duration
			for round := 0; b.Loop(); round++ {
				began := time.Now()
				request(&own, round)
				slowest = max(slowest, time.Since(began))
			}
			b.ReportMetric(slowest.Seconds()*1000, "ms-slowest")
		})
	}
	for _, view := range [][2]string{
		{"overview", ""}, {"list", "search"}, {"search", "search?q=retry+invoice+back"}, {"filter", "search?verdict=broken&file=services/1*.yaml"},
		{"conclusion", "conclusion?id=" + benchID(0)}, {"edit", "edit?id=" + benchID(0)}, {"review", "review"},
		{"graph-start", "graph"}, {"graph", "graph?hops=4&at=" + benchID(1)}, {"concept", "graph?at=service+1"},
		{"sessions", "sessions"}, {"session", "session?id=session0"}, {"work", "work"},
	} {
		// An open page keeps the snapshot fresh in the same way.
		f.get("pulse")
		run(view[0], func(f *fixture, _ int) { f.get(view[1]) })
	}
	run("overview-after-a-break", func(f *fixture, round int) {
		f.file("services/1.yaml", fmt.Sprintf("replicas: %d\n", round+2))
		f.get("")
	})
	run("keep-and-show-the-next", func(f *fixture, round int) { f.post("review", "verb", "keep", "id", benchID(round)).has("kept.") })
}
