package offline

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/offer"
	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

var letter = lazy.Regexp(`\b[A-H]\b`)

// picked resolves a reply against the options that it answers.
func (x *exchange) picked() []vault.Proposal {
	pick, found := x.pick()
	if !found {
		return x.pickedEarlier()
	}
	if len(pick.Chosen) == 0 || pick.Style == offer.Numbers && agenda().MatchString(pick.Lead) {
		return nil
	}
	var titles []string
	for _, i := range pick.Chosen {
		titles = append(titles, titleOf(pick.Options[i]))
	}
	chosen := strings.Join(titles, "; ")
	// An item that asks is answered, not picked.
	first := pick.Options[pick.Chosen[0]]
	if isChore(chosen) || isRequest(first.Title) || isRequest(first.Detail) {
		return nil
	}
	subject := x.subjectOf(pick.List)
	if whole := standsAlone(chosen) && prose.Names(chosen); subject == "" && !whole {
		subject = x.topic()
	}
	if subject == "" && !namesSubject(chosen) {
		subject = x.introTo(pick.List)
	}
	if subject == "" && !namesSubject(chosen) || isChore(subject) || x.onlyRan(chosen) {
		return nil
	}
	p := x.note(joined(subject, chosen), x.reply.Text)
	p.Evidence = append(p.Evidence, x.offer.quote(first.Line))
	addOptions(&p, pick.List, pick.Chosen)
	// The person's own reason outranks the one that came with the option.
	if own := statedPart(x.reply.Text); len(prose.Subject(own)) >= 4 && !isChore(withoutOpener(own)) && !strings.Contains(strings.ToLower(own), strings.ToLower(chosen)) {
		p.Why = text.Line(sentence(spelledOut(withoutOpener(own), pick)) + " " + p.Why)
	}
	addPremise(&p, p.Why)
	return []vault.Proposal{p}
}

// spelledOut puts titles in the place of letters, where a reply gives each of several options its own use.
func spelledOut(reply string, pick offer.Pick) string {
	if pick.Style != offer.Letters || len(pick.Chosen) < 2 {
		return reply
	}
	return letter().ReplaceAllStringFunc(reply, func(label string) string {
		if at := int(label[0] - 'A'); slices.Contains(pick.Chosen, at) {
			return titleOf(pick.Options[at])
		}
		return label
	})
}

// pickedEarlier resolves a bare label against an earlier message, since the agent may
// have said more, or begun on another option, after it gave them.
func (x *exchange) pickedEarlier() []vault.Proposal {
	if !offer.IsLabel(x.reply.Text) {
		return nil
	}
	for n, e := 0, x.earlier; n < nearby && e != nil; n, e = n+1, e.earlier {
		then := *x
		then.offer = e.offer
		then.earlier = e.earlier
		if _, found := then.pick(); found {
			return then.picked()
		}
	}
	return nil
}

// onlyRan is true for an option that is a command, which the agent then ran and changed no file.
func (x *exchange) onlyRan(option string) bool {
	return len(x.edited()) == 0 && slices.ContainsFunc(x.work, func(a act) bool {
		return a.is(vault.ToolShell) && slices.ContainsFunc(codeSpan().FindAllString(option, -1), func(span string) bool {
			command := strings.Trim(span, "`")
			return strings.Contains(command, " ") && strings.Contains(a.Text, command)
		})
	})
}

// pick finds the choice that a reply makes: by label, by name, or by a yes to the agent's advice.
func (x *exchange) pick() (offer.Pick, bool) {
	lists := offer.Lists(x.offer.Text)
	reply := beforeAsking(x.reply.Text)
	if pick, found := offer.ByLabel(lists, reply); found {
		// In any language, a bare label after a question is a choice.
		return pick, x.areAlternatives(pick.List) || pick.Bare && x.question() != ""
	}
	for _, l := range slices.Backward(lists) {
		if l.Style == offer.Bullets || !x.areAlternatives(l) {
			continue
		}
		// A remark in brackets does not make a short reply a statement of its own.
		named, _, _ := strings.Cut(reply, " (")
		if pick := l.ByName(named); len(pick.Chosen) == 1 && len(prose.Subject(named)) <= 4 {
			return pick, true
		}
		if assents(x.reply.Text) {
			return x.advised(l)
		}
	}
	return offer.Pick{}, false
}

