//go:build unix

package test

import (
	"os"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kedge/hooks"
	"kedge/internal/testbox"
)

const excludedFolder = "clients/acme"

func boxWithExcludedFolder(t *testing.T) box {
	b := newBox(t)
	b.Write(excludedFolder+"/src/terms.txt", "")
	b.Commit()
	b.kedge("config", "set", "capture.exclude_projects", b.Path(excludedFolder))
	return b
}

// live is a session whose records have the present time, and whose hooks run as its client runs them.
type live struct {
	box
	session *testbox.Session
	// started is the folder that it began in.
	started string
}

func (b box) liveIn(dir string) *live {
	there := box{b.In(b.Path(dir))}
	return &live{there, there.Session(), there.Dir}
}

func (l *live) hear(event string, extra fields) string {
	cmd := l.hook(event, l.session, extra)
	cmd.Env = append(cmd.Environ(), "CLAUDE_PROJECT_DIR="+l.started)
	return l.succeed(cmd)
}

func (l *live) ask(words string) (recalled string) {
	recalled = l.hear(hooks.UserPromptSubmit, fields{"prompt": words})
	sayNow(l.session, words)
	return recalled
}

func (l *live) reply(words string) {
	l.record(testbox.Message("assistant", []fields{say(words)}))
}

func (l *live) cd(dir string) {
	l.box = box{l.In(dir)}
	l.session.Box = l.Box
	l.reply("Moved.")
	l.hear(hooks.PostToolUse, nil)
}

// tell has the agent pass a word on in every way that it has.
func (l *live) tell(word string) {
	l.reply("The " + word + " ledger is in the attic.")
	sub := l.subagentOf(l.session, word)
	sayNow(sub, "Look for the "+word+"-brief ledger.")
	l.hear(hooks.SubagentStop, fields{"agent_id": word, "agent_transcript_path": sub.Path})

	l.Setenv("CLAUDE_CODE_SESSION_ID", l.session.ID)
	l.try("work", "add", "Bind the "+word+"-work ledger")
	l.markBy(box{l.In(l.started)}.mcpClient(), word)
	l.Setenv("CLAUDE_CODE_SESSION_ID", "")
}

func (l *live) markBy(client *sdk.ClientSession, word string) (answer string) {
	call := "call-" + word
	l.session.Record(testbox.Message("assistant", []fields{{"type": "tool_use", "id": call, "name": "mcp__kedge__mark"}}))
	result, err := client.CallTool(l.Context(), &sdk.CallToolParams{
		Meta: sdk.Meta{"claudecode/toolUseId": call}, Name: "mark", Arguments: fields{"decided": word + "-mark ledgers are bound yearly"},
	})
	l.Must(err)
	return result.Content[0].(*sdk.TextContent).Text
}

func TestAWithheldTurnIsKeptOutOfSubagentsAndAnAgentsWrites(t *testing.T) {
	for name, withhold := range map[string]func(l *live){
		"it enters an excluded folder": func(l *live) { l.cd(l.Path(excludedFolder)) },
		"it passes through one": func(l *live) {
			l.cd(l.Path(excludedFolder))
			l.cd(l.started)
		},
		"it enters a paused repository": func(l *live) {
			other := box{l.In(l.Home + "/other")}
			other.Write("README.md", "")
			other.Git("init", "-q")
			other.kedge("pause", "--here")
			l.cd(other.Dir)
		},
		"no hook sees a pause": func(l *live) {
			l.kedge("pause")
			l.reply("Meanwhile.")
			l.kedge("resume")
		},
		"it goes quiet": func(l *live) {
			l.cd(l.Path(excludedFolder))
			l.cd(l.started)
			l.kedge("watch", "--once")
			l.Setenv("CLAUDE_CODE_SESSION_ID", l.session.ID)
			l.Has(l.try("mark", "quokka-quiet ledgers are bound yearly").err, "nothing was stored")
			l.Has(l.markBy(l.mcpClient(), "quokka"), "nothing was stored")
		},
		"it begins in a pause": func(l *live) {
			l.kedge("pause")
			l.ask("Meanwhile.")
			l.kedge("resume")
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := boxWithExcludedFolder(t)
			l := b.liveIn(".")
			l.ask("Start.")
			withhold(l)
			l.tell("quokka")
			l.cd(l.started)
			l.ask("Go on.")
			l.tell("wombat")
			l.hear(hooks.SessionEnd, nil)
			b.kedge("import", "--yes")
			b.kedge("watch", "--once")
			b.Has(b.everyByte(), "wombat ledger", "wombat-brief", "wombat-work", "wombat-mark")
			b.Lacks(b.everyByte(), "quokka-", "quokka ledger")
		})
	}
}

