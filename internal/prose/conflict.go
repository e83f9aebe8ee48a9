package prose

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"kedge/internal/terms"
)

var numberWords = map[string]string{
	"one": "1", "single": "1", "two": "2", "second": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7",
	"eight": "8", "nine": "9", "ten": "10", "twelve": "12", "several": "many", "multiple": "many",
}

// filler is words that say little about what a statement is about.
var filler = terms.SetOf(`only ever still currently exactly run runs running use used using keep make need get go going decided decide
	decision settled agreed chose rule policy instead rather longer always never without stop drop per time right today anymore new old`)

// Subject is the terms that say what a statement is about.
func Subject(texts ...string) terms.Set {
	set := terms.SetOf(texts...)
	maps.DeleteFunc(set, func(term string, _ bool) bool {
		return filler[term] || numberWords[term] != "" || term == "singl" || unicode.IsDigit(rune(term[0]))
	})
	return set
}

// Values lists the numbers in a statement, in order.
func Values(s string) (values []string) {
	for _, word := range words(strings.ReplaceAll(s, "`", " ")) {
		if number := numberOf(word); number != "" {
			values = append(values, number)
		}
	}
	return values
}

func numberOf(word string) string {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return word
	}
	return numberWords[word]
}

// counts maps each thing that a statement counts to its number: "three
// workers" and "workers to 3" both give worker: 3.
func counts(s string) map[string]string {
	found, all := map[string]string{}, words(strings.ReplaceAll(s, "`", " "))
	for i, word := range all {
		number := numberOf(word)
		if number == "" || number != "many" && strings.Trim(number, "0123456789") != "" || i > 0 && all[i-1] == "from" || word == "second" && (i == 0 || all[i-1] != "a") {
			continue
		}
		near := all[i+1 : min(len(all), i+3)]
		if i > 0 && slices.Contains([]string{"to", "is", "at"}, all[i-1]) {
			near = all[max(0, i-6):min(len(all), i+3)]
		}
		for thing := range Subject(strings.Join(near, " ")) {
			found[thing] = number
		}
	}
	return found
}

// Denies reports whether a statement clearly goes against a short premise: it
// counts the same thing differently, or says the same with a "not".
func Denies(statement, premise string) bool {
	subject := Subject(premise)
	for _, clause := range strings.FieldsFunc(statement, func(r rune) bool { return r == ';' || r == '—' || r == '\n' }) {
		// What a statement turns down is not what it asserts.
		clause, _, _ = cutAny(clause, " instead of ", " rather than ")
		cues, within := CuesIn(clause), subject.Within(Subject(clause))
		if cues.Has(Asks|Hedges) || strings.Contains(" "+strings.ToLower(clause), " if ") {
			continue
		}
		sameSign := cues.Has(Negates) == CuesIn(premise).Has(Negates)
		if len(subject) >= 2 && within >= 0.8 && !sameSign && negated(clause, subject) != negated(premise, subject) {
			return true
		}
		counted := counts(clause)
		for thing, number := range counts(premise) {
			other := counted[thing]
			differs := other != "" && other != number && (other != "many" && number != "many" || other == "1" || number == "1")
			if differs && within >= 0.5 && !negated(clause, terms.Set{thing: true}) {
				return true
			}
		}
	}
	return false
}

// negated reports whether a "not" stands just before a word of the subject.
func negated(s string, subject terms.Set) bool {
	all := words(s)
	for i, word := range all {
		if CuesIn(word).Has(Negates) && Subject(strings.Join(all[i+1:min(len(all), i+5)], " ")).Shared(subject) > 0 {
			return true
		}
	}
	return false
}

// Agree reports whether two statements have the same numbers, the same sign,
// and no different losers.
func Agree(a, b string) bool {
	if lostA, lostB := Loser(a), Loser(b); lostA != "" && lostB != "" && Subject(lostA).Likeness(Subject(lostB)) < 0.5 {
		return false
	}
	return slices.Equal(Values(a), Values(b)) && CuesIn(a).Has(Negates) == CuesIn(b).Has(Negates)
}

// Reverses reports whether two decisions, in either order, answer one question
// differently: with another choice for the same purpose, or another number.
func Reverses(one, other string) bool {
	if !CuesIn(one).Has(Decides|Settles) || !CuesIn(other).Has(Decides|Settles) {
		return false
	}
	one, _ = Reason(one)
	other, _ = Reason(other)
	if Subject(one).Likeness(Subject(other)) >= 0.8 {
		return len(Values(one)) > 0 && len(Values(other)) > 0 && !slices.Equal(Values(one), Values(other))
	}
	a, purposeA := choice(one)
	b, purposeB := choice(other)
	return len(a) > 0 && len(b) > 0 && a.Shared(b) == 0 && len(purposeA) > 0 && purposeA.Likeness(purposeB) >= 0.8
}

// choice splits "use A for B" into the terms of A and of B.
func choice(sentence string) (chosen, purpose terms.Set) {
	_, rest, _ := cutAny(sentence, " use ", " go with ", " going with ", " chose ", " picked ", " switch to ", " stick with ")
	what, why, _ := cutAny(rest, " for ", " to ", " as ")
	why, _, _ = cutAny(firstClause(why), " instead", " rather than ")
	what, _, _ = cutAny(what, " instead", " rather than ", " over ")
	return Subject(what), Subject(why)
}

var pleasantries = terms.SetOf(`yes yeah yep ok okay sure thanks thank great good nice perfect cool fine right lgtm looks sounds continue
	proceed go ahead carry try retry commit push done hello hi hey morning next stop wait undo works worked awesome`)

// SmallTalk is true for words that name no subject.
func SmallTalk(s string) bool {
	subject := Subject(s)
	return subject.Shared(pleasantries) == len(subject)
}
