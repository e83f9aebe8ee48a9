//go:build unix

package test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"kedge/hooks"
	"kedge/internal/testbox"
)

// planter puts marker words into a project by every way in.
type planter struct {
	box
	random  *rand.Rand
	markers int
	// kills is false in some runs, because a command that is always killed can show no leak.
	kills bool
}

// marker has no other marker in it.
func (p *planter) marker() string {
	p.markers++
	return fmt.Sprintf("quokka%dx", p.markers)
}

// strike runs a command, and may kill it at a random moment.
func (p *planter) strike(cmd *exec.Cmd) {
	p.Must(cmd.Start())
	if p.kills && p.random.IntN(2) == 0 {
		delay := time.Duration(p.random.Int64N(int64(40 * time.Millisecond)))
		defer time.AfterFunc(delay, func() { _ = cmd.Process.Kill() }).Stop()
	}
	_ = cmd.Wait()
}

// turn is a prompt and all that may follow it. It returns the markers in it.
func (p *planter) turn(s *testbox.Session) (markers []string) {
	next := func() string {
		markers = append(markers, p.marker())
		return markers[len(markers)-1]
	}
	prompt := "From now on always file the " + next() + " forms first, because the auditors ask for them."
	p.prompt(s, prompt)
	sayNow(s, prompt)
	s.Agent("The " + next() + " shelf is where those forms are kept.")
	s.Bash("make "+next(), "Error: "+next()+" is missing", true)
	s.Tool("Edit", fields{"file_path": p.Path("forms.go"), "old_string": "a", "new_string": next()}, "ok", false)
	s.Tool("TodoWrite", todo("Draft the "+next()+" letter today", "in_progress"), "ok", false)
	sayNow(p.subagentOf(s, fmt.Sprint("a", p.markers)), "Look for the "+next()+" ledger in the attic.")
	p.fire(hooks.PostToolUse, s, nil)
	mark := p.command("", "kedge", "mark", "the "+next()+" forms are filed by hand")
	mark.Env = append(mark.Environ(), "CLAUDE_CODE_SESSION_ID="+s.ID, "CLAUDECODE=1")
	p.strike(mark)
	p.strike(p.hook([]string{hooks.Stop, hooks.PreCompact, hooks.SessionEnd}[p.random.IntN(3)], s, nil))
	return markers
}

// read lets something other than a hook come to the transcripts.
func (p *planter) read() {
	readers := [][]string{{"import", "--yes"}, {"watch", "--once"}, {"distill"}, {"search", "forms"}}
	p.strike(p.command("", "kedge", readers[p.random.IntN(len(readers))]...))
}

func TestNothingWithheldOrForgottenIsStoredOrSent(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := newBox(t)
			p := &planter{box: b, random: rand.New(rand.NewPCG(seed, 19)), kills: seed > 0}
			server := b.withServer(concludes())
			b.Write("clients/acme/README.md", "")
			b.kedge("config", "set", "capture.exclude_projects", b.Path("clients/acme"))
			b.kedge("config", "set", "capture.exclude_paths", "payroll/")
			excluded := &planter{box: box{b.In(b.Path("clients/acme"))}, random: p.random, markers: 1000, kills: p.kills}
			var withheld, forgotten []string
			forget := func(args ...string) {
				p.strike(b.command("", "kedge", args...))
				b.kedge(args...)
			}
			controls := []func(s *testbox.Session, said []string){
				func(s *testbox.Session, _ []string) {
					b.kedge("pause")
					withheld = append(withheld, p.turn(s)...)
					p.read()
					b.kedge("resume")
				},
				func(*testbox.Session, []string) { withheld = append(withheld, excluded.turn(excluded.Session())...) },
				func(s *testbox.Session, _ []string) {
					name, output := p.marker(), p.marker()
					withheld = append(withheld, name, output)
					s.Bash("git show HEAD:payroll/"+name+".csv", "Error: "+output, true)
				},
				func(s *testbox.Session, said []string) {
					b.end(s)
					forgotten = append(forgotten, said...)
					forget("forget", s.ID)
				},
				func(s *testbox.Session, said []string) {
					b.end(s)
					marker := said[p.random.IntN(len(said)-1)]
					forgotten = append(forgotten, marker)
					forget("forget", "--yes", "--matching", marker)
				},
			}
			var sent []string
			for _, control := range p.random.Perm(len(controls)) {
				s := b.Session()
				said := p.turn(s)
				p.read()
				wereForgotten := slices.Clone(forgotten)
				controls[control](s, said)
				p.read()
				b.fire(hooks.SessionEnd, s, nil)
				// What is forgotten may have been sent before that, and must not be afterwards.
				requests := server.then(concludes())
				b.Lacks(strings.Join(requests, ""), wereForgotten...)
				sent = append(sent, requests...)
			}
			kept := p.turn(b.Session())
			b.kedge("import", "--yes")
			b.kedge("distill", "--redo")
			last := strings.Join(server.then(works), "")
			b.Has(last, kept[:2]...)
			b.Has(b.everyByte(), kept[:len(kept)-1]...)
			b.Lacks(last+b.everyByte(), slices.Concat(withheld, forgotten)...)
			b.Lacks(strings.Join(sent, ""), withheld...)
		})
	}
}
