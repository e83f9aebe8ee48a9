package codex

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/ident"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
	"kedge/vault"
)

// The keys of the state.
const (
	sessionKey = "session"
	agentKey   = "agent"
	dirKey     = "dir"
	branchKey  = "branch"
	// itemsKey is set in today's format, which has an item for all that is said.
	itemsKey = "items"
	// ownFromKey is the first ordinal that is not copied from a parent.
	ownFromKey = "own from"
	// sideKey is set in a thread that the client runs for its own purposes.
	sideKey = "side"
	turnKey = "turn"
	// promptsKey counts the prompts that stand.
	promptsKey = "prompts"
	// Keys with this prefix are dropped when a turn begins.
	turnScope = "in turn: "
)

// parser reads one line.
//
// Most of a session is written twice, as what the model saw and as an event, and
// versions differ in which of the two they have. So a record's id is made of its
// turn and its place there, or its call. Both forms of it then get the same id,
// as does its copy in a fork or a converted file, and capture keeps the first.
type parser struct {
	state host.State
	time  time.Time
	// turn is the one that the line belongs to. A command may end during a later one.
	turn    string
	records []host.Record
}

// Parse implements host.Transcripts.
func (Host) Parse(line string, state host.State) (records []host.Record, skipped error) {
	line = strings.TrimPrefix(line, text.BOM)
	for {
		line = strings.TrimLeft(line, " \t\r\n\x00")
		if line == "" {
			return records, nil
		}
		value, rest, err := jsonscan.First(line)
		if errors.Is(err, jsonscan.ErrDeep) {
			return records, err
		}
		if err != nil || line[0] != '{' || !gjson.Valid(value) {
			return records, errors.New("not a JSON object")
		}
		p := parser{state: state}
		if err := p.line(gjson.Parse(value)); err != nil {
			return records, err
		}
		if len(p.records) == 0 {
			p.records = append(p.records, p.record())
		}
		records = append(records, p.records...)
		line = rest
	}
}

// object reads JSON that came as a string. It is empty if that is no object within the limits.
func object(s string) gjson.Result {
	if jsonscan.TooDeep(s) || !gjson.Valid(s) || !gjson.Parse(s).IsObject() {
		return gjson.Result{}
	}
	return gjson.Parse(s)
}

func timeOf(line gjson.Result) time.Time {
	when, _ := time.Parse(time.RFC3339, line.Get("timestamp").Str)
	return when
}

func (p *parser) line(line gjson.Result) error {
	kind := line.Get("type").Str
	payload := line.Get("payload")
	if kind == "" || !payload.Exists() {
		return errors.New("a record without a type and a payload")
	}
	p.time = timeOf(line)
	p.turn = p.state[turnKey]
	copied := p.number(ownFromKey) > 0 && int(line.Get("ordinal").Int()) < p.number(ownFromKey)
	if copied || p.state[sideKey] != "" {
		return nil
	}
	switch kind {
	case "session_meta":
		p.begin(payload)
	case "turn_context":
		p.enterTurn(payload.Get("turn_id").Str)
		p.state[dirKey] = cmp.Or(payload.Get("cwd").Str, p.state[dirKey])
	case "compacted":
		boundary := p.record()
		boundary.Boundary = true
		p.records = append(p.records, boundary)
		summary := summaryOf(payload.Get("message").Str, p.state[itemsKey] != "")
		p.say(host.Part{Kind: host.Summary, Text: summary})
	case "event_msg":
		p.event(payload)
	case "response_item":
		p.response(payload)
	}
	return nil
}

// begin reads a thread's header. A second one comes with history copied from another thread.
func (p *parser) begin(payload gjson.Result) {
	t := threadOf(payload)
	p.enterTurn(t.id)
	if p.state[sessionKey] != "" {
		return
	}
	p.state[sessionKey] = safeID(t.session)
	p.state[dirKey] = t.dir
	p.state[branchKey] = payload.Get("git.branch").Str
	p.state[ownFromKey] = payload.Get("subagent_history_start_ordinal").String()
	if t.subagent {
		p.state[agentKey] = safeID(t.id)
	}
	if t.side {
		p.state[sideKey] = "true"
	}
	if payload.Get("history_mode").Str == "paginated" {
		p.state[itemsKey] = "true"
	}
}

func (p *parser) enterTurn(id string) {
	if id == "" || id == p.state[turnKey] {
		return
	}
	p.state[turnKey] = id
	for key := range p.state {
		if strings.HasPrefix(key, turnScope) {
			delete(p.state, key)
		}
	}
}

