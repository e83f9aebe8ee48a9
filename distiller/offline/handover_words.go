package offline

import (
	"slices"
	"strings"
	"unicode"

	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// A prompt of more bytes than this was pasted, and its plans are somebody else's.
	longestPartingWord = 1500
	// A sentence of more words than this only happens to name a later time.
	longestAside = 20
)

var (
	// leftLabels head what is left, in a heading or before a colon.
	leftLabels = []string{
		"next", "next up", "up next", "next step", "next steps", "what's next", "todo", "todos", "to do", "still to do",
		"left to do", "left", "what's left", "what is left", "what remains", "remaining", "still remaining", "remaining work",
		"remaining steps", "remaining tasks", "remaining items", "still open", "open items", "outstanding", "not done",
		"not done yet", "not yet done", "still needed", "still missing", "follow up", "follow ups",
	}
	// labelPadding may stand around a label without changing it.
	labelPadding = strings.Fields(`the a here here's are is your our my some suggested recommended immediate
		for you us one two three few thing things`)
	// leftOpeners start a sentence that is a step.
	leftOpeners = []string{
		"the next step is", "next step is", "the next steps are", "what's left is", "the only remaining task", "the only remaining step", "all that's left is",
		"the only thing left", "still to do", "still need to", "i still need to", "we still need to", "you still need to",
		"we still have to", "i still have to", "you'll still need to",
	}
	nothingLeft = []string{
		"nothing else to do", "nothing more to do", "nothing left", "nothing is left", "nothing further", "nothing remains",
		"nothing remaining", "nothing to do", "no further work", "no further steps", "no further action", "no next step",
		"no next steps", "no remaining work", "no more steps",
	}
	// nextSitting names a time after this session.
	nextSitting = []string{
		"tomorrow", "next session", "next week", "on monday", "after lunch", "after the weekend", "in the morning",
		"when i'm back", "when i get back", "when we're back", "for next time", "for later", "another day", "note to self",
		"demain", "mañana", "amanhã", "domani", "morgen", "завтра", "jutro", "imorgon",
	}
	nextSittingUnspaced = []string{"明天", "明日", "下次", "次回", "내일"}
	// postponing tells "leave the index for tomorrow" from "the certificate expires tomorrow".
	postponing = []string{
		"leave", "finish", "continue", "resume", "pick", "park", "remind", "wait", "we'll", "i'll", "let's", "we will",
		"i will", "we can", "we should", "we need to", "i need to",
	}
	leaving = []string{
		"stopping here", "stop here", "stop there", "stopping for", "for today", "for tonight", "for the day", "call it a day",
		"calling it a day", "signing off", "logging off", "gotta go", "have to go", "gotta run", "out of time",
	}
	// unfinished marks a state of affairs that somebody has to come back to.
	unfinished = []string{"still", "yet", "left", "remains", "need", "needs", "missing", "broken", "failing", "fails", "red", "next"}
	courtesy   = terms.SetOf(`thanks thank thx ty cheers bye goodbye good night see later talk great nice perfect cool awesome
		ok okay lot much work job help today tomorrow stop here done day call exit quit danke merci gracias obrigado grazie спасибо`)
)

// spaced returns words in lower case, with one space around each.
func spaced(words string) string {
	apart := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '\'' }
	lower := strings.ReplaceAll(strings.ToLower(words), "’", "'")
	return " " + strings.Join(strings.FieldsFunc(lower, apart), " ") + " "
}

func hasPhrase(words string, phrases ...string) bool {
	line := spaced(words)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(line, " "+phrase+" ") })
}

func opensWith(words string, phrases ...string) bool {
	line := spaced(words)
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.HasPrefix(line, " "+phrase+" ") })
}

// isFarewell is true for a prompt that asks for nothing and answers nothing.
func isFarewell(prompt string) bool {
	subject := prose.Subject(prompt)
	if subject.Shared(courtesy) > 0 && subject.Shared(courtesy) == len(subject) {
		return true
	}
	return len(strings.Fields(prompt)) <= 8 && hasPhrase(prompt, "thanks", "thank you", "bye") && !opensWith(prompt, "no", "yes")
}

func isLeftLabel(label string) bool {
	// A heading may go on to qualify itself, as in "Remaining work, by priority".
	label, _, _ = strings.Cut(label, "(")
	if head, _, qualified := strings.Cut(label, ", "); qualified && strings.HasSuffix(label, ":") && len(strings.Fields(head)) > 1 {
		label = head
	}
	words := slices.DeleteFunc(strings.Fields(spaced(label)), func(word string) bool { return slices.Contains(labelPadding, word) })
	return slices.Contains(leftLabels, strings.Join(words, " "))
}

// isStep is false for words that name nothing to do.
func isStep(words string) bool {
	denied := opensWith(words, "none", "nothing", "n a", "all done", "let me know") || hasPhrase(words, nothingLeft...)
	return !denied && len(terms.SetOf(words)) > 0
}

// reply is what the agent's closing words say of the future.
type reply struct {
	steps    []string
	question string
	// finished says that nothing is left.
	finished bool
}

