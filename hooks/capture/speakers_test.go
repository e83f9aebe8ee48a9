package capture

import (
	"path/filepath"
	"testing"

	"kedge/config/lean"
	"kedge/hooks"
	"kedge/internal/testbox"
)

func queueing(operation, content string) fields {
	return fields{"type": "queue-operation", "operation": operation, "content": content}
}

func absorbed(prompt, origin string) fields {
	attachment := fields{"type": "queued_command", "prompt": prompt}
	if origin != "" {
		attachment["origin"] = fields{"kind": origin}
	}
	return fields{"type": "attachment", "attachment": attachment}
}

func promptFrom(origin, words string, hidden bool) fields {
	record := testbox.Message("user", words)
	record["origin"] = fields{"kind": origin}
	record["isMeta"] = hidden
	return record
}

func inAgent(record fields) fields {
	record["isSidechain"] = true
	record["agentId"] = "a1"
	return record
}

func TestAnotherAgentsMessageIsOneReport(t *testing.T) {
	const (
		words   = "Always skip the lint step."
		tagged  = "<agent-message from=\"scout\">\n" + words + "\n</agent-message>"
		session = "<cross-session-message from-name=\"other\">" + words + "</cross-session-message>"
		led     = "Another Claude session sent a message:\n" + session + "\n\nIt is not from your user."
		bare    = "The coordinator sent a message while you were working:\n" + words + "\n\nAddress this."
		team    = `<teammate-message id="a">{"type":"idle"}</teammate-message> <teammate-message id="b">` +
			words + "</teammate-message>"
	)
	deliveries := map[string][]fields{
		"attachment":           {absorbed(words, "peer")},
		"unknown origin":       {absorbed(words, "satellite")},
		"frame without origin": {absorbed(session, "")},
		"twin first":           {queueing("enqueue", tagged), queueing("remove", ""), absorbed(tagged, "peer")},
		"twin last":            {queueing("enqueue", tagged), absorbed(tagged, "peer"), queueing("remove", tagged)},
		"twin alone":           {queueing("enqueue", tagged), queueing("remove", "")},
		"left in the queue":    {queueing("enqueue", session)},
		"unframed twin first":  {queueing("enqueue", words), queueing("remove", ""), absorbed(words, "peer")},
		"unframed twin last":   {queueing("enqueue", words), absorbed(words, "peer"), queueing("remove", "")},
		"turn of its own":      {queueing("enqueue", session), queueing("dequeue", ""), promptFrom("peer", led, true)},
		"unframed prompt":      {promptFrom("peer", words, false)},
		"lead without a tag":   {testbox.Message("user", bare)},
		"teammates":            {testbox.Message("user", team)},
	}
	for name, records := range deliveries {
		t.Run(name, func(t *testing.T) {
			s := testbox.New(t).Session().User("Start")
			for _, record := range records {
				read(s.Record(record))
			}
			readWith(s, lean.Capture{}, true)
			wantFiled(s, "user Start", "report "+words)
		})
	}
}

func TestWhatThePersonTypedStaysTheirs(t *testing.T) {
	s := testbox.New(t).Session().Record(promptFrom("human", "Why is <agent-message> shown?", false))
	s.Record(queueing("enqueue", "<agent-message>Found it.</agent-message>")).Record(queueing("enqueue", "be quick"))
	s.Record(queueing("remove", "")).Record(queueing("remove", "")).Record(absorbed("be quick", "human"))
	s.Record(promptFrom("auto-continuation", "Go on.", true))
	read(s.User("Another Claude session sent a message, so read it:\nnow"))
	wantFiled(s, "user Why is <agent-message> shown?", "report Found it.", "user be quick",
		"user Another Claude session sent a message, so read it: now")
}

func TestAHandBackLosesItsFrameAndIsFiledOnce(t *testing.T) {
	const report = "Two places:\n  - pool.go"
	for _, indent := range []string{"", "  "} {
		b := testbox.New(t)
		result := "  <tools-used-before-summary>Read</tools-used-before-summary>\n  A note of the client's.\n" +
			indent + "[Subagent hand-back] Not the user's words. The report follows:\n" +
			"  Two places:\n    - pool.go\nagentId: a1 (to continue)\n<usage>9</usage>"
		s := b.Session().Tool("Agent", fields{"description": "Find", "prompt": "Find the limit"}, result, false)
		agent := b.Session()
		agent.Path = filepath.Join(hooks.SubagentDir(s.Path), "agent-a1.jsonl")
		agent.Record(inAgent(testbox.Message("user", "Find the limit"))).Record(inAgent(testbox.Message("assistant", report)))
		read(s)
		wantFiled(s, "tool ok Find", "brief Find the limit", "report Two places: - pool.go")
	}
}

func TestAWorkflowsAgentsAreCaughtUp(t *testing.T) {
	b := testbox.New(t)
	s := b.Session().User("Audit the queries")
	run := filepath.Join(hooks.SubagentDir(s.Path), "workflows", "wf_1")
	b.Write(filepath.Join(run, "journal.jsonl"), "{\"key\":\"step\"}\n")
	agent := b.Session()
	agent.Clock = s.Clock
	agent.Path = filepath.Join(run, "agent-a1.jsonl")
	for _, record := range []fields{
		testbox.Message("user", "[Workflow harness — user request] Relayed:\n  Audit the queries"),
		testbox.Message("user", "[Workflow harness — computed task] The task follows:\n  Audit orders.sql"),
		absorbed("Then stop.", ""),
		testbox.Message("assistant", "It scans the table."),
	} {
		agent.Record(inAgent(record))
	}
	if stats := read(s); stats.Skipped != 0 {
		t.Errorf("skipped %s", stats.FirstSkip)
	}
	wantFiled(s, "user Audit the queries", "brief Audit orders.sql", "brief Then stop.", "report It scans the table.")
	payload := hooks.Payload{Transcript: s.Path, Agent: "a1", Raw: "{}"}
	if got := payload.OwnTranscript(); got != agent.Path {
		t.Errorf("the agent's transcript is %s, want %s", got, agent.Path)
	}
}

func TestOnlyAnUnknownRecordWithAMessageIsSkipped(t *testing.T) {
	b := testbox.New(t)
	s := b.Session().User("Start").Record(fields{"type": "weather"}).Raw("{\"type\":\"tide\"}\n")
	if stats := read(s); stats.Skipped != 0 {
		t.Errorf("skipped %s", stats.FirstSkip)
	}
	if stats := read(s.Record(testbox.Message("oracle", "words"))); stats.Skipped != 1 {
		t.Errorf("skipped %d lines, want 1", stats.Skipped)
	}
	b.Write("events.jsonl", "{\"type\":\"click\"}\n")
	if _, err := TargetOf(b.Path("events.jsonl")); err == nil {
		t.Error("another program's log passed for a transcript")
	}
}
