//go:build unix

package test

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"kedge/config"
	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/testbox"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/watcher"
)

// prose makes words whose frequencies fall off as a language's do.
type prose struct{ *rand.Zipf }

func newProse() prose { return prose{rand.NewZipf(rand.New(rand.NewPCG(1, 8)), 1.1, 20, 20_000)} }

func (p prose) words(count int) string {
	words := make([]string, count)
	for i := range words {
		for n := p.Uint64() + 100; n > 0; n /= 50 {
			words[i] += string("bdfgklmprt"[n%10]) + string("aeiou"[n/10%5])
		}
	}
	return strings.Join(words, " ")
}

// fill is keepMany, and has the conclusions indexed.
func (b box) fill(count int) {
	b.keepMany(count)
	b.kedge("watch", "--once")
}

// keepMany keeps some conclusions, each with a check on one of 200 files, and returns their claims.
func (b box) keepMany(count int) (claims []string) {
	p, proposals := newProse(), make([]fields, count)
	for n := range 200 {
		b.Write(fmt.Sprintf("src/f%d.go", n), fmt.Sprintf("package src\n\nconst Limit = %d\n", n))
		b.Must(os.Chtimes(b.Path(fmt.Sprintf("src/f%d.go", n)), time.Time{}, time.Now().Add(-time.Hour)))
	}
	b.Commit()
	for n := range proposals {
		claims = append(claims, p.words(14))
		check := fields{"kind": "contains", "file": fmt.Sprintf("src/f%d.go", n%200), "value": fmt.Sprint("Limit = ", n%200)}
		proposals[n] = fields{"claim": claims[n], "why": p.words(40), "premises": []fields{{"text": p.words(6), "check": check}}}
	}
	b.add(proposals...)
	return claims
}

// stopwatch times whole processes, each in turn with an empty Go program, both through a shell.
type stopwatch struct {
	box
	times map[string][]float64
}

func (b box) stopwatch() stopwatch {
	b.withGo()
	b.Write(b.Home+"/floor.go", "package main\n\nimport (\"io\"; \"os\")\n\nfunc main() { io.Copy(io.Discard, os.Stdin) }\n")
	b.succeed(b.command("", "go", "build", "-o", b.Bin+"/floor", b.Home+"/floor.go"))
	return stopwatch{b, map[string][]float64{}}
}

func (w stopwatch) time(name, event string, s *testbox.Session, extra fields) (printed string) {
	line := binaryFor(event)
	if line == hooks.RecallBinary {
		line += " || true"
	}
	for _, run := range [][2]string{{"floor", "floor"}, {name, line}} {
		began := time.Now()
		printed = w.succeed(w.command(w.payload(event, s, extra), "sh", "-c", run[1]))
		w.times[run[0]] = append(w.times[run[0]], time.Since(began).Seconds()*1000)
	}
	return printed
}

