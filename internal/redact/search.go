package redact

import (
	"slices"
	"strings"
	"sync"
)

const (
	// No secret is longer than maxMatch.
	maxMatch = 16 << 10
	// No name and operator, with the space around them, are longer than maxLead.
	maxLead = 256
	// A secret starts at most this far before its keyword.
	maxBefore = 200
	// Once a rule has read this much of a text in vain, it no longer reads a stretch again in full.
	// It judges a keyword there by the next shortMatch bytes, which keeps dense text linear.
	maxWasted  = 32 << 10
	shortMatch = 128
)

// trigger is a keyword and the position of its rule.
type trigger struct {
	keyword string
	rule    int
}

const triggerSlots = 2048

func slotOf(s string) int { return (int(s[0])*961 + int(s[1])*31 + int(s[2])) % triggerSlots }

// triggers files the keywords by their first three bytes.
var triggers = sync.OnceValue(func() (table *[triggerSlots][]trigger) {
	table = new([triggerSlots][]trigger)
	for i, rule := range rules() {
		for _, keyword := range rule.keywords {
			table[slotOf(keyword)] = append(table[slotOf(keyword)], trigger{keyword, i})
		}
	}
	return table
})

// search is one rule's way through one text.
type search struct {
	// done is the end of the last secret.
	done int
	// wasted counts the bytes of the long attempts that found nothing, and reach is where the furthest ended.
	wasted int
	reach  int
}

// ruleSpans finds the secrets whose keywords start before end.
func ruleSpans(s, lower string, end int) (spans []span) {
	table := triggers()
	searches := map[int]*search{}
	for at := 0; at < end && at+3 <= len(lower); at++ {
		for _, t := range table[slotOf(lower[at:])] {
			if !strings.HasPrefix(lower[at:], t.keyword) {
				continue
			}
			if searches[t.rule] == nil {
				searches[t.rule] = &search{}
			}
			progress := searches[t.rule]
			if at < progress.done {
				continue
			}
			if secret, found := rules()[t.rule].match(s, at, progress); found {
				spans = append(spans, secret)
				progress.done = secret.end
			}
		}
	}
	return spans
}

// match tries the rule where one of its keywords starts.
func (r rule) match(s string, start int, progress *search) (secret span, found bool) {
	if r.find != nil {
		return r.find(s, start)
	}
	if r.wordStart && !startsWord(s, start) {
		return secret, false
	}
	if r.lead != nil && !r.lead().MatchString(window(s, start, maxLead)) {
		return secret, false
	}
	if start < progress.reach && progress.wasted > maxWasted {
		return r.matchShort(s, start)
	}
	// A reader shows how far the pattern got.
	reader := strings.NewReader(window(s, start, maxMatch))
	places := r.pattern().FindReaderSubmatchIndex(reader)
	secret, found = r.judge(s, start, places)
	read := int(reader.Size()) - reader.Len()
	if !found && read > shortMatch {
		progress.wasted += read
		progress.reach = max(progress.reach, start+read)
	}
	return secret, found
}

// matchShort judges a value by its start, and takes the whole of one that is a secret.
func (r rule) matchShort(s string, start int) (secret span, found bool) {
	places := r.pattern().FindStringSubmatchIndex(window(s, start, shortMatch))
	secret, found = r.judge(s, start, places)
	// A pattern may give a few bytes back, so a value that goes on need not end right at the window's edge.
	if found && places[1] > shortMatch/2 {
		if whole := r.pattern().FindStringSubmatchIndex(window(s, start, maxMatch)); whole != nil {
			secret.end = max(secret.end, start+whole[len(whole)-1])
		}
	}
	return secret, found
}

func window(s string, start, size int) string { return s[start:min(len(s), start+size)] }

// judge takes the places of a match's groups, from start on, and returns the last if it is a secret.
func (r rule) judge(s string, start int, places []int) (secret span, found bool) {
	var groups []string
	for place := range slices.Chunk(places, 2) {
		secret = span{start + max(0, place[0]), start + max(0, place[1])}
		groups = append(groups, s[secret.start:secret.end])
	}
	return secret, groups != nil && (r.secret == nil || r.secret(s[:start], groups))
}
