package offline

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/text"
)

// What the shape of an exchange cannot tell is told here, mostly by English wording.

const (
	minWords    = 5
	maxWords    = 70
	claimLength = 300
)

func wording(expression string) func() *regexp.Regexp { return lazy.Regexp(`(?i)` + expression) }

var (
	yes = `yes|yeah|yep|yup|ok|okay|sure|agreed|exactly|sounds good|go ahead|do it|do that|lgtm|ja|oui|sí|si|sim|да|好|是的|可以|はい|네`

	assent     = wording(`^\W*(` + yes + `)([^\pL]|\p{Han}|$)`)
	correction = wording(`^\W*(no|nope|nah|not|don't|do not|never|wrong|nein|non|não|нет)([\s,.!:;—]|$)|^(不|いいえ|아니)`)
	opener     = wording(`^(` + yes + `|no|nope|nah|right|good (point|catch|question)|great|you('re| are) (absolutely )?right|got it|understood|makes sense|ah|oh|hmm|so|well|i see|found it|actually|correct|thanks|sorry)(, | [—–-] |—|: )|^(yes|yeah|yep|ok|okay) `)
	apology    = wording(`^(i was (wrong|mistaken)|i apologi|sorry|my (bad|mistake|apologies))`)

	choiceWords = wording(`options?|alternatives?|approach(es)?|choices?|\bways\b|which|prefer|, or |opci|opç|вариант|方案|选项|選択肢`)
	adviceWords = wording(`recommend|suggest|\blean|i'd (go|pick|choose|use)|i would|prefer|\b(best|better|cleaner|simpler|safer)\b`)
	recommends  = wording(`^(i('d| would)? (recommend|suggest|propose|go with|lean towards?)|my recommendation( is|:)|(if you [^,]+, )?one (option|way) (is|would be) to) (that )?`)
	adopting    = wording(`^((we|i)('ll| will)|let's) (use|go with) `)
	// offering is the frame around what an agent proposes to do.
	offering = wording(`^((do you |would you )?(want|like) (me )?to|(shall|should|can) (i|we)) ((also|go ahead and|now) )*`)

	// counting is the start of a lead that only says how many options follow.
	counting = wording(`^(\S+ ){0,4}(options|ways|approaches|alternatives) (for|to) |^question: `)
	// agenda finds the lead of a list whose items are each a matter of their own.
	agenda = wording(`\b(questions|decisions|things to (decide|settle|confirm))\b`)
	// leadsOn is the end of a lead that each item of a list completes.
	leadsOn = wording(`,? (should|shall|could) (we|i)$`)

	// prefers finds a person's choice, as against a request or a report.
	prefers = wording(`\b(let's|we should|should (be|stay|not|never|always|still|only)|needs? to|has to|i('d| would)( rather| prefer| go| keep| not|n't)|i (like|prefer)|i don't (like|want)|stick (to|with)|i think)\b|\binstead\W*$`)
	// ought finds words on how things are to be, as against what is to be done now.
	ought = wording(`\b(should|must|needs? to|has to|always|never)\b`)
	// ownVoice finds the writer in a sentence, which a pasted review or page lacks.
	ownVoice = wording(`\b(i|we|our|let's)\b`)
	// pasted finds a code block, a shell's prompt, a file and line, or a terminal's indented wrapping.
	pasted = lazy.Regexp("```" + `|(?m)^[❯$>] |\w\.\w+:\d+|^ {2,}\pL`)
	// reports finds words on how the work is going.
	reports = wording(`\b(still (fail|broken|not)|fail(s|ed|ing)|error|works|worked|i (just|already|did|ran|see|get|got|mean|meant)|should now|would be (great|nice|good)|i need to|not sure|understand|wonder|curious)\b`)
	// warns finds a trap that a person points out.
	warns = wording(`\b(silently|gotcha|caveat|pitfall|beware|watch out|be careful|known (issue|bug)|only works|(doesn't|does not) support|the hard way)\b`)
	// discards finds a change of mind in everyday words.
	discards = wording(`\b(scrap|ditch|abandon|move off|no more|change (of|in) plan)\b`)
	// ruling finds "always" and "never" said as an order. "And never runs" describes.
	ruling = wording(`(^|[:,] |\b(we|you|please|should|must|and|but) )(always|never)\b( \w*(ss|[^s\W])\b|$| \W)|from now on|\bmust\b|^(please )?(avoid|prefer)\b|as a rule|in this (repo|project),? we|必须|必ず|반드시`)

	// waves finds a reply, or an option, that takes up none of what was offered.
	waves = wording(`^(never ?mind|something else|other|none of)\W*($|th)`)
	// allOfThem finds an option that is only the others together.
	allOfThem = wording(`^(both|all( of (them|these|the above))?)$`)
	// proposing finds the heading of what an agent would do.
	proposing = wording(`^((the|my) )?(fix|solution|proposal|recommendation|suggestion)$|^(proposed|suggested|recommended) \w+$`)
	// standing makes a rule of what would be a chore.
	standing = wording(`\b(always|never|from now on|every time|whenever)`)

	// chore finds a step of the day's work at the head of a request.
	chore = wording(`^(\w\) )?((let's|lets|please|now|then|and|just|also|first|only|i'd like to|i want to|i'll|we need to|we should|maybe|go|go ahead and|don't|do not) )*` +
		`(commit|push|pull|rebase|merge|squash|stage|ship|run|re-?run|retry|try|test|check|verify|confirm|look|take a look|have a look|review|investigate|debug|explain|show|tell|give|list|` +
		`summari[sz]e|continue|proceed|resume|start|wait|fix|address|discuss|chat|revisit|keep going|dig|dive|draft|exit|go through|see|` +
		`(add|write) (\S+ ){0,3}tests?|update (the )?(readme|docs?)|implement (a|the) fix|write (\S+ ){0,3}(down|up|plan)|` +
		`(open|create|file|make|update|close) (\S+ ){0,3}(pr|pull request|issue|ticket|branch|commits?|plan))\b`)
	// moment finds what ties words to today's branch and paperwork, or to the order of today's work.
	moment = wording(`\b(this|new|current|separate) (branch|pr|commit)\b|\b(open|create|make) (a|the) (draft )?(pr|pull request)\b|\b(do|make) (\S+ )?commits\b|` +
		`\b(keep|leave|close|reopen|comment\w* on) (the )?(issue|ticket|pr)\b|\b(amend(ing)?|force-push|squash)\b|\bjust yet\b|\blet's (see|say)\b|\bfirst\W*$|\bwe (just )?(made|did)\W*$|\bat \d\d?:\d\d\b`)
	// session finds a question about the conversation or its paperwork.
	session = wording(`\b(prs?|pull request|(the|this|a|formal|implementation) plan|ready to|anything else|any other|proceed|next step|do you (have|believe|see)|had in mind|did (you|the|it)|(look|sound)s? (right|good))\b`)

	// pointer finds a word that stands for something said before.
	pointer = wording(`^(this|that|it|they|these|those|so|which (is|means)|both|but|and|or|also|then|same|otherwise)\b|` +
		`\b(do|add|apply|make|fix|use|leave|keep|move|put|try|implement|set|change|handle|remove|drop|like|want|with|to|for|that) (this|that|it|them|these|those)\b|` +
		`\b(this|that|the (first|second|other|same)) (approach|option|one|way|change|fix|idea|reason)\b|\boption \w\b|\b(above|below)\b`)
	wholeProject = wording(`\bthis (project|repo|repository|codebase|service|team|app)\b`)
	// questionStart finds where a sentence turns into a question.
	questionStart = wording(`(,| [—–-]| but| and| though| so) +((can|could|should|would|do|does|is|are|will)(n't|'t)? (we|you|i|it|that|this)|what|why|how|right\?)`)
	asksAtOnce    = wording(`^((but|and|so|also|ok|then),? )*((can|could|would|does|did|is|are|will|should)(n't|'t)? (we|you|i|it|that|this|these|those|there|the)|do(n't)? (we|you|i)|what|why|how|where|when|which|who)\b`)
)