func (w stopwatch) report(b *testing.B) {
	at := func(name string, share float64) float64 {
		return slices.Sorted(slices.Values(w.times[name]))[int(share*float64(len(w.times[name])-1))]
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(at("floor", 0.5), "floor-ms")
	for name := range w.times {
		if name != "floor" {
			b.ReportMetric(at(name, 0.5)/at("floor", 0.5), name+"-x")
			b.ReportMetric(at(name, 0.99)/at("floor", 0.99), name+"-p99-x")
		}
	}
}

// GNU time measures memory, because a child of this process would start from this one's own peak.
func (b box) needGNUTime() {
	if _, err := exec.LookPath("time"); err != nil {
		b.Skip("measuring memory needs GNU time")
	}
}

// peakMiB is the most memory that a command takes.
func (b box) peakMiB(stdin string, args ...string) float64 {
	b.needGNUTime()
	c, _ := b.measure(stdin, args...)
	return c.peakMiB
}

const rounds = 200

var toolCall = fields{"tool_name": "Bash", "tool_input": fields{"command": "make test"}, "tool_response": fields{"stdout": strings.Repeat("ok\n", 600)}}

// reportHooks times each everyday hook in turn with the floor. Each prompt is one of some claims.
func (w stopwatch) reportHooks(b *testing.B, claims []string) {
	// What filled the vault may still be on its way to the disk.
	syscall.Sync()
	live := w.Session().User("Go")
	for _, claim := range claims[:rounds] {
		fresh := w.Session()
		w.time("capture", hooks.PostToolUse, live, toolCall)
		start := w.time("start", hooks.SessionStart, fresh, nil)
		w.Has(start, "<kedge>")
		w.Has(start+w.time("prompt", hooks.UserPromptSubmit, fresh, fields{"prompt": claim}), claim)
	}
	w.report(b)
}

// grow adds turns until a transcript has a size. As in real ones, most of it is tool output.
func grow(s *testbox.Session, megabytes int) {
	p := newProse()
	output := strings.Repeat(p.words(12)+"\n", 60)
	for size := 0; size < megabytes<<20; {
		var turn strings.Builder
		turn.WriteString(s.Line(testbox.Message("user", p.words(30))))
		for n := range 10 {
			id := fmt.Sprint(size, n)
			turn.WriteString(s.Line(testbox.Message("assistant", []fields{say(p.words(25)), {"type": "tool_use", "id": id, "name": "Bash", "input": fields{"command": p.words(6)}}})))
			result := testbox.Message("user", []fields{{"type": "tool_result", "tool_use_id": id, "content": output}})
			result["toolUseResult"] = fields{"stdout": output}
			turn.WriteString(s.Line(result))
		}
		s.Raw(turn.String())
		size += turn.Len()
	}
}

func BenchmarkTranscript(b *testing.B) {
	for _, megabytes := range []int{1, 50, 200} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			w := newBox(b).stopwatch()
			s := w.Session()
			grow(s, megabytes)
			began := time.Now()
			b.ReportMetric(w.peakMiB("", "kedge", "import", s.Path), "import-MiB")
			b.ReportMetric(float64(megabytes)/time.Since(began).Seconds(), "import-MB/s")
			for range rounds {
				w.time("capture", hooks.PostToolUse, s.Bash("make", "ok", false), toolCall)
				w.time("stop", hooks.Stop, s.Agent("Done."), nil)
			}
			b.ReportMetric(w.peakMiB(w.payload(hooks.PostToolUse, s, toolCall), hooks.CaptureBinary), "capture-MiB")
			w.report(b)
		})
	}
}

// The first restore of a session skims all its turns, and a later one only those since.
func BenchmarkRestore(b *testing.B) {
	for _, turns := range []int{250, 5000} {
		b.Run(fmt.Sprint(turns), func(b *testing.B) {
			w := newBox(b)
			p := newProse()
			s := w.Session()
			var lines strings.Builder
			for range turns {
				lines.WriteString(s.Line(testbox.Message("user", "Look at the "+p.words(8)+".")))
				answer := ""
				for range 16 {
					answer += "The " + p.words(12) + ". "
				}
				lines.WriteString(s.Line(testbox.Message("assistant", []fields{say(answer)})))
			}
			w.kedge("import", s.Raw(lines.String()).User("Never touch the payments schema.").Path)
			var times []float64
			for range 21 {
				began := time.Now()
				w.Has(w.fire(hooks.SessionStart, s, fields{"source": "compact"}), "payments schema")
				times = append(times, time.Since(began).Seconds()*1000)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(times[0], "first-ms")
			b.ReportMetric(slices.Sorted(slices.Values(times[1:]))[10], "later-ms")
		})
	}
}

func BenchmarkSharedConclusions(b *testing.B) {
	w := newBox(b).stopwatch()
	w.fill(1000)
	for _, name := range []string{"private", "shared"} {
		for range rounds {
			w.Has(w.time(name, hooks.SessionStart, w.Session(), nil), "<kedge>")
		}
		share := []string{"share"}
		for _, c := range w.list() {
			share = append(share, c.ID)
		}
		w.kedge(share...)
		w.Commit()
		w.kedge("watch", "--once")
	}
	w.report(b)
}

// procField reads a number from /proc, so this benchmark is for Linux.
func (b box) procField(pid int, file, name string) float64 {
	_, rest, _ := strings.Cut(b.Read(fmt.Sprintf("/proc/%d/%s", pid, file)), name)
	value, err := strconv.ParseFloat(strings.Fields(rest)[0], 64)
	b.Must(err)
	return value
}

func BenchmarkWatcher(b *testing.B) {
	w := newBox(b)
	w.fill(10_000)
	w.Must(os.RemoveAll(w.Project().Path("cache")))
	cmd := w.command("", "kedge", "watch")
	w.Must(cmd.Start())
	w.fire(hooks.SessionEnd, w.Session().User("Lock it").Agent(decision+", because "+reason+".").User("Yes."), nil)
	w.eventually("the index", func() bool {
		var built struct{ Documents int }
		return disk.ReadJSON(w.Project().Path("cache", "index", "current.json"), &built) && built.Documents > 10_000
	})
	time.Sleep(2 * time.Second)
	ticks := func() (total float64) {
		for _, field := range strings.Fields(w.Read(fmt.Sprintf("/proc/%d/stat", cmd.Process.Pid)))[13:15] {
			value, _ := strconv.ParseFloat(field, 64)
			total += value
		}
		return total
	}
	before := ticks()
	time.Sleep(20 * time.Second)
	b.ReportMetric((ticks()-before)*10, "idle-cpu-ms/20s")
	b.ReportMetric(w.procField(cmd.Process.Pid, "status", "VmHWM:")/1024, "peak-MiB")
	w.kedge("watch", "--once")
	w.Must(cmd.Wait())
}

func sizeOf(dir string) (mebibytes float64) {
	_ = filepath.Walk(dir, func(_ string, info os.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			mebibytes += float64(info.Size()) / (1 << 20)
		}
		return nil
	})
	return mebibytes
}

