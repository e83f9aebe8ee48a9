package prose

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kedge/internal/terms"
	"kedge/internal/text"
)

// Stance is what a claim chooses, what it turns down, and for which purpose.
type Stance struct {
	// pick is true for the form "subject: option".
	pick bool
	// chosen and purpose are empty if the wording does not set them apart.
	chosen, purpose terms.Set
	// asserted is the words of the claim that are not turned down.
	asserted terms.Set
	// rejected lost to the choice; abandoned was in use and is given up.
	rejected, abandoned []terms.Set
	// picked and offered are a pick's option and its rivals in full, with their descriptions.
	picked  terms.Set
	offered []terms.Set
	// turns is true if the wording announces a change.
	turns bool
	// removes is true if it gives something up in words that may be meant narrowly.
	removes bool
}

// denial stands for "no" or "not" among the terms of an option, which would
// otherwise be the same as its opposite.
const denial = "¬"

// stancePatterns match lower-case text.
type stancePatterns struct {
	pick, label, clauseEnd, opening, turn, adds *regexp.Regexp
	abandons, abandonedLast, limited, described *regexp.Regexp
	removes, refuses, chooses, keeps            *regexp.Regexp
	replacement, loser, purpose, notPurpose     *regexp.Regexp
}

var stanceWording = sync.OnceValue(func() stancePatterns {
	return stancePatterns{
		pick:      regexp.MustCompile(`^(.+?[?？])[:：]\s*(.+)$|^(.+?)(?:: |：)(.+)$`),
		label:     regexp.MustCompile(`^(actually|update|ok|okay|yes|no|also|reminder|fyi|todo)$`),
		clauseEnd: regexp.MustCompile(`[,;:.!](\s+|$)|\s[-–—]+\s|—|\s(and|but|so|then)\s`),
		opening: regexp.MustCompile(`^((actually|ok|okay|yes|yeah|and|but|so|then|now|please|just|also|always|let's|lets|let us|` +
			`we|we're|we'll|we've|i|i'm|i'd|i've|are|will|have|should|want to|need to|going to|decided to|time to|from now on)\s+)+`),
		turn: regexp.MustCompile(`\b(actually|instead|after all|back to|switch(ed|ing)?|changed (my|our) mind|change of plan|` +
			`on second thoughts?|scratch that)\b`),
		abandons: regexp.MustCompile(`^(?:scrap(?:ped|ping)?|(?:ditch|abandon)(?:ed|ing)?|scratch|forget(?: about)?|never mind|` +
			`changed (?:my|our) minds? (?:about|on)|` +
			`no more|done with|(?:get|getting|got) rid of|(?:give|giving|gave) up(?: on)?|(?:stop(?:ped)?|quit) using|` +
			`no longer (?:use|using|want)|(?:mov(?:e|ed|ing)|migrat(?:e|ed|ing)|switch(?:ed|ing)?) (?:off(?: of)?|away from|from)) (.+)$` +
			`|^(?:don't|do not|not|won't) (?:use|using|want) (.+) any ?more$`),
		adds:          regexp.MustCompile(`\b(also|as well)\b`),
		limited:       regexp.MustCompile(`\b(for now|for the moment|here|there)\b`),
		described:     regexp.MustCompile(`^(.+?) (?:is|isn't|are|was|keeps|has) `),
		keeps:         regexp.MustCompile(`^(?:keep|(?:stick|stay) with) (.+)$`),
		abandonedLast: regexp.MustCompile(`^(.+) (?:is out|was a mistake|was the wrong call|has to go)$`),
		removes:       regexp.MustCompile(`^(?:drop(?:ped|ping)?|remov(?:e|ed|ing)|replac(?:e|ed|ing)|swap(?:ped|ping)?(?: out)?|rip out) (.+)$`),
		refuses:       regexp.MustCompile(`^(?:(?:don't|do not|never|won't|can't) use|not using|not|avoid) (.+)$`),
		chooses: regexp.MustCompile(`^(?:use|using|chose|choose|pick|picked|prefer|adopt|(?:go|going|went|stick|stay) with|` +
			`(?:go|going|switch(?:ed|ing)?|mov(?:e|ed|ing)) (?:back |over )?to|back to) (.+)$`),
		replacement: regexp.MustCompile(` (?:with|to|by|in favou?r of) `),
		loser:       regexp.MustCompile(`(?:^| )(?:instead of|rather than|over) `),
		purpose:     regexp.MustCompile(`(?:^| )(?:for|in|on|as|to) `),
		notPurpose: regexp.MustCompile(`\b(for (now|good|this|that)|from now on|going forward|after all|on second thoughts?|` +
			`entirely|completely|altogether|everywhere|any ?more)\b`),
	}
})

