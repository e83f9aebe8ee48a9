package vault

import (
	"fmt"
	"strings"

	"kedge/internal/front"
)

// Role says what an entry of an anchor is.
type Role string

// The roles.
const (
	RoleUser      Role = "user"
	RoleAssistant Role = "assistant"
	RoleThinking  Role = "thinking"
	RolePlan      Role = "plan"
	// RoleBrief is what an agent asks of a subagent, and RoleReport the answer.
	RoleBrief   Role = "brief"
	RoleReport  Role = "report"
	RoleSummary Role = "summary"
	RoleMark    Role = "mark"
	RoleTool    Role = "tool"
	// RoleTask is an item of the agent's task list; its outcome is its status.
	RoleTask Role = "task"
)

// How a tool call ended.
const (
	Succeeded = "ok"
	Failed    = "failed"
	// FailedQuietly reported success, while its output reports an error.
	FailedQuietly = "failed-quietly"
	Refused       = "refused"
	NoResult      = "no-result"
)

// Where an anchor's words come from.
const (
	FromLive      = "live"
	FromSummary   = "summary"
	FromAbandoned = "abandoned"
	// FromNowhere is for a quote that an agent gave, and that is in no anchor.
	FromNowhere = "unverified"
	// FromEdit is for a quote that an edit has changed, so that it is no longer its speaker's words.
	FromEdit = "edited"
)

// firstHost ran the sessions of the anchors that were filed before anchors named one.
const firstHost = "claude"

// Anchor is a verbatim, redacted stretch of one session, about one turn long.
type Anchor struct {
	Header  `yaml:",inline"`
	Session string `json:"session" yaml:"session"`
	// Host names the coding agent that ran the session. A mark made outside any session has none.
	Host  string `json:"host,omitempty" yaml:"host,omitempty"`
	Agent string `json:"agent,omitempty" yaml:"agent,omitempty"`
	// Time orders a session's anchors; Filed starts their lifetime.
	Time  Time `json:"time" yaml:"time"`
	Filed Time `json:"filed" yaml:"filed"`
	// Source is FromLive or FromSummary.
	Source string `json:"source" yaml:"source"`
	// Abandoned is true on a branch that the user rewound.
	Abandoned bool `json:"abandoned,omitempty" yaml:"abandoned,omitempty"`
	Mark      bool `json:"mark,omitempty" yaml:"mark,omitempty"`
	// Anchors, on a mark made from a summary, are the live ones behind it.
	Anchors []string `json:"anchors,omitempty" yaml:"anchors,omitempty"`
	// ForkOf is the session whose history this one began with, up to ForkedAt.
	ForkOf   string   `json:"fork_of,omitempty" yaml:"fork_of,omitempty"`
	ForkedAt Time     `json:"forked_at,omitzero" yaml:"forked_at,omitempty"`
	Worktree string   `json:"worktree" yaml:"worktree"`
	Branch   string   `json:"branch,omitempty" yaml:"branch,omitempty"`
	Commit   string   `json:"commit,omitempty" yaml:"commit,omitempty"`
	Files    []string `json:"files,omitempty" yaml:"files,omitempty"`
	// Repositories are the roots of those that it worked in, if its session started above them.
	Repositories []string `json:"repositories,omitempty" yaml:"repositories,omitempty"`
	// ToolClasses lists the tools of each class that the entries name. See ClassOf.
	ToolClasses map[ToolClass][]string `json:"-" yaml:"tool_classes,omitempty,flow"`
	Unknown     Unknown                `json:"-" yaml:",inline"`

	Entries []Entry `json:"entries" yaml:"-"`
}

// Entry is one thing that was said or done.
type Entry struct {
	Role Role `json:"role"`
	// Record is the id of the transcript record that it comes from.
	Record string `json:"record"`
	// Text is the words, or a tool call's target on one line.
	Text    string `json:"text"`
	Tool    string `json:"tool,omitempty"`
	Outcome string `json:"outcome,omitempty"`
	// Detail is an excerpt of an edit, or the lines that report an error.
	Detail string `json:"detail,omitempty"`
}

