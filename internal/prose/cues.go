package prose

import (
	"strings"
	"sync"
	"unicode"

	"kedge/internal/text"
)

// Cue is a set of things that a sentence does, told by its wording.
type Cue uint

// The cues.
const (
	Decides Cue = 1 << iota
	// Settles is the closing word on a matter.
	Settles
	// Confirms says back what has been agreed.
	Confirms
	Explains
	Rejects
	Diagnoses
	Warns
	Prescribes
	Amends
	Assumes
	Contrasts
	Hedges
	Negates
	// Narrates tells of the work in hand, not of anything learned.
	Narrates
	Asks
	// Revises changes what was said a moment ago, and needs that to be understood.
	Revises
	// Assents takes up what was just proposed.
	Assents
)

// Closes is any cue that ends a discussion.
const Closes = Settles | Confirms | Amends

// Has reports whether any of the wanted cues is set.
func (c Cue) Has(wanted Cue) bool { return c&wanted != 0 }

// A phrase that starts with ^ counts only at the start of a sentence.
var lexicon = map[Cue]string{
	Decides: `decided, the decision is, design decision, our decision, we chose, i chose, ^chose, chosen, opted, go with, going with, went with, stick with, sticking with, stay with,
		staying with, we'll use, we will use, we'll keep, we'll stay, let's use, let's keep, let's stay, let's not, let's drop, let's switch,
		we picked, i picked, by design, intentional, intentionally, deliberate, deliberately, on purpose, we're keeping, i kept, i left, is better for, is safer, we should use, we should be using,
		we keep, we use, we're using, we are using, i'll use, i'll keep, i'd keep, i'd leave, switched to, switching to, i recommend,
		the right fix, the right approach, the right call, the better approach, the better option, best approach, cleanest, simplest fix,
		trade off, tradeoff, ^use, ^keep`,
	Settles: `^settled, settled on, we settled, ^agreed, we agreed, ^decided, ^decision, we decided, we've decided, we have decided, final decision,
		^final, the rule is, the policy is, ^rule, ^policy, locked in, ^locking, going forward, ^conclusion, ^verdict, bottom line, ^to confirm,
		^to recap, ^recap, ^confirmed`,
	Confirms: `^got it, ^understood, ^noted, ^will do, ^to summarize, ^to sum up, ^in summary, ^in short, ^the plan is, ^the rule, that's the rule, ^locked`,
	Explains: `because, since, so that, otherwise, due to, that's why, that is why, which is why, this is why, which means, this means,
		that means, to avoid, to prevent, the reason, as a result, therefore, or else, hence, explains why, which explains, that explains`,
	Rejects: `instead of, rather than, won't work, wouldn't work, doesn't work, does not work, didn't work, did not work, not adding, did not add, didn't add, not doing, left out, skipped, scope creep, out of scope, don't recommend, ruled out, rule out,
		rules out, rejected, not worth, isn't worth, no need, overkill, can't use, cannot use, don't use, do not use, don't want, not an option,
		dead end, doesn't help, won't help, wouldn't help, didn't help, did not help, not the cause, isn't the cause, wasn't the cause,
		red herring, would break, would lose, would require, would need, would mean, would add, would only, would just, would still, not needed,
		isn't needed, unnecessary, don't need, no point, too risky, too slow, too fragile, decided against, gave up on, not viable, downside,
		drawback, shouldn't, should not, not going to, we won't, we tried, i tried, makes no difference, made no difference`,
	Diagnoses: `root cause, the problem is, the problem was, the issue is, the issue was, the bug is, the bug was, the cause is, the cause was,
		caused by, is causing, was causing, causes, turns out, turned out, culprit, the real problem, the real issue, the actual problem,
		happens when, happens because, occurs when, fails when, fails because, failed because, breaks when, only happens, the fix is,
		the fix was, key insight, race condition, was failing because, fails if, breaks if, stems from, will cause, would cause, can cause, leads to, results in, is wrong, was wrong, comes down to, the mismatch`,
	Warns: `silently, gotcha, caveat, the catch is, one catch, pitfall, beware, watch out, be careful, known issue, known bug, limitation, doesn't support,
		does not support, not supported, workaround, work around, note that, ^note, ^important, ^warning, only works, only when, only if, even if,
		even when, even though, regardless, counterintuitive, surprisingly, subtle, quirk, side effect, ignores, doesn't respect, doesn't handle,
		does not handle, no way to, not guaranteed, unlike, will fail, will break, corrupts, leaks, stale,
		by default, only reads, only supports, only applies, only runs, doesn't read, doesn't check, doesn't actually, isn't supported,
		can't be, cannot be, can only, overwrites, overrides, misleading, dangerous, unsafe, not safe, no effect, the hard way`,
	Prescribes: `always, never, must, mustn't, from now on, convention, we don't, we do not, we prefer, i prefer, as a rule, ^don't, ^do not,
		^avoid, ^prefer, ^please don't, ^please do not, has to be, have to be, is required, our policy, house rule, in this repo, in this project`,
	Amends: `amend, amended, amending, amendment, supersede, supersedes, superseding, superseded, change of plan, changed our mind,
		changed my mind, scratch that, correction, i was wrong, we were wrong, that was wrong, i was mistaken, reversing, we reverse, overrides the earlier, overrides the old,
		replaces the old, replaces the earlier, replacing the old, replacing the earlier, the earlier decision, the previous decision,
		the old rule, updated rule, new rule, revised, we no longer, from now on, on second thought, after all`,
	Revises:   `scratch that, scratch the, on second thought, forget that, strike that`,
	Assents:   `go with that, sounds good, do that, ^agreed, ^exactly, that works, let's do it, works for me`,
	Assumes:   `as long as, so long as, assuming, assumes, provided that, for now, given that, while we, while there, until we, unless`,
	Contrasts: `but, however, although, though, whereas, yet, actually, instead, still`,
	Hedges: `might, maybe, perhaps, probably, possibly, likely, i think, i suspect, i guess, seems, seem, appears to, could be, may be,
		not sure, unsure, i wonder, hypothesis, presumably`,
	Negates: `not, no, never, none, cannot, without, neither, nor, nobody, nothing, stop, stopped, drop, dropped`,
	Narrates: `let me, ^now i, ^now let's, ^now we, ^now the, ^next, ^first, ^i need to, ^i should, ^i'll, ^i will, ^i'm going, ^let's check,
		^let's see, ^let's look, ^let's try, ^let's run, ^running, ^checking, ^looking, ^reading, ^done, ^perfect, ^great, ^excellent, ^i see,
		^i've added, ^i've updated, ^i added, ^added, ^updated, ^created, ^removed, ^fixed, ^committed, ^pushed, tests pass, tests are passing,
		all pass, the user, want me to, would you like, let me know, i can, if you'd prefer, we just, i just, ^sorry, ^stop, ^can you, ^could you, ^i've created, ^i created, if you want, if you'd like, ^here's, ^here is, ^here are, ^wait, ^hmm, ^here, interesting, ^let's summarize`,
}

