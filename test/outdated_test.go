//go:build unix

package test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kedge/hooks"
	"kedge/internal/testbox"
)

const (
	webhookFile  = "src/config.ts"
	webhookClaim = "WEBHOOK_TIMEOUT_MS stays at 8000, under the carrier's 10 s"
	webhookAsk   = "Why does the carrier webhook use WEBHOOK_TIMEOUT_MS?"
)

func (b box) setWebhookTimeout(value string) {
	b.Write(webhookFile, "export const WEBHOOK_TIMEOUT_MS = "+value+";\n")
}

// webhookBox has a committed constant, and no note yet.
func webhookBox(t *testing.T) box {
	b := newBox(t)
	b.setWebhookTimeout("8000")
	b.Commit()
	return b
}

func (b box) markWebhook() (id string) {
	b.Helper()
	return strings.TrimSpace(b.kedge("mark", webhookClaim))
}

// onlyAsOutdated fails unless a pack gives the old value once, on an OUTDATED line with the new one.
func (b box) onlyAsOutdated(pack string) {
	b.Helper()
	var lines []string
	for line := range strings.Lines(pack) {
		if strings.Contains(line, "8000") {
			lines = append(lines, line)
		}
	}
	if len(lines) != 1 || !strings.HasPrefix(lines[0], "OUTDATED [") || !strings.Contains(lines[0], "20000") {
		b.Errorf("want the old value on one OUTDATED line alone, got:\n%s", pack)
	}
}

func (b box) useOnWebhook(s *testbox.Session, tool string) string {
	b.Helper()
	return b.fire(hooks.PostToolUse, s, fields{"tool_name": tool, "tool_input": fields{"file_path": b.Path(webhookFile)}})
}

func TestAnOutdatedNoteIsToldAtEveryMoment(t *testing.T) {
	b := webhookBox(t)
	b.markWebhook()
	b.kedge("watch", "--once")
	b.Lacks(b.start(), "OUTDATED")
	b.setWebhookTimeout("20000")

	b.onlyAsOutdated(b.useOnWebhook(b.Session(), "Edit"))
	b.onlyAsOutdated(b.useOnWebhook(b.Session(), "Read"))
	sed := fields{"tool_name": "Bash", "tool_input": fields{"command": "sed -i s/8000/20000/ " + webhookFile}}
	b.onlyAsOutdated(b.fire(hooks.PostToolUse, b.Session(), sed))
	b.onlyAsOutdated(b.prompt(b.Session(), webhookAsk))
	b.onlyAsOutdated(b.fire(hooks.SubagentStart, b.Session(), fields{"agent_id": "helper"}))
	b.onlyAsOutdated(b.compact(b.Session().User("Tidy the imports of the billing module.")))
	started := b.succeed(b.hook(hooks.SessionStart, b.Session(), fields{"source": "startup"}))
	b.onlyAsOutdated(hooks.DecodeReply([]byte(started)).Context)
	b.Has(started, "1 of them outdated")

	b.setWebhookTimeout("8000")
	healed := b.start()
	b.Has(healed, webhookClaim)
	b.Lacks(healed, "OUTDATED")
}

func TestAnOutdatedNoteIsAnnouncedAndThenCounted(t *testing.T) {
	b := webhookBox(t)
	b.markWebhook()
	b.setWebhookTimeout("20000")
	for range 3 {
		b.onlyAsOutdated(b.startAndAsk())
	}
	counted := b.start()
	b.Has(counted, "still unresolved: 1 note")
	b.Lacks(counted, "8000")
	b.setWebhookTimeout("30000")
	b.Has(b.start(), "OUTDATED", "30000")
}

func TestAnEditThatRemovesACitedNameIsTold(t *testing.T) {
	b := webhookBox(t)
	id := b.markWebhook()
	b.Write(webhookFile, "export const RETRIES = 3;\n")
	b.kedge("watch", "--once")
	b.Has(b.useOnWebhook(b.Session(), "Edit"), "OUTDATED", webhookClaim)
	b.Has(b.kedge("reaffirm", id), "it stands although", "WEBHOOK_TIMEOUT_MS")
	b.Lacks(b.kedge("list"), "outdated")
}