// vague is the words of a question or a choice that do not tell one from another.
var vague = terms.SetOf(`actually approach option way want like prefer take pick choose proceed best recommended idea thing
	plan change switch back`)

// StanceOf reads a claim, together with the options that it is known to reject.
// A claim of the form "subject: option" is read in any language.
func StanceOf(claim string, rejected ...string) Stance {
	s := Stance{asserted: terms.Set{}, purpose: terms.Set{}}
	for _, option := range rejected {
		s.rejected = append(s.rejected, optionTerms(option))
		s.offered = append(s.offered, specificTerms(option))
	}
	claim = strings.NewReplacer("’", "'", "`", "").Replace(Plain(claim))
	if s.readPick(claim) {
		return s
	}
	lower := strings.ToLower(claim)
	s.turns = stanceWording().turn.MatchString(lower) && !stanceWording().adds.MatchString(lower)
	for _, sentence := range split(claim) {
		sentence, _ = Grounds(sentence)
		supposes := text.ContainsAny(" "+strings.ToLower(sentence), " if ", " unless ", " when ", " once ")
		if !supposes && !CuesIn(sentence).Has(Asks|Hedges) {
			s.readSentence(strings.ToLower(sentence))
		}
	}
	return s
}

// readPick reads "subject: option", and reports whether the claim has that form.
func (s *Stance) readPick(claim string) bool {
	wording := stanceWording()
	parts := wording.pick.FindStringSubmatch(strings.ToLower(claim))
	if parts == nil {
		return false
	}
	subject := parts[1] + parts[3]
	option := parts[2] + parts[4]
	if parts[1] == "" {
		// Words such as "Change of plan:" or "Scrap Redis:" open a sentence and name no subject.
		cues := CuesIn(subject)
		opens := cues.Has(Closes|Revises|Warns) && countWords(subject) <= 3
		abandons := wording.abandons.MatchString(wording.opening.ReplaceAllString(subject, ""))
		if len(s.rejected) == 0 || opens || abandons || wording.label.MatchString(subject) {
			return false
		}
	}
	s.pick = true
	s.picked = specificTerms(option)
	s.chosen = optionTerms(option)
	s.purpose = specificTerms(subject)
	s.asserted = specificTerms(subject + " " + option)
	return true
}

func (s *Stance) readSentence(sentence string) {
	wording := stanceWording()
	// pending is a purpose that counts only if a choice follows, as in "for ids, use ULID".
	pending := ""
	// named is what "it" stands for, as in "X is slow, so scrap it".
	named := ""
	for _, clause := range wording.clauseEnd.Split(sentence, -1) {
		clause = wording.opening.ReplaceAllString(strings.TrimSpace(clause), "")
		if before, found := strings.CutSuffix(clause, " it"); found && named != "" {
			// The guess at "it" may be wrong, so this counts as no more than removing does.
			if wording.abandons.MatchString(before + " " + named) {
				clause = "remove " + named
			}
		}
		named = firstGroup(clause, wording.described)
		if kept := specificTerms(firstGroup(clause, wording.keeps)); len(kept) > 0 {
			s.abandoned = slices.DeleteFunc(s.abandoned, func(option terms.Set) bool { return contains(kept, option) })
		}
		if s.readClause(clause) {
			maps.Copy(s.purpose, specificTerms(pending))
			pending = ""
			continue
		}
		_, purpose := cutPurpose(clause)
		pending += " " + purpose
		if !CuesIn(clause).Has(Negates) {
			kept, _ := cutPattern(clause, wording.loser)
			maps.Copy(s.asserted, specificTerms(kept))
		}
	}
}