// Each step is a week of 20 sessions, after which everything in the vault is made a week older.
func BenchmarkAYear(b *testing.B) {
	w, p := newBox(b), newProse()
	project := w.Project()
	for week := 1; week <= 52; week++ {
		for range 20 {
			s := w.Session()
			w.fire(hooks.SessionStart, s, nil)
			for range 8 {
				s.User(p.words(25)).Bash(p.words(6), "ok", false).Agent(p.words(120))
			}
			w.fire(hooks.SessionEnd, s.Agent("We decided on "+p.words(8)+" because "+p.words(8)+".").User("Yes."), nil)
		}
		w.kedge("watch", "--once")
		w.ageByAWeek(project)
		w.Must(watcher.Upkeep(b.Context(), project, config.Config{}, time.Now()))
		if week%26 == 0 {
			w.kedge("watch", "--once")
			b.ReportMetric(sizeOf(project.Path("state")), fmt.Sprint("state-MiB-week", week))
			b.ReportMetric(sizeOf(project.Path("cache", "index")), fmt.Sprint("index-MiB-week", week))
		}
	}
	b.ReportMetric(float64(len(w.indexFiles(".zap"))), "segments")
	w.kedge("reindex")
	b.ReportMetric(sizeOf(project.Path("cache", "index")), "fresh-index-MiB")
}

// ageByAWeek moves back the three kinds of time that expiry goes by: when an
// anchor was filed, the day of a sighting, and the times of state files.
func (b box) ageByAWeek(p *vault.Project) {
	const week = 7 * text.Day
	for _, session := range p.Sessions() {
		for _, id := range p.AnchorIDs(session) {
			path := p.AnchorPath(session, id)
			info, err := os.Stat(path)
			b.Must(err)
			before, rest, _ := strings.Cut(b.Read(path), "filed: ")
			filed, after, _ := strings.Cut(rest, "\n")
			at, err := time.Parse(time.RFC3339, filed)
			b.Must(err)
			b.Write(path, before+"filed: "+at.Add(-week).Format(time.RFC3339)+"\n"+after)
			b.Must(os.Chtimes(path, time.Time{}, info.ModTime()))
		}
	}
	b.Must(filepath.Walk(p.Path("state"), func(path string, info os.FileInfo, err error) error {
		if err == nil && filepath.Base(filepath.Dir(path)) == "seen" {
			sightings := []byte(b.Read(path))
			for sighting := range slices.Chunk(sightings, 16) {
				binary.LittleEndian.PutUint32(sighting[12:], binary.LittleEndian.Uint32(sighting[12:])-7)
			}
			b.Write(path, string(sightings))
		}
		return cmp.Or(err, os.Chtimes(path, time.Time{}, info.ModTime().Add(-week)))
	}))
}

func BenchmarkSoak(b *testing.B) { storm(newBox(b), 5000) }
