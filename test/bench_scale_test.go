//go:build unix

package test

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"kedge/hooks"
	"kedge/internal/testbox"
)

const (
	scaleRounds     = 9
	turnsPerSession = 50
)

// cost is what one process took. written counts the bytes that it sent to the disk, in whole pages.
type cost struct{ milliseconds, peakMiB, writtenKiB float64 }

// measure runs a command under GNU time, and returns its cost and what it printed.
func (b box) measure(stdin string, args ...string) (cost, string) {
	report := b.Home + "/cost"
	began := time.Now()
	printed := b.succeed(b.command(stdin, "time", append([]string{"-o", report, "-f", "%M %O"}, args...)...))
	took := time.Since(began)
	var peakKiB, sectors float64
	_, err := fmt.Sscan(b.Read(report), &peakKiB, &sectors)
	b.Must(err)
	return cost{took.Seconds() * 1000, peakKiB / 1024, sectors / 2}, printed
}

// reportCosts gives the median time and bytes of some runs, and the highest peak.
func reportCosts(b *testing.B, name string, costs []cost) {
	sorted := func(field func(cost) float64) (values []float64) {
		for _, c := range costs {
			values = append(values, field(c))
		}
		slices.Sort(values)
		return values
	}
	b.ReportMetric(sorted(func(c cost) float64 { return c.milliseconds })[len(costs)/2], name+"-ms")
	b.ReportMetric(sorted(func(c cost) float64 { return c.peakMiB })[len(costs)-1], name+"-peak-MiB")
	b.ReportMetric(sorted(func(c cost) float64 { return c.writtenKiB })[len(costs)/2], name+"-written-KiB")
}

// stock fills a vault with as many kept notes as anchors, and returns the notes'
// claims. Nothing is pending, and nothing has been indexed.
func (b box) stock(count int) (claims []string) {
	claims = b.keepMany(count)
	p := newProse()
	for range count / turnsPerSession {
		s := b.Session()
		var lines strings.Builder
		for range turnsPerSession {
			lines.WriteString(s.Line(testbox.Message("user", "Look at the "+p.words(12)+".")))
			lines.WriteString(s.Line(testbox.Message("assistant", []fields{say("The " + p.words(80) + ".")})))
		}
		s.Raw(lines.String())
	}
	b.Has(b.kedge("import"), strconv.Itoa(count)+" new anchors")
	b.Must(os.RemoveAll(b.Project().Path("state", "pending")))
	return claims
}

// outgrowNotes commits a great change to 60 of the 200 files that notes rest on. Their checks still hold.
func (b box) outgrowNotes() {
	for n := range 60 {
		file := fmt.Sprintf("src/f%d.go", n)
		b.Write(file, b.Read(file)+strings.Repeat("var _ = Limit\n", 30))
	}
	b.Commit()
}

// watcherPass measures a watcher as a hook starts it. Its time includes the second or two that it takes to go idle.
func (b box) watcherPass() cost {
	b.fire(hooks.SessionEnd, b.Session().User("Hello."), nil)
	c, _ := b.measure("", "env", "KEDGE_WATCHER_IDLE_SECONDS=1", "kedge", "watch", "--background")
	if trouble := b.Vault.LastTrouble(); trouble != nil || b.Project().CountPending() > 0 {
		b.Fatalf("the pass left work undone: %+v", trouble)
	}
	return c
}

// BenchmarkScale shows how the cost of each everyday action grows with the vault.
// To run one size: scripts/bench 'Scale/^1000$'.
func BenchmarkScale(b *testing.B) {
	for _, count := range []int{1000, 10_000, 100_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			w := newBox(b)
			w.needGNUTime()
			claims := w.stock(count)
			costs := map[string][]cost{"first-pass": {w.watcherPass()}}
			run := func(name, stdin string, args ...string) string {
				c, printed := w.measure(stdin, args...)
				costs[name] = append(costs[name], c)
				return printed
			}
			w.outgrowNotes()
			costs["commit-pass"] = []cost{w.watcherPass()}
			w.kedge("mark", "chose one queue over two because order matters")
			costs["next-pass"] = []cost{w.watcherPass()}

			for n := range scaleRounds {
				claim := claims[count/2+n]
				s := w.Session()
				start := run("start", w.payload(hooks.SessionStart, s, nil), hooks.RecallBinary)
				w.Has(start, "<kedge>")
				prompt := w.payload(hooks.UserPromptSubmit, s, fields{"prompt": claim})
				w.Has(start+run("prompt", prompt, hooks.RecallBinary), claim)
				w.Has(run("search", "", "kedge", "search", "--json", claim), claim)
			}
			w.stopwatch().reportHooks(b, claims[count/2+scaleRounds:])
			p := newProse()
			for n := range scaleRounds {
				words := fmt.Sprintf("chose option%d for %s because %s", n, p.words(6), p.words(10))
				marked := strings.TrimSpace(run("mark", "", "kedge", "mark", words))
				draft := fmt.Sprintf(`{"kind":"gotcha","claim":"Draft%d %s."}`, n, p.words(10))
				drafted := strings.TrimSpace(w.succeed(w.command(draft, "kedge", "add")))
				w.Has(run("keep", "", "kedge", "keep", drafted), "kept")
				w.Has(run("drop", "", "kedge", "drop", marked), "dropped")
			}
			b.ReportMetric(0, "ns/op")
			for name, each := range costs {
				reportCosts(b, name, each)
			}
		})
	}
}

// A backlog is linear if its figures, which are for one session, are the same at each size.
func BenchmarkBacklog(b *testing.B) {
	for _, sessions := range []int{100, 400, 1600} {
		b.Run(strconv.Itoa(sessions), func(b *testing.B) {
			w := newBox(b)
			w.needGNUTime()
			w.backlog(sessions)
			b.ReportMetric(0, "ns/op")
			for _, command := range []string{"import", "distill"} {
				c, _ := w.measure("", "kedge", command)
				c.milliseconds /= float64(sessions)
				c.writtenKiB /= float64(sessions)
				reportCosts(b, command, []cost{c})
			}
			if notes := len(w.list()); notes < sessions {
				b.Fatalf("%d sessions gave %d notes", sessions, notes)
			}
		})
	}
}
