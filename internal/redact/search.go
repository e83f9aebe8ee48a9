package redact

import (
	"strings"
	"sync"
)

const (
	// No secret is longer than maxMatch.
	maxMatch = 16 << 10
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
	for i, rule := range rules {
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
			if secret, found := rules[t.rule].match(s, at, progress); found {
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
	if r.wordStart && start > 0 && alphanumeric(s[start-1]) && (start < 2 || s[start-2] != '\\') {
		return secret, false
	}
	if start < progress.reach && progress.wasted > maxWasted {
		return r.matchShort(s, start)
	}
	groups, secret, read := r.attempt(s, start, maxMatch)
	found = r.accepts(s[:start], groups)
	if !found && read > shortMatch {
		progress.wasted += read
		progress.reach = max(progress.reach, start+read)
	}
	return secret, found
}

// matchShort judges a value by its start, and takes the whole of one that is a secret.
func (r rule) matchShort(s string, start int) (secret span, found bool) {
	groups, secret, read := r.attempt(s, start, shortMatch)
	if !r.accepts(s[:start], groups) {
		return secret, false
	}
	if read == shortMatch {
		_, whole, _ := r.attempt(s, start, maxMatch)
		secret.end = max(secret.end, whole.end)
	}
	return secret, true
}

func (r rule) accepts(before string, groups []string) bool {
	return groups != nil && (r.secret == nil || r.secret(before, groups))
}

// attempt runs the pattern on at most limit bytes. It returns the groups, if it
// matches, the place of the last of them, and the number of bytes that it read.
func (r rule) attempt(s string, start, limit int) (groups []string, last span, read int) {
	window := s[start:min(len(s), start+limit)]
	reader := strings.NewReader(window)
	places := r.pattern().FindReaderSubmatchIndex(reader)
	for i := 0; i < len(places); i += 2 {
		last = span{start + max(0, places[i]), start + max(0, places[i+1])}
		groups = append(groups, s[last.start:last.end])
	}
	return groups, last, len(window) - reader.Len()
}
