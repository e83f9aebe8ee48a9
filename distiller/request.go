package distiller

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"kedge/config"
	"kedge/distiller/model"
	"kedge/index/corpus"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// Below this window the worked examples would crowd out the session.
	roomyWindow  = 8000
	relatedNotes = 8
	ownNotes     = 12
	// A batch is not split below this many bytes.
	leastBatch = 600
)

// budget divides a model's window. All but reply are in bytes.
type budget struct {
	system              string
	reply               int
	background, session int
}

func budgetFor(settings config.Distiller) budget {
	window := model.ContextTokens(settings)
	b := budget{system: prompt, reply: min(window/4, 6000)}
	if window < roomyWindow {
		b.system, _, _ = strings.Cut(prompt, "## Examples")
	}
	room := 3 * (window - b.reply - model.Estimate(b.system) - 100)
	b.background = min(room/4, 9000)
	b.session = room - b.background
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

// request puts a batch after what the model needs in order to skip and to ground.
// It starts with fixed words, because the client runs input that starts with a slash.
func (j *job) request(b batch, last bool) model.Request {
	session := b.String()
	user := "Background, which is not to be quoted:\n" + j.background(b, session)
	if last && len(j.own) > 1 {
		user += "\nThe session ends here. Where its own notes above make one point, merge them: give one conclusion that supersedes them.\n"
	}
	user += "\n<session>\n" + strings.ReplaceAll(session, "</session>", "</ session>") + "</session>\n"
	return model.Request{
		System: j.budget.system, User: j.redactor.Text(user), ReplyTokens: j.budget.reply,
		Schema: replySchema(j.config.Distiller.Provider == config.OpenAI),
	}
}

func (j *job) background(b batch, session string) string {
	// A batch that had to be split is in a window smaller than was thought.
	room := j.budget.background >> j.halvings
	out := "Date: " + b[0].anchor.Time.Format(time.DateOnly) + "\n"
	add := func(title string, share int, items ...string) {
		items = vault.Distinct(items)
		if len(items) > 0 {
			part := title + ":\n" + strings.Join(items, "\n")
			if limit := room * share / 100; len(part) > limit {
				part = strings.ToValidUTF8(part[:limit], "") + "…"
			}
			out += part + "\n"
		}
	}
	add("Known notes", 45, j.knownNotes(session)...)
	var versions []string
	for _, premise := range j.deriver().Mentioned(session) {
		versions = append(versions, "- "+premise.Check.Key+" "+strings.TrimPrefix(string(premise.Check.Value), "^"))
	}
	add("Locked versions", 10, versions...)
	var commits []string
	for _, message := range j.project.Checkout.Messages(j.ctx, b[0].anchor.Time.Time, b[len(b)-1].anchor.Time.Add(time.Hour)) {
		commits = append(commits, "- "+text.Clip(text.Line(message), 400))
	}
	add("Commit messages", 15, commits...)
	if len(j.instructions) > 0 {
		var content string
		for _, path := range j.instructions {
			content += j.judge.Text(path)
		}
		add(j.instructions[0], 30, strings.TrimSpace(content))
	}
	return out
}

// knownNotes lists the session's own conclusions, then those nearest to a batch.
func (j *job) knownNotes(session string) (notes []string) {
	ids := slices.Clone(j.own[max(0, len(j.own)-ownNotes):])
	_, hits := j.finder.Find(session, corpus.Concluded, relatedNotes)
	for _, hit := range hits {
		ids = append(ids, hit.Conclusion.ID)
	}
	for _, id := range vault.Distinct(ids) {
		c := j.catalog.Get(id)
		// Rules' own unreviewed picks from this session are what a model is asked to improve on.
		if c == nil || !c.Status.Live() && c.Status != vault.Dropped || c.Origin == vault.ByRules && c.Session == j.session && c.Status == vault.Unreviewed {
			continue
		}
		note := fmt.Sprintf("- [%s] %s", ident.Short(id), text.Clip(c.Claim, 240))
		for _, premise := range c.Premises {
			note += " Assumes: " + text.Clip(premise.Text, 100)
		}
		if c.Status == vault.Dropped {
			note += " (dropped: do not propose it again)"
		} else if c.Session == j.session {
			note += " (this session's)"
		}
		notes = append(notes, note)
	}
	return notes
}

// EstimateTokens guesses what distilling some bytes of one session would cost.
func EstimateTokens(settings config.Distiller, bytes int) int {
	b := budgetFor(settings)
	calls := (bytes + b.session - 1) / b.session
	return bytes/3 + calls*(model.Estimate(b.system)+b.background/6+b.reply/4)
}