// beforeAsking is a reply up to the clause in which it first asks something.
func beforeAsking(reply string) string {
	end := strings.IndexAny(reply, "?？")
	if end < 0 {
		return reply
	}
	if isRequest(reply) {
		return ""
	}
	return reply[:max(0, strings.LastIndexAny(reply[:end], ",.;\n，。"))]
}

// areAlternatives tells a choice of ways from a list of steps or findings.
func (x *exchange) areAlternatives(l *offer.List) bool {
	around := strings.ToLower(l.Word + " " + l.Lead + " " + l.Heading + " " + x.question())
	return l.Style == offer.Letters || choiceWords().MatchString(around) || prose.CuesIn(l.Lead).Has(prose.Asks)
}

// advised is the one option that the agent spoke for after its list.
func (x *exchange) advised(l *offer.List) (offer.Pick, bool) {
	for i, option := range l.Options {
		if adviceMark().MatchString(option.Line) {
			return offer.Pick{List: l, Chosen: []int{i}}, true
		}
	}
	_, after, _ := strings.Cut(x.offer.Text, l.Options[len(l.Options)-1].Line)
	for _, s := range prose.Sentences(after) {
		words := prose.Plain(s.Text)
		if !adviceWords().MatchString(words) {
			continue
		}
		pick, found := offer.ByLabel([]*offer.List{l}, words)
		if !found {
			pick = l.ByName(words)
		}
		if len(pick.Chosen) == 1 {
			return pick, true
		}
	}
	return offer.Pick{}, false
}

// subjectOf says what a list of options is for, or is "".
func (x *exchange) subjectOf(l *offer.List) string {
	lead := prose.Sentences(l.Lead)
	var candidates []string
	if len(lead) > 0 {
		candidates = append(candidates, lead[len(lead)-1].Text)
	}
	for _, words := range append(candidates, l.Heading) {
		if rest := choiceWords().ReplaceAllString(strings.ToLower(words), ""); namesSubject(rest) && !dangles(words) && !prose.CuesIn(words).Has(prose.Narrates) && len(words) < claimLength/2 {
			return counting().ReplaceAllString(prose.Plain(words), "")
		}
	}
	return ""
}

// introTo is the last sentence before a list that can be read alone, or "".
func (x *exchange) introTo(l *offer.List) string {
	before, _, _ := strings.Cut(x.offer.Text, l.Options[0].Line)
	for _, s := range slices.Backward(prose.Sentences(before)) {
		if words := withoutOpener(prose.Plain(s.Text)); standsAlone(words) && !s.Cues.Has(prose.Narrates) && len(words) < claimLength/2 {
			return words
		}
	}
	return ""
}

// titleOf adds an option's detail where its title alone says too little.
func titleOf(option offer.Option) string {
	title := strings.TrimRight(bareOption(option.Title), "?")
	if len(prose.Subject(title)) < 2 && option.Detail != "" && !prose.Names(" a "+title) {
		return title + " (" + text.Clip(option.Detail, claimLength/3) + ")"
	}
	return title
}

// addOptions gives a note the reason that came with its option, and the others as rejected.
func addOptions(p *vault.Proposal, l *offer.List, chosen []int) {
	if len(chosen) == 0 {
		// An answer in the person's own words may well agree with one of them.
		return
	}
	for i, option := range l.Options {
		detail := text.Clip(option.Detail, claimLength)
		switch {
		case option.Title == "" || allOfThem().MatchString(option.Title) || isChore(option.Title):
		case !slices.Contains(chosen, i):
			p.Rejected = append(p.Rejected, vault.Rejected{Option: bareOption(option.Title), Because: detail})
		case !strings.Contains(p.Claim, detail):
			p.Why = cmp.Or(p.Why, sentence(detail))
		}
	}
}
