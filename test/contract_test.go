//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kedge/hooks"
	"kedge/internal/testbox"
)

// dialect writes a session as one host records it.
type dialect struct {
	// prompted and stopped are the host's events for a prompt and for the end of a turn.
	prompted, stopped string
	// variable is set in an agent's shell, to its session if the host tells that.
	variable string
	begin    func(b box, s *testbox.Session)
	// turn is a prompt, a command that fails with some output, and a reply.
	turn func(s *testbox.Session, id, prompt, command, output, reply string)
}

// enterShell has later commands run as an agent's.
func (d dialect) enterShell(s *testbox.Session) {
	s.Box.Setenv(d.variable, "1")
	if d.variable != "GEMINI_CLI" {
		s.Box.Setenv(d.variable, s.ID)
	}
}

func appendRecords(s *testbox.Session, records ...fields) {
	for _, record := range records {
		record["timestamp"] = time.Now().UTC().Format(time.RFC3339Nano)
		line, _ := json.Marshal(record)
		s.Raw(string(line) + "\n")
	}
}

var dialects = map[string]dialect{
	"claude": {
		hooks.UserPromptSubmit, hooks.Stop, "CLAUDE_CODE_SESSION_ID", func(box, *testbox.Session) {},
		func(s *testbox.Session, _, prompt, command, output, reply string) {
			sayNow(s, prompt).Bash(command, output, true).Agent(reply)
		},
	},
	"codex": {
		hooks.UserPromptSubmit, hooks.Stop, "CODEX_THREAD_ID",
		func(b box, s *testbox.Session) {
			s.Path = filepath.Join(b.Home, ".codex/sessions/2026/03/02", "rollout-2026-03-02T10-00-00-"+s.ID+".jsonl")
			meta := fields{"id": s.ID, "session_id": s.ID, "cwd": b.Dir, "history_mode": "paginated"}
			appendRecords(s, fields{"type": "session_meta", "payload": meta})
		},
		func(s *testbox.Session, id, prompt, command, output, reply string) {
			for _, item := range []fields{
				{"type": "UserMessage", "id": "u" + id, "content": []fields{{"type": "text", "text": prompt}}},
				{"type": "CommandExecution", "id": "c" + id, "command": []string{"/bin/bash", "-lc", command},
					"status": "failed", "aggregated_output": output, "exit_code": 2},
				{"type": "AgentMessage", "id": "m" + id, "content": []fields{{"type": "Text", "text": reply}}},
			} {
				appendRecords(s, fields{"type": "event_msg", "payload": fields{"type": "item_completed", "turn_id": id, "item": item}})
			}
		},
	},
	"gemini": {
		"BeforeAgent", "AfterAgent", "GEMINI_CLI",
		func(b box, s *testbox.Session) {
			folder := filepath.Join(b.Home, ".gemini/tmp", filepath.Base(b.Dir))
			b.Write(filepath.Join(folder, ".project_root"), b.Dir)
			s.Path = filepath.Join(folder, "chats", "session-2026-03-02T10-00-"+s.ID[:8]+".jsonl")
			s.Raw(fmt.Sprintf(`{"sessionId":%q,"projectHash":"0","startTime":"2026-03-02T10:00:00Z","kind":"main"}`+"\n", s.ID))
		},
		func(s *testbox.Session, id, prompt, command, output, reply string) {
			response := fields{"id": "c" + id, "response": fields{"output": "Output: " + output + "\nExit Code: 2"}}
			call := fields{
				"id": "c" + id, "name": "run_shell_command", "args": fields{"command": command},
				"status": "success", "result": []fields{{"functionResponse": response}},
			}
			appendRecords(s,
				fields{"id": "u" + id, "type": "user", "content": []fields{{"text": prompt}}},
				fields{"id": "t" + id, "type": "gemini", "content": "", "toolCalls": []fields{call}},
				fields{"id": "m" + id, "type": "gemini", "content": reply})
		},
	},
}