func TestAnAgentMayWriteAgainOnceAPauseIsBehindIt(t *testing.T) {
	for name, next := range map[string]func(l *live){
		"a bare command is the next prompt": func(l *live) {
			l.hear(hooks.UserPromptSubmit, fields{"prompt": "/mark"})
			sayNow(l.session, "<command-message>mark</command-message>\n<command-name>/mark</command-name>")
		},
		"the context is cleared": func(l *live) {
			l.session = l.Session()
			l.ask("Start again.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newBox(t).liveIn(".")
			// The server keeps the id that its first session had.
			l.Setenv("CLAUDE_CODE_SESSION_ID", l.session.ID)
			client := l.mcpClient()
			l.Write(".kedge/config.yaml", "capture: {paused: true}")
			l.ask("Meanwhile.")
			l.hear(hooks.Stop, nil)
			l.Write(".kedge/config.yaml", "")
			l.Has(l.markBy(client, "quokka"), "nothing was stored")
			next(l)
			l.Has(l.markBy(client, "wombat"), "Marked")
		})
	}
}

func TestASubagentThatOutlivesAWithheldTurnCannotWrite(t *testing.T) {
	for name, stop := range map[string]func(sub *live, main *live){
		"it stops": func(sub, main *live) {
			main.hear(hooks.SubagentStop, fields{"agent_id": "seeker", "agent_transcript_path": sub.session.Path})
			sub.reply("Found.")
		},
		"it is interrupted": func(sub, _ *live) {
			longAgo := time.Now().Add(-time.Hour)
			sub.Must(os.Chtimes(sub.session.Path, longAgo, longAgo))
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newBox(t).liveIn(".")
			l.Setenv("CLAUDE_CODE_SESSION_ID", l.session.ID)
			client := l.mcpClient()
			l.kedge("pause")
			l.ask("Have a subagent look for the ledger.")
			sub := &live{l.box, l.subagentOf(l.session, "seeker"), l.started}
			sayNow(sub.session, "Look for the quokka ledger.")
			l.kedge("resume")
			l.ask("Go on.")
			sub.reply("Still looking.")

			l.Has(sub.markBy(client, "quokka"), "nothing was stored")
			l.Has(l.markBy(client, "wombat"), "Marked")
			// Nothing says whose command this is.
			l.Has(l.try("mark", "quokka ledgers are bound yearly").err, "nothing was stored", "subagent")
			stop(sub, l)
			l.kedge("mark", "numbat files are kept in the cellar")
			l.Lacks(l.everyByte(), "quokka")
		})
	}
}

func TestAMarkIsFiledUnderItsOwnSessionOrNone(t *testing.T) {
	b := newBox(t)
	here := b.liveIn(".")
	here.ask("Start here.")
	markIn := func(l *live, words string) string {
		b.Setenv("CLAUDE_CODE_SESSION_ID", l.session.ID)
		return b.kedge("show", strings.TrimSpace(b.kedge("mark", words)), "--json")
	}
	b.Has(markIn(here, "the first write adds the project"), here.session.ID)

	other := box{b.In(b.Home + "/other")}
	other.Write("README.md", "")
	other.Git("init", "-q")
	visitor := other.liveIn(".")
	visitor.ask("Start there.")
	b.Lacks(markIn(visitor, "ledgers are bound yearly"), here.session.ID)
}

func TestAReportOnAWithheldBriefIsLeftOut(t *testing.T) {
	l := newBox(t).liveIn(".")
	l.kedge("pause")
	l.ask("Have a subagent look for the ledger.")
	l.kedge("resume")
	l.ask("Go on.")
	sayNow(l.session, "<task-notification><result>The quokka ledger is in the attic.</result></task-notification>")
	l.end(l.session)
	l.Has(l.anchors(), "Go on.")
	l.Lacks(l.everyByte(), "quokka")
}