func TestALongOutdatedNoteFitsAToolCallsPack(t *testing.T) {
	b := webhookBox(t)
	b.add(fields{"claim": webhookClaim + strings.Repeat(", and under what the next carrier allows", 10), "why": strings.Repeat("It is slow. ", 80)})
	b.setWebhookTimeout("20000")
	b.onlyAsOutdated(b.useOnWebhook(b.Session(), "Edit"))
}

func TestANoteThatIsBrokenAndOutdatedIsToldAsBroken(t *testing.T) {
	b := webhookBox(t)
	b.Write("values.yaml", "replicas: 1\n")
	b.add(fields{"claim": webhookClaim, "premises": keyPremise("One worker runs.", "values.yaml", "replicas", "1")})
	b.Write("values.yaml", "replicas: 3\n")
	b.setWebhookTimeout("20000")
	b.Has(b.kedge("list"), "broken", "outdated")
	pack := b.start()
	b.Has(pack, "NO LONGER HOLDS")
	b.Lacks(pack, "OUTDATED")
}

func TestAnOutdatedNoteDoesNotComeBackAsAQuote(t *testing.T) {
	b := webhookBox(t)
	s := b.Session().User("The carrier webhook times out now and then. What should we do?").
		Agent("We'll keep WEBHOOK_TIMEOUT_MS at 8000, because the carrier gives up on a webhook after ten seconds.").User("Yes.").
		User("Do not touch the payments schema.")
	b.end(s)
	b.Has(b.prompt(b.Session(), webhookAsk), "8000")
	b.setWebhookTimeout("20000")
	b.onlyAsOutdated(b.prompt(b.Session(), webhookAsk))
	restored := b.compact(s)
	b.onlyAsOutdated(restored)
	b.Has(restored, "payments schema")
}

func TestCompactionDoesNotRestoreAnOutdatedMark(t *testing.T) {
	b := webhookBox(t)
	s := b.Session().User("Leave WEBHOOK_TIMEOUT_MS at 8000 for the carrier, whatever else you do.")
	b.fire(hooks.Stop, s, nil)
	b.Setenv("CLAUDE_CODE_SESSION_ID", s.ID)
	b.markWebhook()
	b.setWebhookTimeout("20000")
	for range 3 {
		b.start()
	}
	b.onlyAsOutdated(b.compact(s))
}

func TestOnlyAnEditOfACitedFileIsHandedOverAgain(t *testing.T) {
	b := webhookBox(t)
	b.markWebhook()
	sawNote := b.Session()
	b.Has(b.useOnWebhook(sawNote, "Read"), webhookClaim)
	b.setWebhookTimeout("20000")
	sawOutdated := b.Session()
	b.onlyAsOutdated(b.useOnWebhook(sawOutdated, "Read"))

	// A stand-in for kedge-recall shows whether it was called.
	recall := filepath.Join(b.Bin, hooks.RecallBinary)
	b.Must(os.Remove(recall))
	script := "#!/bin/sh\necho '{\"hookSpecificOutput\":{\"additionalContext\":\"handed over\"}}'\n"
	b.Must(os.WriteFile(recall, []byte(script), 0o700))
	for _, s := range []*testbox.Session{sawNote, sawOutdated} {
		b.Lacks(b.useOnWebhook(s, "Read"), "handed over")
		b.Has(b.useOnWebhook(s, "Edit"), "handed over")
	}
}