func TestEveryHostKeepsTheContract(t *testing.T) {
	if len(dialects) != len(hooks.Hosts()) {
		t.Fatal("a host has no dialect")
	}
	for name, d := range dialects {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.add(fields{"claim": "Vouchers lapse at midnight in Lisbon."})
			b.kedge("config", "set", "capture.exclude_paths", "payroll/")
			s := b.Session()
			d.begin(b, s)
			fire := func(binary, event string, extra fields) string {
				return b.succeed(b.command(b.payload(event, s, extra), binary, "--host", name))
			}
			turn := func(id, prompt, command string) (recalled string) {
				recalled = fire(hooks.RecallBinary, d.prompted, fields{"prompt": prompt})
				d.turn(s, id, prompt, command, "Error: output "+id, "Reply "+id+".")
				b.Lacks(fire(hooks.CaptureBinary, d.stopped, nil), "additionalContext")
				fire(hooks.CaptureBinary, d.stopped, nil)
				return recalled
			}
			token := "ghp_" + strings.Repeat("a1B2c3", 6)
			b.Has(turn("one", "When do vouchers lapse in Lisbon?", "make vouchers"), "additionalContext", "at midnight")
			b.Lacks(turn("two", "Deploy with "+token, "sh payroll/run.sh"), "at midnight")
			b.kedge("pause")
			turn("three", "This is off the record.", "make secrets")
			b.kedge("resume")
			turn("four", "Name the queue.", "make names")
			b.kedge("import", "--yes")
			b.kedge("watch", "--once")

			b.filedOnce("When do vouchers lapse", "make vouchers", "output one", "Reply one.", "Reply two.", "Name the queue.")
			b.Has(b.anchors(), "host: "+name)
			b.Lacks(b.everyByte(), strings.ToLower(token), "run.sh", "output two", "off the record", "reply three")
		})
	}
}

func TestNoAgentMarksInTheRestOfAPausedTurn(t *testing.T) {
	for name, d := range dialects {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			s := b.Session()
			d.begin(b, s)
			d.enterShell(s)
			turn := func(id string) {
				b.succeed(b.command(b.payload(d.prompted, s, fields{"prompt": "Go on."}), hooks.RecallBinary, "--host", name))
				d.turn(s, id, "Go on.", "make", "Error: none", "Done.")
			}
			b.kedge("pause")
			turn("one")
			b.kedge("resume")
			b.Has(b.try("mark", "the quokka forms are filed by hand").err, "nothing was stored")
			turn("two")
			b.kedge("mark", "the other forms are filed by machine")

			// Once the watcher has taken its signal, a session is still not mistaken for a paused one.
			b.kedge("pause")
			turn("three")
			b.kedge("resume")
			s = b.Session()
			d.begin(b, s)
			d.enterShell(s)
			turn("four")
			b.kedge("watch", "--once")
			b.kedge("mark", "ledgers are bound yearly")
			b.kedge("forget", s.ID)
			turn("five")
			b.kedge("watch", "--once")
			b.Has(b.try("mark", "the quokka forms are filed by hand").err, "nothing was stored")
		})
	}
}

func TestNoAgentStoresWordsFromAnExcludedFolder(t *testing.T) {
	for name, d := range dialects {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			note := b.Keep("Vouchers lapse at midnight.")
			inside := box{b.In(b.Path("clients/acme"))}
			inside.Write("terms.txt", "")
			b.kedge("config", "set", "capture.exclude_projects", inside.Dir)
			session := func(began box) {
				s := began.Session()
				d.begin(began, s)
				d.turn(s, "one", "Read the terms.", "make", "Error: none", "Done.")
				d.enterShell(s)
			}
			refusedIn := func(there box) {
				for _, args := range [][]string{
					{"mark", "the quokka forms are filed by hand"},
					{"add"},
					{"import", "-"},
					{"work", "add", "File the quokka forms"},
					{"concept", "add", "quokka"},
					{"concept", "link", "quokka", "calls", "billing"},
					{"reaffirm", note, "--why", "The quokka forms say so."},
					{"reaffirm", note, "--premise", "The quokka forms say so."},
				} {
					got := there.finish(there.command(`{"claim":"The quokka forms are filed by hand."}`, "kedge", args...))
					b.Has(got.err, "nothing was stored", "exclude_projects")
				}
			}
			session(b)
			refusedIn(inside)
			b.kedge("mark", "the other forms are filed by machine")
			session(inside)
			refusedIn(b)
			b.Lacks(b.everyByte(), "quokka")
		})
	}
}