// readClause reports whether a clause chooses something or turns something down.
func (s *Stance) readClause(clause string) bool {
	wording := stanceWording()
	if object := firstGroup(clause, wording.abandons, wording.abandonedLast); object != "" {
		object, replacement := cutPattern(object, wording.replacement)
		if wording.limited.MatchString(clause) {
			s.rejected = append(s.rejected, s.option(object))
			s.removes = true
		} else {
			s.abandoned = append(s.abandoned, s.option(object))
		}
		s.choose(replacement)
		return true
	}
	if object := firstGroup(clause, wording.removes); object != "" {
		if strings.HasPrefix(clause, "swap") {
			object = strings.Replace(object, " for ", " with ", 1)
		}
		// Alone, these verbs may mean a table or a file. Overturns asks for more before it is sure.
		object, replacement := cutPattern(object, wording.replacement)
		s.rejected = append(s.rejected, s.option(object))
		s.removes = true
		s.choose(replacement)
		return true
	}
	if object := firstGroup(clause, wording.refuses); object != "" {
		s.rejected = append(s.rejected, s.option(object))
		return true
	}
	object := firstGroup(clause, wording.chooses)
	s.choose(object)
	return object != ""
}

// choose reads "A for B instead of C".
func (s *Stance) choose(phrase string) {
	if phrase == "" {
		return
	}
	winner, loser := cutPattern(phrase, stanceWording().loser)
	if loser != "" {
		s.rejected = append(s.rejected, s.option(loser))
	}
	chosen := s.option(winner)
	if len(s.chosen) == 0 {
		s.chosen = chosen
	}
	maps.Copy(s.asserted, specificTerms(winner))
}

// option returns A of "A for B", and adds B to the purpose.
func (s *Stance) option(phrase string) terms.Set {
	option, purpose := cutPurpose(phrase)
	maps.Copy(s.purpose, specificTerms(purpose))
	return specificTerms(option)
}

func cutPurpose(phrase string) (option, purpose string) {
	wording := stanceWording()
	return cutPattern(wording.notPurpose.ReplaceAllString(phrase, ""), wording.purpose)
}

func cutPattern(s string, pattern *regexp.Regexp) (before, after string) {
	at := pattern.FindStringIndex(s)
	if at == nil {
		return s, ""
	}
	return s[:at[0]], s[at[1]:]
}

// firstGroup returns what the first pattern that matches has captured, or "".
func firstGroup(s string, patterns ...*regexp.Regexp) string {
	for _, pattern := range patterns {
		if groups := pattern.FindStringSubmatch(s); groups != nil {
			return strings.Join(groups[1:], "")
		}
	}
	return ""
}

// specificTerms differs from Subject in keeping numbers, which tell options apart.
func specificTerms(s string) terms.Set {
	set := terms.SetOf(strings.ToLower(s))
	maps.DeleteFunc(set, func(term string, _ bool) bool { return filler[term] || vague[term] })
	return set
}

// optionTerms is the terms of an option's name, without the description after it.
func optionTerms(option string) terms.Set {
	name := firstClause(Plain(option))
	set := specificTerms(name)
	if len(set) == 0 && text.Letters(name) != "" {
		set[text.Letters(name)] = true
	}
	if CuesIn(name).Has(Negates) {
		set[denial] = true
	}
	return set
}

// turnedDown lists all that the stance rejects or abandons.
func (s Stance) turnedDown() []terms.Set { return slices.Concat(s.abandoned, s.rejected) }

// Grounds splits a claim from the reason or the condition that it gives for itself.
// Without either, grounds is empty.
func Grounds(claim string) (bare, grounds string) {
	bare, why := Reason(claim)
	before, condition, found := cutAny(bare, " as long as ", " so long as ", " assuming that ", " assuming ", " provided that ")
	if !found || trim(before) == "" {
		return bare, why
	}
	return trim(before), trim(condition + "; " + why)
}