// Scripts without spaces are matched as substrings.
var unspacedLexicon = map[Cue][]string{
	Settles:    {"决定", "決定", "採用", "采用", "にします", "결정"},
	Explains:   {"因为", "由于", "因為", "ので", "ため", "때문"},
	Rejects:    {"而不是", "放弃", "ではなく", "却下", "대신"},
	Diagnoses:  {"原因", "원인"},
	Prescribes: {"必须", "不要", "必ず", "반드시"},
}

const longestPhrase = 4

var phrases = sync.OnceValue(func() map[string]Cue {
	all := map[string]Cue{}
	for cue, list := range lexicon {
		for phrase := range strings.SplitSeq(list, ",") {
			all[strings.TrimSpace(phrase)] |= cue
		}
	}
	return all
})

// words returns a sentence's words in lower case, with code as one nameless word.
func words(s string) []string {
	var out strings.Builder
	inCode := false
	for _, r := range s {
		switch {
		case r == '`':
			if inCode = !inCode; inCode {
				out.WriteString(" _ ")
			}
		case inCode:
		case r == '\'' || r == '’':
			out.WriteByte('\'')
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_':
			out.WriteRune(unicode.ToLower(r))
		default:
			out.WriteByte(' ')
		}
	}
	return strings.Fields(out.String())
}

// CuesIn returns what one sentence does.
func CuesIn(s string) (cues Cue) {
	all, known := words(s), phrases()
	line := strings.Join(all, " ")
	// An opening such as "OK," or "So" does not move the start of a sentence.
	start, offset := 0, 0
	for start < len(all) && strings.Contains(" ok okay so and yes right good alright then ", " "+all[start]+" ") {
		start++
	}
	for i, word := range all {
		end := offset - 1
		for _, next := range all[i:min(len(all), i+longestPhrase)] {
			end += 1 + len(next)
			if cues |= known[line[offset:end]]; i == start {
				cues |= known["^"+line[offset:end]]
			}
		}
		if offset += len(word) + 1; strings.HasSuffix(word, "n't") {
			cues |= Negates
		} else if i > 1 && unicode.IsDigit(rune(word[0])) && (resets(all[max(0, i-4):i]) || all[len(all)-1] == "instead") {
			cues |= Revises
		}
	}
	if strings.Contains(s, ", so ") || strings.Contains(s, "— so ") {
		cues |= Explains
	}
	if strings.Contains(s, ", not ") || strings.Contains(line, "chose ") && strings.Contains(line, " over ") {
		cues |= Rejects
	}
	if end := strings.TrimRight(s, `*_)" `); strings.HasSuffix(end, "?") || strings.HasSuffix(end, "？") {
		cues |= Asks
	}
	for cue, parts := range unspacedLexicon {
		if len(s) > len([]rune(s))*3/2 && text.ContainsAny(s, parts...) {
			cues |= cue
		}
	}
	return cues
}

// resets reports whether the words before a number are like "make it" or "raise the cap to".
func resets(before []string) bool {
	for i, verb := range before[:len(before)-1] {
		if strings.Contains(" make change bump raise lower ", " "+verb+" ") && strings.Contains(" it that the ", " "+before[i+1]+" ") {
			return true
		}
	}
	return false
}

var weights = []struct {
	cue    Cue
	weight float64
}{
	{Settles, 2.5}, {Amends, 1.5}, {Confirms, 1}, {Diagnoses, 2}, {Decides, 1.5}, {Rejects, 1.5}, {Explains, 1.5}, {Warns, 1.25}, {Prescribes, 1},
	{Assumes, 0.5}, {Contrasts, 0.5}, {Negates, 0.5}, {Hedges, -0.75}, {Narrates, -2}, {Asks, -1.5},
}

// Weight says how much argument the cues carry: under 1 is none, over 3 a lot.
func (c Cue) Weight() (weight float64) {
	for _, w := range weights {
		if c.Has(w.cue) {
			weight += w.weight
		}
	}
	return weight
}

// Weigh returns the cues of a text's statements and the weight of its best one.
func Weigh(markdown string) (cues Cue, weight float64) {
	for _, s := range Sentences(markdown) {
		if !s.Cues.Has(Asks) {
			cues, weight = cues|s.Cues, max(weight, s.Cues.Weight())
		}
	}
	return cues, weight
}