func TestTheCommandsShowAnOutdatedNote(t *testing.T) {
	b := webhookBox(t)
	id := b.add(fields{"kind": "convention", "claim": webhookClaim})[0]
	b.Has(b.kedge("export", "conventions"), webhookClaim)
	b.Has(b.kedge("status", "--json"), `"outdated": 0`)
	b.setWebhookTimeout("20000")

	b.Has(b.kedge("list"), "(outdated)")
	b.Has(b.kedge("review"), "(outdated)")
	b.inOrder(b.kedge("show", id), "Outdated", "20000", "Citations", "WEBHOOK_TIMEOUT_MS = 8000 in "+webhookFile)
	b.Has(b.kedge("why", webhookFile), "Outdated", "20000")
	b.Has(b.kedge("search", "carrier"), "· outdated ·", "20000")
	b.Has(b.kedge("search", "carrier", "--json"), `"outdated"`, "20000")
	b.Has(b.kedge("status"), "1 conclusion: run `kedge review`")
	b.Has(b.kedge("status", "--json"), `"outdated": 1`)
	b.Lacks(b.kedge("export", "conventions"), webhookClaim)
	b.Has(b.kedge("export", "mermaid"), "outdated: WEBHOOK_TIMEOUT_MS")

	client := b.mcpClient()
	calls := map[string]fields{"search": {"query": "carrier"}, "show": {"id": id}, "why": {"path": webhookFile}, "pack": {"root": id}}
	for tool, arguments := range calls {
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		b.Must(err)
		b.Has(strings.ToLower(result.Content[0].(*sdk.TextContent).Text), "outdated", "20000")
	}

	b.Has(b.kedge("reaffirm", id), "WEBHOOK_TIMEOUT_MS is now 20000, not 8000")
	b.Has(b.kedge("export", "conventions"), "stays at 20000")
}

func TestWhyFollowsACitationToWhereItIsNow(t *testing.T) {
	b := webhookBox(t)
	b.markWebhook()
	b.Git("mv", webhookFile, "src/limits.ts")
	b.Commit()
	why := b.kedge("why", "src/limits.ts")
	b.Has(why, webhookClaim)
	b.Lacks(why, "Outdated")
}

func TestCitationsTravelWithASharedNote(t *testing.T) {
	b := webhookBox(t)
	b.kedge("share", b.markWebhook())
	b.Commit()
	b.Has(b.ReadAll(b.Path(".kedge")), "citations:", webhookFile)
	b.Setenv("KEDGE_HOME", t.TempDir())
	b.setWebhookTimeout("20000")
	b.onlyAsOutdated(b.start())
}

func TestTheUsersPatternsMaskWhatWasFound(t *testing.T) {
	b := webhookBox(t)
	id := b.markWebhook()
	b.setWebhookTimeout("73519")
	b.Has(b.kedge("show", id), "73519")
	b.kedge("config", "set", "capture.redact", "735[0-9]+")
	for _, args := range [][]string{{"show", id}, {"list"}, {"search", "carrier"}, {"pack", "--explain"}, {"why", webhookFile}} {
		printed := b.kedge(args...) + b.kedge(append(args, "--json")...)
		b.Has(strings.ToLower(printed), "outdated")
		b.Lacks(printed, "73519")
	}
	pack := b.start()
	b.Has(pack, "OUTDATED")
	b.Lacks(pack, "73519")
	b.Lacks(b.kedge("reaffirm", id), "73519")
}

func TestTheReviewConfirmsAnOutdatedNoteWithOneKey(t *testing.T) {
	b := webhookBox(t)
	b.markWebhook()
	b.setWebhookTimeout("20000")
	review := b.inTerminal("review")
	shows := func(words string) func() bool {
		return func() bool { return strings.Contains(strings.ReplaceAll(review.screen(), "\u00a0", " "), words) }
	}
	b.eventually("the keys", shows("r confirm it with the new value"))
	_, err := review.WriteString("rq")
	b.Must(err)
	b.Must(review.wait())
	listed := b.kedge("list")
	b.Has(listed, "stays at 20000")
	b.Lacks(listed, "outdated")
}

func TestClientIsToldOfTheNoteThatItsEditOutdated(t *testing.T) {
	b := webhookBox(t)
	a := b.withClient()
	b.kedge("install", "--yes")
	b.markWebhook()
	file := b.Path(webhookFile)
	requests := b.claude(a, "Give the webhook more time",
		reply(use("Read", fields{"file_path": file})),
		reply(use("Edit", fields{"file_path": file, "old_string": "8000", "new_string": "20000"})))
	b.Has(requests[1], "stays at 8000")
	b.Lacks(requests[1], "OUTDATED")
	b.inOrder(requests[2], "OUTDATED [", "stays at 8000", webhookFile, "20000")
}