func TestASessionsListsAddToTheSavedOnesForEveryReader(t *testing.T) {
	for _, key := range []string{"exclude_projects", "exclude_paths", "redact"} {
		for _, reader := range []string{"a hook", "the watcher"} {
			t.Run(key+"/"+reader, func(t *testing.T) {
				b := newBox(t)
				variable := "KEDGE_CAPTURE_" + strings.ToUpper(key)
				b.kedge("config", "set", "capture."+key, "quokka")
				t.Setenv(variable, "wibble")
				l := b.liveIn(".")
				l.ask("Start.")
				for _, folder := range []string{"quokka", "wibble", "wombat"} {
					l.session.Open(folder + "/notes.txt")
				}
				if reader == "a hook" {
					l.hear(hooks.Stop, nil)
				}
				t.Setenv(variable, "")
				b.kedge("watch", "--once")
				b.Has(b.anchors(), "wombat")
				b.Lacks(b.anchors(), "quokka", "wibble")
			})
		}
	}
}

func TestASessionThatBeganInAnExcludedFolderStaysOut(t *testing.T) {
	for name, checkout := range map[string]string{
		"the main checkout": ".", "a worktree": "../beside", "an inner worktree": ".claude/worktrees/inner",
	} {
		t.Run(name, func(t *testing.T) {
			b := boxWithExcludedFolder(t)
			b.Keep("Vouchers lapse at midnight in Lisbon.")
			if checkout != "." {
				b.Git("worktree", "add", "-q", checkout)
			}
			l := b.liveIn(checkout + "/" + excludedFolder)
			for _, dir := range []string{l.started, l.started + "/src", b.Path(checkout)} {
				l.cd(dir)
				b.Lacks(l.ask("When do quokka vouchers lapse in Lisbon?"), "midnight")
				l.tell("quokka")
				l.hear(hooks.Stop, nil)
			}
			if strings.Contains(checkout, "inner") {
				b.Git("worktree", "remove", checkout)
			}
			b.try("import", "--yes", l.session.Path)
			b.try("import", "--yes", l.subagentOf(l.session, "quokka").Path)
			b.kedge("watch", "--once")
			b.Lacks(b.everyByte(), "quokka", "acme")
		})
	}
}

func TestNothingOfAnExcludedFolderOrAPauseIsShownFromTheRepository(t *testing.T) {
	b := boxWithExcludedFolder(t)
	b.kedge("config", "set", "capture.exclude_paths", "payroll/")
	server := b.withServer(concludes())
	commit := func(file, content, message string) {
		b.Write(file, content)
		b.Git("add", "-A")
		b.Git("commit", "-qm", message)
	}
	l := b.liveIn(".")
	l.ask("RETAINER_FEE and MAX_ATTEMPTS stay as they are, because the contract says so.")
	commit("mail/send.go", "package mail\n\nconst MAX_ATTEMPTS = 7351\n", "Retry the wombat mail")
	commit(excludedFolder+"/fees.go", "package acme\n\nconst RETAINER_FEE = 48151\n", "Bill quokka")
	commit(excludedFolder+"/CLAUDE.md", "The quokka contract fixes RETAINER_FEE in `fees.go`.\n", "Add rules")
	commit("payroll/run.py", "", "Pay quokka")
	l.session.Tool("Edit", fields{"file_path": b.Path(excludedFolder + "/fees.go"), "new_string": "quokka"}, "ok", false)
	l.session.Bash("make", "Traceback (most recent call last):\n  File \"payroll/run.py\", line 1\nValueError: quokka earns more", true)
	l.hear(hooks.Stop, nil)
	// Git keeps whole seconds, so a commit in the same one as a pause is left out too.
	time.Sleep(time.Second)
	b.kedge("pause")
	commit("README.md", "", "Mention quokka")
	b.kedge("resume")
	b.end(l.session)
	b.add(fields{"claim": "RETAINER_FEE and MAX_ATTEMPTS are left alone."})
	commit(excludedFolder+"/fees.go", "package acme\n", "Drop the fee")
	b.kedge("watch", "--once")
	shown := strings.Join(server.then(works), "") + b.start() + b.everyByte()
	b.Has(shown, "7351", "wombat mail", "mail/send.go")
	b.Lacks(shown, "48151", "quokka", "fees.go")
}
