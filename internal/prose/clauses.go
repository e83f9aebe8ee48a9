package prose

import (
	"strings"

	"kedge/internal/text"
)

// cutAny cuts s around the first of the markers, in any letter case.
func cutAny(s string, markers ...string) (before, after string, found bool) {
	lower, at, size := strings.ToLower(s), len(s), 0
	if len(lower) != len(s) {
		lower = s
	}
	for _, marker := range markers {
		if i := strings.Index(" "+lower, marker); i >= 0 && i < at {
			at, size = i, len(marker)
		}
	}
	if size == 0 {
		return s, "", false
	}
	return s[:max(0, at-1)], s[at+size-1:], true
}

var reasonMarkers = []string{" because ", " since ", " given that "}

// firstClause is s up to where its first thought ends.
func firstClause(s string) string {
	s, _, _ = cutAny(s, append([]string{", ", "; ", ": ", " — ", " - ", ". ", " (", " so ", " and it ", " as long as ", " but ", " which ", " wherever ", " whenever "}, reasonMarkers...)...)
	return trim(s)
}

func trim(s string) string {
	s = strings.Trim(s, " ,;:.!—-")
	if strings.Count(s, ")") > strings.Count(s, "(") {
		s = s[:strings.LastIndexByte(s, ')')]
	}
	return s
}

// Reason splits "X because Y". Without a reason, why is empty.
func Reason(sentence string) (claim, why string) {
	claim, why, _ = cutAny(sentence, reasonMarkers...)
	if trim(claim) == "" {
		why, claim, _ = strings.Cut(why, ", ")
	}
	if trim(claim) == "" || trim(why) == "" {
		return sentence, ""
	}
	return trim(claim), trim(why)
}

// Condition returns the condition that a sentence puts on itself, or "".
func Condition(sentence string) string {
	if _, after, found := cutAny(sentence, " as long as ", " so long as ", " assuming that ", " assuming ", " this assumes ", " provided that ", " given that "); found {
		return firstClause(after)
	}
	for _, subject := range []string{"we ", "there "} {
		if _, after, found := cutAny(sentence, " while "+subject); found {
			return firstClause(subject + after)
		}
	}
	// A reason that gives a passing state of affairs is a condition too.
	_, why := Reason(sentence)
	if why = firstClause(why); text.ContainsAny(" "+strings.ToLower(why)+" ", " only ", " single ", " still ", " currently ", " for now ", " yet ", " right now ", " we're on ", " we are on ") {
		return why
	}
	return ""
}

// Loser returns the option that a sentence turns down, or "".
func Loser(sentence string) string {
	markers := []string{" instead of ", " rather than ", " ruled out ", " decided against ", " we rejected ", " i rejected ", " rejected: ", " won't use ", " don't use ", " do not use ", " can't use "}
	if text.ContainsAny(strings.ToLower(sentence), "chose ", "picked ", "prefer ", "go with ", "going with ", "went with ") {
		markers = append(markers, " over ")
	}
	before, after, found := cutAny(sentence, markers...)
	option := firstClause(after)
	if passive, _, isPassive := cutAny(sentence+" ", " is ruled out", " was ruled out", " was rejected", " is rejected", " won't work", " is not an option"); isPassive && len(passive) <= len(before) {
		option, found = firstClause(passive), true
	}
	if words := countWords(option); !found || words == 0 || words > 10 || words == 1 && len(option) <= 4 && option == strings.ToLower(option) {
		return ""
	}
	return option
}

// RulesOut reports whether a sentence does nothing but turn something down. One
// that also says what won would be misread under such a label.
func RulesOut(sentence string) bool {
	lower := strings.ToLower(sentence)
	return !CuesIn(sentence).Has(Decides|Settles|Hedges|Asks) && !text.ContainsAny(lower, " instead", " rather than ", " if ", "haven't ruled", "not ruled", "can't rule") &&
		text.ContainsAny(lower, "ruled out", "rules out", "won't work", "wouldn't work", "didn't work", "did not work", "won't help", "wouldn't help",
			"didn't help", "did not help", "dead end", "red herring", "not an option", "not the cause", "isn't the cause", "not worth", "decided against")
}