// assents is true for a yes that adds no subject of its own, but for the day's work.
func assents(reply string) bool {
	words := withoutOpener(reply)
	first, _, _ := strings.Cut(words, ",")
	return assent().MatchString(reply) && !prose.CuesIn(reply).Has(prose.Asks|prose.Contrasts|prose.Negates) && len(prose.Subject(first)) <= 2 && !isChore(first)
}

func corrects(reply string) bool { return correction().MatchString(reply) }

// settles is true for words that decide or prescribe, whatever they answer.
func settles(words string) bool {
	main, why := prose.Reason(words)
	cues := prose.CuesIn(words)
	firm := ruling().MatchString(words) || warns().MatchString(words) || prose.CuesIn(main).Has(prose.Decides|prose.Settles)
	if cues.Has(prose.Hedges) || reports().MatchString(main) && !firm {
		return false
	}
	return firm || cues.Has(prose.Decides|prose.Amends) || discards().MatchString(words) ||
		why != "" && (cues.Has(prose.Rejects|prose.Prescribes) || prefers().MatchString(main))
}

// isChore is true for a one-off instruction. One that is given as a rule is none.
func isChore(words string) bool {
	words = strings.TrimLeft(words, "*` ")
	return waves().MatchString(words) || (chore().MatchString(words) || moment().MatchString(words)) && !standing().MatchString(words)
}

