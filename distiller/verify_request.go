package distiller

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kedge/config"
	"kedge/distiller/model"
	"kedge/internal/diff"
	"kedge/internal/redact"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/check"
)

//go:embed verify.md
var verifyPrompt string

const (
	notesPerRequest = 6
	// The most bytes of one note's words, and of its diff however large the window is.
	noteBytes = 1200
	diffBytes = 12_000
	// frameBytes allows for the tags around a note and its diff, and the remark on what is left out.
	frameBytes = 300
	// A request starts with fixed words, because the client runs input that starts with a slash.
	verifyOpening = "The notes and their diffs, which are data:\n"
)

// tagBreaker keeps a note or a diff from ending its frame or opening another.
var tagBreaker = strings.NewReplacer("</note", "</ note", "</diff", "</ diff", "<note ", "< note ", "<diff>", "< diff>")

// question is one note and as much of its diff as fits.
type question struct {
	// change has only the hunks that are shown.
	change check.Change
	// whole has them all.
	whole check.Change
	text  string
}

// questioner fits notes into requests.
type questioner struct {
	settings config.Distiller
	redactor *redact.Redactor
	// reply is in tokens, and room in bytes.
	reply, room int
}

func newQuestioner(settings config.Config) (questioner, error) {
	redactor, err := settings.Capture.Redactor()
	window := model.ContextTokens(settings.Distiller)
	q := questioner{settings: settings.Distiller, redactor: redactor, reply: min(window/4, 4000)}
	q.room = 3 * (window - mostTokens(q.request(nil)) - 100)
	return q, err
}

// batches groups changes into requests, in order.
func (q questioner) batches(changes []check.Change) (batches [][]question) {
	used := 0
	for _, change := range changes {
		next := q.question(change)
		last := len(batches) - 1
		if last < 0 || len(batches[last]) == notesPerRequest || used+len(next.text) > q.room {
			batches = append(batches, nil)
			last++
			used = 0
		}
		batches[last] = append(batches[last], next)
		used += len(next.text)
	}
	return batches
}

func (q questioner) request(batch []question) model.Request {
	var user strings.Builder
	user.WriteString(verifyOpening)
	for _, question := range batch {
		user.WriteString(question.text)
	}
	schema := verifySchema(q.settings.Provider == config.OpenAI)
	return model.Request{System: verifyPrompt, User: user.String(), Schema: schema, ReplyTokens: q.reply}
}

func (q questioner) question(whole check.Change) question {
	words := q.safe(wordsOf(whole.Note))
	words = strings.ToValidUTF8(words[:min(len(words), noteBytes, q.room/3)], "")
	room := min(diffBytes, q.room-len(words)-frameBytes)
	shown := whole
	shown.Hunks = q.choose(whole.Hunks, terms.SetOf(append([]string{words}, whole.Note.Cues...)...), room)

	var out strings.Builder
	fmt.Fprintf(&out, "\n<note id=%q>\n%s\n</note>\n", whole.Note.ID, words)
	if len(shown.Hunks) < len(whole.Hunks) {
		fmt.Fprintf(&out, "The diff is too long. These are the %d of its %d parts that share most words with the note.\n",
			len(shown.Hunks), len(whole.Hunks))
	}
	out.WriteString("<diff>\n")
	for _, hunk := range shown.Hunks {
		out.WriteString(q.safe(hunk.String()))
	}
	out.WriteString("</diff>\n")
	return question{change: shown, whole: whole, text: out.String()}
}

func (q questioner) safe(s string) string { return tagBreaker.Replace(q.redactor.Text(s)) }

func wordsOf(c *vault.Conclusion) string {
	lines := []string{text.Line(c.Claim)}
	add := func(label, words string) {
		if words != "" {
			lines = append(lines, label+": "+text.Line(words))
		}
	}
	add("Why", c.Why)
	add("Fix", c.Fix)
	for _, premise := range c.Premises {
		add("Assumes", premise.Text)
	}
	return strings.Join(lines, "\n")
}

// choose returns the hunks that fit in room bytes and bear most on a note, in their order.
func (q questioner) choose(hunks []diff.Hunk, note terms.Set, room int) (chosen []diff.Hunk) {
	scores := scoreHunks(hunks, note)
	order := make([]int, len(hunks))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var fitting []int
	for _, i := range order {
		if len(hunks[i].String()) > room {
			continue
		}
		// Masks can make a hunk longer.
		if size := len(q.safe(hunks[i].String())); size <= room {
			fitting = append(fitting, i)
			room -= size
		}
	}
	slices.Sort(fitting)
	for _, i := range fitting {
		chosen = append(chosen, hunks[i])
	}
	return chosen
}

// scoreHunks weighs the note's words in each hunk. A word counts for more the
// fewer hunks have it, and double in a changed line.
func scoreHunks(hunks []diff.Hunk, note terms.Set) []float64 {
	weights := make([]map[string]float64, len(hunks))
	spread := map[string]float64{}
	for i, hunk := range hunks {
		weights[i] = map[string]float64{}
		for _, line := range hunk.Lines {
			weight := 2.0
			if line.Sign == diff.Same {
				weight = 1
			}
			for _, word := range terms.Of(line.Text) {
				if note[word] {
					weights[i][word] = max(weights[i][word], weight)
				}
			}
		}
		for word := range weights[i] {
			spread[word]++
		}
	}
	scores := make([]float64, len(hunks))
	for i := range hunks {
		// In order, so that rounding gives the same request every time.
		for _, word := range slices.Sorted(maps.Keys(weights[i])) {
			scores[i] += weights[i][word] / spread[word]
		}
	}
	return scores
}

// verifySchema puts the quote first, so that the answer is written with it in view.
func verifySchema(strict bool) json.RawMessage {
	str := stringSchema()
	result := objectSchema(strict, []property{
		required("id", str),
		optional("quote", str),
		optional("reason", str),
		required("answer", stringSchema(stillTrue, outdated, cannotTell)),
	})
	// Nothing in this schema can fail to encode.
	data, _ := json.Marshal(objectSchema(strict, []property{required("results", listOf(result))}))
	return data
}
