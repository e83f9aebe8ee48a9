package prose

import (
	"maps"
	"slices"
	"unicode/utf8"

	"kedge/internal/terms"
)

// Certainty is how clearly one stance overturns another.
type Certainty int

// The certainties, in rising order.
const (
	// Unrelated also covers stances that agree.
	Unrelated Certainty = iota
	// Possible means that what is given up appears in the old claim, perhaps not as its choice.
	Possible
	// Likely leaves room for both to stand, as a rule and its exception do.
	Likely
	Certain
)

// sharedPurpose is how much of the shorter of two free sentences must be in the
// other, in letters, for them to be about one thing.
const sharedPurpose = 0.6

// Overturns says how clearly s, the later stance, goes back on old.
func (s Stance) Overturns(old Stance) Certainty {
	purpose, stated := s.samePurpose(old)
	if len(s.chosen) > 0 && maps.Equal(s.chosen, old.chosen) {
		// Options of one name may differ in the rest: "Yes, once" and "Yes, always".
		if !maps.Equal(s.picked, old.picked) && (among(s.offered, old.picked) || among(old.offered, s.picked)) {
			return purpose
		}
		return Unrelated
	}
	best := Unrelated
	for _, option := range s.abandoned {
		match := old.holds(option)
		switch {
		case len(s.purpose) == 0:
			// What is given up with no purpose named is given up for all.
			best = max(best, match)
		case !stated:
			best = max(best, min(match, Likely))
		default:
			best = max(best, combine(match, purpose))
		}
	}
	for _, option := range s.rejected {
		match := old.holds(option)
		switch {
		case match == Possible && contains(old.asserted, s.chosen):
			// The old claim names the new choice too, so it may well agree.
		case stated:
			best = max(best, combine(match, purpose))
		case match == Certain && (s.turns || s.removes || old.refuses(s.chosen)):
			best = max(best, Likely)
		}
	}
	if old.refuses(s.chosen) && !s.choosesWithin(old) {
		if stated {
			best = max(best, purpose)
		} else if s.turns {
			best = max(best, Likely)
		}
	}
	if purpose == Certain && s.answersAnew(old) {
		best = max(best, Likely)
	}
	return best
}

// Differs reports whether two picks have another subject or another option,
// however many words they share.
func (s Stance) Differs(other Stance) bool {
	if !s.pick || !other.pick {
		return false
	}
	sameSubject := contains(s.purpose, other.purpose) || contains(other.purpose, s.purpose)
	return !sameSubject || !maps.Equal(s.chosen, other.chosen) || !maps.Equal(s.picked, other.picked)
}

// Apart reports whether two stances each name a purpose, and not the same one.
func (s Stance) Apart(other Stance) bool {
	same, stated := s.samePurpose(other)
	chooses := func(s Stance) bool { return len(s.purpose) > 0 && len(s.chosen)+len(s.abandoned) > 0 }
	return chooses(s) && chooses(other) && stated && same == Unrelated
}

// IsPick reports whether the claim has the form "subject: option".
func (s Stance) IsPick() bool { return s.pick }

// TakesSides reports whether a claim chooses something, turns something down, or announces a change.
func (s Stance) TakesSides() bool { return len(s.chosen) > 0 || len(s.turnedDown()) > 0 || s.turns }

// combine is the certainty that follows from a match of options and one of purposes.
func combine(option, purpose Certainty) Certainty {
	if option == Possible && purpose != Unrelated {
		return Likely
	}
	return min(option, purpose)
}

// holds says how clearly an option is what the stance chose.
func (s Stance) holds(option terms.Set) Certainty {
	switch {
	case len(option) == 0 || s.refuses(option):
		return Unrelated
	case len(s.chosen) == 0:
		if contains(s.asserted, option) {
			return Possible
		}
		return Unrelated
	case option[denial] != s.chosen[denial]:
		return Unrelated
	case maps.Equal(option, s.chosen):
		return Certain
	case contains(option, s.chosen) && contains(s.asserted, option):
		// "The Redis cache" names the choice of "Redis for the cache".
		return Certain
	case contains(s.chosen, option):
		return Likely
	}
	return Unrelated
}

func (s Stance) refuses(option terms.Set) bool { return among(s.turnedDown(), option) }

func among(options []terms.Set, option terms.Set) bool {
	same := func(other terms.Set) bool { return maps.Equal(option, other) }
	return len(option) > 0 && slices.ContainsFunc(options, same)
}

// choosesWithin reports whether s is a sentence whose choice is part of what old chose.
func (s Stance) choosesWithin(old Stance) bool { return !s.pick && contains(old.chosen, s.chosen) }

// answersAnew reports whether s makes another choice than old, in a way that
// leaves no room for both: as a pick, or with words that announce a change.
func (s Stance) answersAnew(old Stance) bool {
	if len(s.chosen) == 0 || len(old.chosen) == 0 || contains(s.chosen, old.chosen) || contains(old.chosen, s.chosen) {
		return false
	}
	// A subject of one word, such as "Name", heads many questions.
	return s.turns || s.pick && len(s.purpose) >= 2
}

// samePurpose says how clearly two stances are about one thing. stated is false
// if either does not say what it is about.
func (s Stance) samePurpose(other Stance) (same Certainty, stated bool) {
	options := slices.Concat(s.turnedDown(), other.turnedDown(), []terms.Set{s.chosen, other.chosen})
	a := s.topic(options)
	b := other.topic(options)
	free := len(s.purpose) == 0 || len(other.purpose) == 0
	switch {
	case len(a) == 0 || len(b) == 0:
		return Unrelated, false
	case maps.Equal(a, b):
		return Certain, true
	case contains(a, b) || contains(b, a):
		return Likely, true
	case free && max(lettersWithin(a, b), lettersWithin(b, a)) > sharedPurpose:
		return Likely, true
	}
	return Unrelated, true
}

// topic is the purpose, or failing that all that a free sentence says, without
// the names of the options.
func (s Stance) topic(options []terms.Set) terms.Set {
	topic := maps.Clone(s.purpose)
	// The words around a removal are mostly its reason, and no purpose.
	if len(topic) == 0 && len(s.chosen) == 0 && !s.removes {
		topic = maps.Clone(s.asserted)
	}
	whole := maps.Clone(topic)
	for _, option := range options {
		// A word that an option only shares with the subject still tells subjects apart.
		if contains(whole, option) {
			maps.DeleteFunc(topic, func(term string, _ bool) bool { return option[term] })
		}
	}
	return topic
}

// contains reports whether part has terms, and all of them are in whole.
func contains(whole, part terms.Set) bool { return len(part) > 0 && part.Shared(whole) == len(part) }

// lettersWithin is the share of a that b has too. It counts letters, because the
// stop words of other languages are not known and are mostly short.
func lettersWithin(a, b terms.Set) float64 {
	shared := 0
	total := 0
	for term := range a {
		total += utf8.RuneCountInString(term)
		if b[term] {
			shared += utf8.RuneCountInString(term)
		}
	}
	return float64(shared) / float64(max(1, total))
}
