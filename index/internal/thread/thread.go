// Package thread cuts a quote out of a session: the exchange that a search matched, its answer,
// and what the person went on to say of the same matter.
package thread

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kedge/index/corpus"
	"kedge/index/internal/gate"
	"kedge/internal/failure"
	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/vault"
)

const (
	// A matter is settled within this many exchanges of being raised, or not at all.
	longest = 10
	// It has been left once this many in a row are about other things.
	strays = 3
	// A reply of up to this many bytes may mean nothing without what it answers.
	terse = 120
)

// Exchange is what a person said, and all that the agent said before the person spoke again.
type Exchange []*corpus.Passage

// Thread is the exchanges on one matter, in order.
type Thread struct {
	Exchanges []Exchange
	// Matched has the ids of the passages that the search found.
	Matched map[string]bool
}

func (e Exchange) words(role vault.Role) string {
	var words []string
	for _, p := range e {
		for _, part := range p.Parts {
			if part.Role == role {
				words = append(words, part.Text)
			}
		}
	}
	return strings.Join(words, "\n")
}

// answer is the record of the agent's last message, and its text.
func (e Exchange) answer() (record, words string) {
	for _, p := range e {
		for _, part := range p.Parts {
			if part.Role != vault.RoleAssistant {
				continue
			}
			if part.Record != record {
				words = ""
			}
			record = part.Record
			words += part.Text + "\n"
		}
	}
	return record, words
}

// Follow starts at the first passage of a session for which starts is true. It is nil if there is none.
func Follow(passages []*corpus.Passage, starts func(*corpus.Passage) bool) *Thread {
	all := exchangesOf(passages)
	at := slices.IndexFunc(all, func(e Exchange) bool { return slices.ContainsFunc(e, starts) })
	if at < 0 {
		return nil
	}
	all = all[at:min(len(all), at+longest)]
	first := all[0][slices.IndexFunc(all[0], starts)]
	t := &Thread{Exchanges: all[:1:1], Matched: map[string]bool{first.ID: true}}
	subject := gate.Telling(first.Text())
	strayed := 0
	// What a bare revision changes is the last thing that the person gave a value for.
	hasLatestValue := true
	for i, e := range all[1:] {
		said := e.words(vault.RoleUser)
		cues, _ := prose.Weigh(said)
		_, reply := e.answer()
		own := gate.Telling(said)
		switch {
		case len(failure.Errors(said)) > 0:
			// A pasted error is a new matter, however it came of the old.
			strayed++
		case own.Shared(subject) >= min(2, max(1, len(own)/3)),
			strayed == 0 && answers(said, all[i]),
			strayed == 0 && len(reply) <= 4*terse && gate.Telling(reply).Shared(subject) >= 2,
			cues.Has(prose.Revises) && hasLatestValue:
			t.Exchanges = append(t.Exchanges, e)
			maps.Copy(subject, own)
			strayed = 0
			hasLatestValue = true
		default:
			strayed++
			hasLatestValue = hasLatestValue && prose.Values(said) == nil
		}
		if strayed == strays {
			break
		}
	}
	return t
}

// answers reports whether a person's words are a reply to the exchange before them, whatever their subject.
func answers(said string, before Exchange) bool {
	cues, _ := prose.Weigh(said)
	return cues.Has(prose.Assents) || objects(said) || before.endsInQuestion() && !prose.SmallTalk(said)
}

func (e Exchange) endsInQuestion() bool {
	_, answer := e.answer()
	return strings.HasSuffix(strings.TrimSpace(answer), "?")
}

var objection = lazy.Regexp(`(?i)^\W*(?:no|nope|not quite|almost|careful|wait|actually|wrong|that's (?:wrong|not))\b`)

func objects(said string) bool { return objection().MatchString(said) }

func exchangesOf(passages []*corpus.Passage) (all []Exchange) {
	passages = slices.SortedFunc(slices.Values(passages), func(a, b *corpus.Passage) int {
		return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.Anchor, b.Anchor), len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID))
	})
	for i, p := range passages {
		opens := p.Parts[0].Role == vault.RoleUser && (i == 0 || passages[i-1].Anchor != p.Anchor)
		if i == 0 || opens {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], p)
	}
	return all
}

// Revises reports whether the person says in a thread that something is to be other than it was.
func (t *Thread) Revises() bool {
	return slices.ContainsFunc(t.Exchanges, func(e Exchange) bool {
		said := e.words(vault.RoleUser)
		cues, _ := prose.Weigh(said)
		const changes = prose.Amends | prose.Revises | prose.Rejects | prose.Prescribes | prose.Decides | prose.Explains
		return cues.Has(changes) && len(failure.Errors(said)) == 0
	})
}

// Passages returns them all, in order.
func (t *Thread) Passages() []*corpus.Passage { return slices.Concat(t.Exchanges...) }

// Has reports whether a passage is part of the thread.
func (t *Thread) Has(is func(*corpus.Passage) bool) bool {
	return slices.ContainsFunc(t.Passages(), is)
}