func (p *parser) event(event gjson.Result) {
	p.turn = cmp.Or(event.Get("turn_id").Str, p.turn)
	switch event.Get("type").Str {
	case "task_started":
		p.enterTurn(event.Get("turn_id").Str)
	case "item_completed":
		p.item(event.Get("item"))
	case "user_message":
		p.prompt(event.Get("message").Str)
	case "agent_message":
		p.say(host.Part{Kind: host.Text, Text: withoutInjected(event.Get("message").Str)})
	case "exec_command_end":
		p.command(event.Get("call_id").Str, event)
	case "patch_apply_end":
		p.fileChange(event.Get("call_id").Str, event)
	case "thread_rolled_back":
		p.count(promptsKey, -int(event.Get("num_turns").Int()))
	}
}

func (p *parser) item(item gjson.Result) {
	id := item.Get("id").Str
	switch item.Get("type").Str {
	case "UserMessage":
		p.prompt(textOf(item))
	case "AgentMessage":
		p.say(host.Part{Kind: host.Text, Text: withoutInjected(textOf(item))})
	case "Reasoning":
		p.think(cmp.Or(textOf(item.Get("summary_text")), textOf(item.Get("raw_content"))))
	case "CommandExecution":
		p.command(id, item)
	case "FileChange":
		p.fileChange(id, item)
	case "McpToolCall":
		p.serverCall(id, item)
	case "WebSearch":
		p.call(id, "web_search", item, "")
		p.result(id, ending{})
	case "Plan":
		p.call(id, planTool, item, "")
		p.result(id, ending{})
	}
}

// response reads what the model saw. Its messages are left out: the events
// repeat those that someone wrote, and the rest is boilerplate or injected.
func (p *parser) response(response gjson.Result) {
	switch response.Get("type").Str {
	case "reasoning":
		if p.state[itemsKey] == "" {
			p.think(cmp.Or(textOf(response.Get("summary")), textOf(response)))
		}
	case "function_call", "custom_tool_call":
		p.directCall(response)
	case "function_call_output", "custom_tool_call_output":
		p.directOutput(response.Get("call_id").Str, textOf(response.Get("output")))
	case "agent_message":
		p.relay(response)
	}
}

// prompt gives each prompt its number for a parent, so that one after a rollback takes another's place.
func (p *parser) prompt(words string) {
	number := p.count(promptsKey, 1)
	if p.say(host.Part{Kind: host.Prompt, Text: typed(words)}) {
		p.records[len(p.records)-1].Parent = strconv.Itoa(number)
	}
}

// think keeps empty reasoning too, which tells that no summaries are asked for.
func (p *parser) think(words string) {
	p.addNext(host.Part{Kind: host.Thinking, Text: withoutInjected(words)})
}

// relay reads one agent's message to another. An agent's path begins with its parent's.
func (p *parser) relay(message gjson.Result) {
	_, words, _ := strings.Cut(textOf(message), "Payload:\n")
	part := host.Part{Kind: host.Report, Text: withoutInjected(words)}
	if !strings.HasPrefix(message.Get("author").Str, message.Get("recipient").Str+"/") {
		part.From = vault.RoleBrief
	}
	p.say(part)
}

// say adds a part if it has words, and reports whether it had.
func (p *parser) say(part host.Part) bool {
	if part.Text != "" {
		p.addNext(part)
	}
	return part.Text != ""
}

// addNext adds a part that is known by how many of its kind the turn has had.
func (p *parser) addNext(part host.Part) {
	number := p.count(turnScope+strconv.Itoa(int(part.Kind)), 1)
	p.add(strconv.Itoa(number), part, "")
}

// add makes a record of a part that has a name within its turn. An empty dir is the turn's.
func (p *parser) add(name string, part host.Part, dir string) {
	r := p.record()
	r.ID = ident.Of(p.turn, strconv.Itoa(int(part.Kind)), name)
	r.Dir = cmp.Or(dir, r.Dir)
	r.Conversation = true
	r.Parts = []host.Part{part}
	p.records = append(p.records, r)
}

func (p *parser) record() host.Record {
	return host.Record{
		Session:   p.state[sessionKey],
		Agent:     p.state[agentKey],
		Sidechain: p.state[agentKey] != "",
		Time:      p.time,
		Dir:       p.state[dirKey],
		Branch:    p.state[branchKey],
	}
}

func (p *parser) number(key string) int {
	n, _ := strconv.Atoi(p.state[key])
	return n
}

// count changes a number in the state, and returns it.
func (p *parser) count(key string, by int) int {
	n := max(0, p.number(key)+by)
	p.state[key] = strconv.Itoa(n)
	return n
}
