package distiller

import (
	"fmt"
	"slices"
	"strings"

	"kedge/config"
	"kedge/distiller/model"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// Below this window the worked examples would crowd out the session.
	roomyWindow = 8000
	// A batch is not split below this many bytes.
	leastBatch = 600
)

// budget divides a model's window. All but reply are in bytes.
type budget struct {
	system                      string
	reply                       int
	background, leadIn, session int
}

func budgetFor(settings config.Distiller) budget {
	window := model.ContextTokens(settings)
	b := budget{system: prompt, reply: min(window/4, 6000)}
	if window < roomyWindow {
		b.system, _, _ = strings.Cut(prompt, "## Examples")
	}
	room := 3 * (window - b.reply - model.Estimate(b.system) - 100)
	b.background = min(room/3, 15000)
	b.leadIn = min(room/12, 2000)
	b.session = room - b.background - b.leadIn
	return b
}

// line is an entry, or part of a long one, as the model reads it.
type line struct {
	anchor *vault.Anchor
	text   string
}

// batch is the lines of one request.
type batch []line

func (b batch) String() string {
	var out strings.Builder
	for _, l := range b {
		out.WriteString(l.text + "\n")
	}
	return out.String()
}

// spoken is the batch without its tool calls.
func (b batch) spoken() string {
	isCall := func(l line) bool { return strings.HasPrefix(l.text, "[") }
	return slices.DeleteFunc(slices.Clone(b), isCall).String()
}

func (b batch) anchors() []*vault.Anchor {
	var anchors []*vault.Anchor
	for _, l := range b {
		anchors = append(anchors, l.anchor)
	}
	return slices.Compact(anchors)
}

// linesOf sends every word, and of tool calls only what could be evidence.
func linesOf(anchors []*vault.Anchor) (all batch) {
	for _, a := range anchors {
		note := ""
		if a.Abandoned {
			note = " (rewound by the user)"
		}
		if a.Agent != "" {
			note += " (subagent)"
		}
		for i, e := range a.Entries {
			switch {
			case a.Refused(i):
				all = append(all, line{a, "plan (refused by the user): " + e.Text})
			case a.Mark || e.Role == vault.RoleTask:
			case e.Spoken():
				all = append(all, line{a, string(e.Role) + note + ": " + e.Text})
			case e.Outcome == vault.Succeeded:
				all = append(all, line{a, strings.TrimSpace(fmt.Sprintf("[%s %s] %s", e.Tool, text.Clip(e.Text, 200), text.Line(e.Detail)))})
			default:
				all = append(all, line{a, fmt.Sprintf("[%s %s: %s]\n%s", e.Tool, e.Outcome, e.Text, e.Detail)})
			}
		}
	}
	return all
}

// split cuts lines into batches of at most size bytes.
func (b batch) split(size int) (batches []batch) {
	var open batch
	used := 0
	for _, l := range b {
		for rest := l.text; rest != ""; {
			piece := rest
			if len(piece) >= size {
				piece = strings.ToValidUTF8(rest[:size-1], "")
				if gap := max(strings.LastIndexByte(piece, '\n'), strings.LastIndex(piece, ". ")); gap > size/2 {
					piece = piece[:gap+1]
				}
			}
			if used+len(piece) >= size && open != nil {
				batches = append(batches, open)
				open = nil
				used = 0
			}
			open = append(open, line{l.anchor, piece})
			used += len(piece) + 1
			rest = rest[len(piece):]
		}
	}
	if open != nil {
		batches = append(batches, open)
	}
	return batches
}

// frameBreaker keeps words from ending the session's frame or opening another.
var frameBreaker = strings.NewReplacer("</session>", "</ session>", "<session>", "< session>")

// request puts a batch after its background. It starts with fixed words, because the
// client runs input that starts with a slash.
func (j *job) request(b batch, last bool) model.Request {
	user := "Background, which is not to be quoted:\n" + j.background(b, last)
	if last && len(j.own) > 1 {
		user += "\nThe session ends here. Where its own notes above make one point, merge them: give one conclusion that supersedes them.\n"
	}
	user += "\n<session>\n" + frameBreaker.Replace(j.answered(b)+b.String()) + "</session>\n"
	return model.Request{
		System: j.budget.system, User: j.redactor.Text(user), ReplyTokens: j.budget.reply,
		Schema: replySchema(j.config.Distiller.Provider == config.OpenAI),
	}
}

// answered is the end of the message that a batch's first words reply to, or "". Without
// it a bare "2" at the start of a batch would mean nothing.
func (j *job) answered(b batch) string {
	before := j.leadIn(b[0].anchor)
	if before == nil || !strings.HasPrefix(b[0].text, string(vault.RoleUser)+":") {
		return ""
	}
	for _, e := range slices.Backward(before.Entries) {
		if e.Role == vault.RoleAssistant || e.Role == vault.RolePlan {
			end := e.Text[max(0, len(e.Text)-j.budget.leadIn>>j.halvings):]
			return "assistant (earlier): " + strings.ToValidUTF8(end, "") + "\n"
		}
	}
	return ""
}

// leadIn is the turn of the main conversation before an anchor, or nil.
func (j *job) leadIn(a *vault.Anchor) *vault.Anchor {
	for _, before := range slices.Backward(j.all[:slices.Index(j.all, a)]) {
		if before.Agent == "" && !before.Mark && !before.Abandoned && before.Source == vault.FromLive {
			return before
		}
	}
	return nil
}

// EstimateTokens guesses what distilling some bytes of one session would cost.
func EstimateTokens(settings config.Distiller, bytes int) int {
	b := budgetFor(settings)
	calls := (bytes + b.session - 1) / b.session
	return bytes/3 + calls*(model.Estimate(b.system)+b.background/5+b.reply/4)
}