// Spoken is true for words, and false for a tool call or a task.
func (e Entry) Spoken() bool { return e.Role != RoleTool && e.Role != RoleTask }

// Speaker is who is quoted: user, assistant or tool.
func (e Entry) Speaker() string {
	if e.Role == RoleUser || e.Role == RoleTool || e.Role == RoleMark {
		return string(e.Role)
	}
	return string(RoleAssistant)
}

// Refused reports whether entry i is a plan that the user turned down.
func (a *Anchor) Refused(i int) bool {
	return a.Entries[i].Role == RolePlan && i+1 < len(a.Entries) && a.Entries[i+1].Outcome == Refused
}

// Quote returns words from one of the anchor's entries as evidence.
func (a *Anchor) Quote(e Entry, words string) Evidence {
	evidence := Evidence{Quote: words, Speaker: e.Speaker(), Anchor: a.ID, Record: e.Record}
	if a.Abandoned {
		evidence.Source = FromAbandoned
	} else if a.Source == FromSummary {
		evidence.Source = FromSummary
	}
	return evidence
}

const detailIndent = "      "

// Markdown is the anchor's file. Words are block quotes and details are
// indented, so that nothing that was said can pass for structure.
func (a *Anchor) Markdown() ([]byte, error) {
	var body strings.Builder
	for i, e := range a.Entries {
		if i > 0 && (e.Spoken() || a.Entries[i-1].Spoken() || a.Entries[i-1].Detail != "") {
			body.WriteByte('\n')
		}
		switch e.Role {
		case RoleTool:
			fmt.Fprintf(&body, "- %s (%s): %s <!-- %s -->\n", e.Tool, e.Outcome, e.Text, e.Record)
			if e.Detail != "" {
				body.WriteString("\n" + detailIndent + strings.ReplaceAll(e.Detail, "\n", "\n"+detailIndent) + "\n")
			}
		case RoleTask:
			fmt.Fprintf(&body, "- [%s] %s <!-- %s -->\n", e.Outcome, e.Text, e.Record)
		default:
			fmt.Fprintf(&body, "## %s <!-- %s -->\n> %s\n", e.Role, e.Record, strings.ReplaceAll(e.Text, "\n", "\n> "))
		}
	}
	a.Format = Format
	return front.Render(a, body.String())
}

func parseEntries(body string) []Entry {
	var entries []Entry
	var lines []string
	finish := func() {
		if len(entries) > 0 {
			if last := &entries[len(entries)-1]; last.Spoken() {
				last.Text = strings.Join(lines, "\n")
			} else {
				last.Detail = strings.Join(lines, "\n")
			}
		}
		lines = lines[:0]
	}
	for line := range strings.SplitSeq(body, "\n") {
		if quoted, ok := strings.CutPrefix(line, ">"); ok {
			lines = append(lines, strings.TrimPrefix(quoted, " "))
		} else if detail, ok := strings.CutPrefix(line, detailIndent); ok {
			lines = append(lines, detail)
		} else if entry, ok := parseEntryLine(line); ok {
			finish()
			entries = append(entries, entry)
		}
	}
	finish()
	return entries
}

func parseEntryLine(line string) (e Entry, ok bool) {
	const opening, closing = " <!-- ", " -->"
	at := strings.LastIndex(line, opening)
	if at < 0 {
		return e, false
	}
	line, e.Record = line[:at], strings.TrimSuffix(strings.TrimRight(line[at+len(opening):], " \t"), closing)
	if role, ok := strings.CutPrefix(line, "## "); ok {
		e.Role = Role(role)
		return e, true
	}
	if task, ok := strings.CutPrefix(line, "- ["); ok {
		e.Role = RoleTask
		e.Outcome, e.Text, ok = strings.Cut(task, "] ")
		return e, ok
	}
	call, isItem := strings.CutPrefix(line, "- ")
	e.Role = RoleTool
	e.Tool, call, _ = strings.Cut(call, " (")
	e.Outcome, e.Text, ok = strings.Cut(call, "): ")
	return e, ok && isItem
}