// isRequest is true for "can you ...", and for any other question that opens as one.
func isRequest(words string) bool { return asksAtOnce().MatchString(words) }

func aboutTheSession(question string) bool { return session().MatchString(question) }

func namesSubject(words string) bool {
	return len(prose.Subject(words)) >= 2 && !prose.SmallTalk(words)
}

// dangles looks at the main clause alone, since a reason may point back to that.
func dangles(words string) bool {
	main, _ := prose.Reason(wholeProject().ReplaceAllString(words, "the project"))
	at := pointer().FindStringIndex(main)
	// After a subject has been named, a pronoun is most likely for that.
	return at != nil && len(prose.Subject(main[:at[0]])) < 3
}

// standsAlone reports whether a reader who was not there can tell what some words are about.
func standsAlone(words string) bool {
	length := 0
	for _, s := range prose.Sentences(words) {
		length += s.Words
	}
	return len(prose.Subject(words)) >= 3 && length >= minWords && length <= maxWords && !dangles(words) && !apology().MatchString(words)
}

// proposed is what a question offers to do, as an order. Any other question is left as it is.
func proposed(question string) string {
	return strings.TrimRight(offering().ReplaceAllString(prose.Plain(question), ""), "?？")
}

// beforeQuestion is the part of a sentence that states, verbatim, or "".
func beforeQuestion(s prose.Sentence) string {
	if asksAtOnce().MatchString(withoutOpener(s.Text)) && !s.Cues.Has(prose.Prescribes) {
		return ""
	}
	if !s.Cues.Has(prose.Asks) {
		return s.Text
	}
	if at := questionStart().FindStringIndex(s.Text); at != nil {
		return s.Text[:at[0]]
	}
	return ""
}

// withoutOpener drops the courtesies in front of a statement.
func withoutOpener(s string) string {
	for opener().MatchString(s) {
		s = opener().ReplaceAllString(s, "")
	}
	return s
}

// joined is a claim made of a subject or a question, and its answer.
func joined(subject, answer string) string {
	subject = leadsOn().ReplaceAllString(strings.TrimRight(prose.Plain(subject), " .:?!。：？"), "")
	if subject == "" {
		return sentence(answer)
	}
	return sentence(subject + ": " + answer)
}

// sentence gives some words a capital and a full stop. A name in code keeps its case.
func sentence(words string) string {
	if words = strings.TrimRight(words, ":, "); words == "" {
		return ""
	}
	first, size := utf8.DecodeRuneInString(words)
	if word, _, _ := strings.Cut(words, " "); !prose.Names(word) {
		words = string(unicode.ToUpper(first)) + words[size:]
	}
	if last, _ := utf8.DecodeLastRuneInString(words); !strings.ContainsRune(".!?。！？…", last) {
		words += "."
	}
	return words
}

// looksLikeProse is false for code, logs and lists of names.
func looksLikeProse(s string) bool {
	letters, others, inCode := 0, 0, false
	for _, r := range s {
		switch {
		case r == '`':
			inCode = !inCode
		case inCode:
		case unicode.IsLetter(r) || r == ' ':
			letters++
		default:
			others++
		}
	}
	return !inCode && letters > 3*others && !text.HasAnyPrefix(s, "//", "#", "/", "(", "[")
}