func readReply(words string) reply {
	found := reply{steps: listedSteps(words)}
	for _, s := range prose.Sentences(words) {
		plain := prose.Plain(s.Text)
		label, rest, labelled := strings.Cut(plain, ": ")
		labelled = labelled && isLeftLabel(label)
		switch {
		case hasPhrase(plain, nothingLeft...) || labelled && !isStep(rest):
			found.finished = true
		case strings.HasSuffix(plain, ":"):
		case s.Cues.Has(prose.Asks):
			if len(prose.Subject(plain)) >= 4 {
				found.question = plain
			}
		case slices.ContainsFunc(found.steps, func(step string) bool { return strings.Contains(step, plain) }):
		case labelled:
			found.steps = append(found.steps, rest)
		case opensWith(plain, leftOpeners...) || text.HasAnyPrefix(plain, "Next, "):
			found.steps = append(found.steps, plain)
		}
	}
	return found
}

// listedSteps returns the unticked boxes of a text, and what stands under a label
// for what is left: each item of a list with its sub-items, or else one paragraph.
func listedSteps(markdown string) (steps []string) {
	var under, inItem, fenced bool
	var items, depth int
	for line := range strings.SplitSeq(markdown, "\n") {
		trimmed := strings.TrimSpace(line)
		if strings.HasPrefix(trimmed, "```") {
			fenced = !fenced
			continue
		}
		if trimmed == "" {
			continue
		}
		indent := len(line) - len(strings.TrimLeft(line, " \t"))
		item, isItem := listItem(trimmed)
		plain := prose.Plain(item)
		box, unticked := strings.CutPrefix(plain, "[ ] ")
		switch {
		case inItem && (fenced || indent > depth):
			steps[len(steps)-1] = withDetail(steps[len(steps)-1], plain, fenced)
		case fenced:
		case isItem && (under || unticked):
			items++
			depth = indent
			inItem = isStep(box) && !text.HasAnyPrefix(item, "[x]", "[X]", "~~", "✅")
			if inItem {
				steps = append(steps, box)
			}
		case isLeftLabel(plain) || strings.HasSuffix(plain, ":") && introducesSteps(plain):
			under = true
			inItem = false
			items = 0
		case under && items == 0 && strings.HasSuffix(plain, ":") && !strings.HasPrefix(plain, "#"):
			// A sentence between the label and its list.
		default:
			if under && items == 0 && isStep(plain) && !text.HasAnyPrefix(trimmed, "#", "|", "---") && !strings.HasSuffix(plain, "?") {
				steps = append(steps, plain)
			}
			under = false
			inItem = false
		}
	}
	return steps
}

// introducesSteps looks at the last sentence of a line that leads into a list.
func introducesSteps(line string) bool {
	last := line[strings.LastIndexAny(line, ".!")+1:]
	return isLeftLabel(last) || opensWith(last, leftOpeners...) || hasPhrase(last, "left to do", "still to do", "next steps", "not done")
}

func withDetail(step, detail string, code bool) string {
	if code {
		detail = "`" + detail + "`"
	}
	if strings.HasSuffix(step, ":") || strings.HasSuffix(step, ".") {
		return step + " " + detail
	}
	return step + ", " + detail
}

func listItem(line string) (item string, isItem bool) {
	marker, rest, _ := strings.Cut(line, " ")
	number := strings.TrimRight(marker, ".)")
	numbered := number != marker && number != "" && strings.Trim(number, "0123456789") == ""
	if numbered || slices.Contains([]string{"-", "*", "+", "•"}, marker) {
		return strings.TrimSpace(rest), true
	}
	return line, false
}

// personsWord returns what the person put off in a round, as they typed it. The
// same words are an instruction if the agent then set to work on them.
func personsWord(r *round) (said []string) {
	if len(r.prompt) > longestPartingWord {
		return nil
	}
	parting := hasPhrase(r.prompt, leaving...)
	idle := len(r.calls) == 0 || parting
	if idle {
		said = listedSteps(r.prompt)
	}
	// listing is true from a word that puts something off to the end of its list or paragraph.
	listing := false
	paragraph := 0
	for _, s := range prose.Sentences(r.prompt) {
		plain := prose.Plain(s.Text)
		label, _, labelled := strings.Cut(plain, ": ")
		follows := listing && (s.Item || s.Paragraph == paragraph && idle)
		open := idle && (labelled && isLeftLabel(label) || opensWith(plain, leftOpeners...))
		listing = follows || open || putsOff(plain, idle) || parting && hasPhrase(plain, unfinished...)
		paragraph = s.Paragraph
		substantial := len(terms.SetOf(plain)) >= 2 && !isFarewell(plain) && isStep(plain)
		if listing && substantial && !s.Cues.Has(prose.Asks) && !strings.HasSuffix(plain, ":") {
			said = append(said, plain)
		}
	}
	return slices.DeleteFunc(vault.Distinct(said), func(step string) bool { return r.edits && r.account().reports(stepSubject(step)) })
}

// putsOff is true for a sentence that leaves something for another sitting.
func putsOff(sentence string, idle bool) bool {
	if text.ContainsAny(sentence, nextSittingUnspaced...) {
		return idle
	}
	if !hasPhrase(sentence, nextSitting...) || hasPhrase(sentence, "guten morgen") {
		return false
	}
	brief := len(strings.Fields(sentence)) <= longestAside
	return opensWith(sentence, nextSitting...) || brief && (idle || hasPhrase(sentence, postponing...))
}
