//go:build unix

package test

import (
	"strings"
	"testing"
	"time"

	"kedge/hooks"
)

// record appends a record with the present time.
func (l *live) record(record fields) {
	record["timestamp"] = time.Now().Format(time.RFC3339Nano)
	l.session.Record(record)
}

func (l *live) enqueue(words string) {
	l.record(fields{"type": "queue-operation", "operation": "enqueue", "content": words})
}

func (l *live) dequeue() { l.record(fields{"type": "queue-operation", "operation": "dequeue"}) }

func (l *live) listTasks(titles ...string) {
	var todos []fields
	for _, title := range titles {
		todos = append(todos, fields{"content": title, "status": "pending"})
	}
	l.session.Tool("TodoWrite", fields{"todos": todos}, "ok", false)
}

// fork goes on in a new session, which begins with a copy of the records.
func (l *live) fork() {
	history := l.ReadAll(l.session.Path)
	before := l.session
	l.session = l.Session()
	l.session.Raw(strings.ReplaceAll(history, before.ID, l.session.ID))
	l.session.Last = before.Last
}

func TestWhatAPauseKeptOutIsNotFiledWhenItComesAgain(t *testing.T) {
	const plan = "# Sell the quokka ledger\n\n1. Find a buyer."
	const message = `<agent-message from="a1">The quokka ledger is in the attic.</agent-message>`
	for name, way := range map[string]struct{ during, after func(l *live) }{
		"a task": {
			func(l *live) { l.listTasks("Bind the quokka ledger") },
			func(l *live) {
				l.ask("Go on.")
				l.listTasks("Bind the quokka ledger", "Bind the wombat ledger")
			},
		},
		"a prompt that waited": {
			func(l *live) { l.enqueue("Sell the quokka ledger.") },
			func(l *live) {
				l.dequeue()
				l.ask("Sell the quokka ledger.")
				l.reply("The quokka ledger is sold.")
				l.enqueue("Bind the wombat ledger.")
				l.dequeue()
				l.ask("Bind the wombat ledger.")
			},
		},
		"nothing, if the same words are typed anew": {
			func(l *live) {
				l.enqueue("Bind the wombat ledger.")
				l.record(fields{"type": "queue-operation", "operation": "remove", "content": "Bind the wombat ledger."})
			},
			func(l *live) { l.ask("Bind the wombat ledger.") },
		},
		"a plan": {
			func(l *live) { l.session.Tool("ExitPlanMode", fields{"plan": plan}, "ok", false) },
			func(l *live) {
				l.session = l.Session()
				l.ask("Implement the following plan:\n\n" + plan)
				l.reply("The wombat ledger is bound.")
			},
		},
		"a subagent's message": {
			func(*live) {},
			func(l *live) {
				l.ask("Bind the wombat ledger.")
				l.enqueue(message)
				l.hear(hooks.Stop, nil)
				l.Lacks(l.everyByte(), "quokka")
				l.record(fields{"type": "queue-operation", "operation": "remove"})
				attachment := fields{"type": "queued_command", "prompt": message, "isMeta": true, "origin": fields{"kind": "peer"}}
				l.record(fields{"type": "attachment", "attachment": attachment})
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newBox(t).liveIn(".")
			l.kedge("pause")
			l.ask("Meanwhile.")
			way.during(l)
			l.hear(hooks.Stop, nil)
			l.kedge("resume")
			way.after(l)
			l.end(l.session)
			l.Has(l.anchors(), "wombat ledger")
			l.Lacks(l.everyByte(), "quokka")
		})
	}
}

func TestNoSummaryRetellsWhatWasKeptOutOrForgotten(t *testing.T) {
	forgetAnchorWith := func(l *live, words string) {
		anchors, _ := l.Project().Anchors(l.session.ID)
		for _, a := range anchors {
			if strings.Contains(a.Entries[0].Text, words) {
				l.kedge("forget", a.ID)
			}
		}
	}
	tell := func(l *live) {
		l.ask("The quokka ledger is in the attic.")
		l.hear(hooks.Stop, nil)
	}
	for name, keepOut := range map[string]func(l *live){
		"nothing": tell,
		"the session's variable": func(l *live) {
			l.Setenv("KEDGE_CAPTURE_PAUSED", "true")
			tell(l)
			l.Setenv("KEDGE_CAPTURE_PAUSED", "")
		},
		"a forgotten anchor": func(l *live) {
			tell(l)
			forgetAnchorWith(l, "quokka")
		},
		"a forgotten mark": func(l *live) {
			l.markBy(l.mcpClient(), "quokka")
			forgetAnchorWith(l, "quokka")
		},
		"a forgotten session": func(l *live) {
			tell(l)
			l.kedge("forget", l.session.ID)
		},
	} {
		for forks := range 3 {
			t.Run(name+strings.Repeat(", a fork", forks), func(t *testing.T) {
				l := newBox(t).liveIn(".")
				l.ask("Start.")
				keepOut(l)
				for range forks {
					l.fork()
					l.ask("Go on.")
					l.hear(hooks.Stop, nil)
				}
				l.ask("Once more.")
				l.session.Compact("The user has a numbat ledger.")
				l.end(l.session)
				if filed := strings.Contains(l.everyByte(), "numbat"); filed != (name == "nothing") {
					t.Errorf("the summary was filed: %v", filed)
				}
			})
		}
	}
}

func TestAPathIsExcludedFromTheFolderThatACallNames(t *testing.T) {
	b := newBox(t)
	b.kedge("config", "set", "capture.exclude_paths", "hr/payroll/")
	s := b.Session().User("Look around.")
	for _, folder := range []string{"hr", b.Path("hr")} {
		s.Tool("Grep", fields{"pattern": "quokka", "path": folder, "glob": "payroll/*.csv"}, "ok", false)
		s.Tool("Glob", fields{"pattern": "payroll/quokka*", "path": folder}, "ok", false)
		s.Tool("Glob", fields{"pattern": "rota/wombat*", "path": folder}, "ok", false)
	}
	b.end(s)
	b.Has(b.anchors(), "wombat")
	b.Lacks(b.everyByte(), "quokka")
}

func TestAMaskedBranchIsNotStoredAndIsStillToldFromOthers(t *testing.T) {
	b := newBox(t)
	b.kedge("config", "set", "capture.redact", `quokka-\d+`)
	b.Write("pool.conf", "size = 1\n")
	b.Write("CLAUDE.md", "The pool is set in `pool.conf`.\n")
	b.Commit()
	b.Git("branch", "fix/quokka-2")
	b.Git("checkout", "-qb", "fix/quokka-1")
	b.Write("pool.conf", "size = 4\n")
	id := b.add(checked("Reports run four at a time.", fields{"kind": "contains", "file": "pool.conf", "value": "size = 4"}))[0]
	b.kedge("mark", "ledgers are bound yearly")
	b.Write("pool.conf", "size = 9\n")
	b.Has(b.startAndAsk(), "Reports run four at a time. It assumed")
	b.kedge("watch", "--once")
	b.Lacks(b.everyByte(), "quokka")

	b.Git("checkout", "-qf", "fix/quokka-2")
	b.Has(b.kedge("show", id), "has not reached this checkout")
}
