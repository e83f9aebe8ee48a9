// Package glimpse picks the small parts of a project's files that bear on some talk,
// for a model that has no tools to look for itself.
package glimpse

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

const (
	// An excerpt runs from the comment above a name to the start of what it does.
	linesBefore = 12
	linesAfter  = 8
	lineLength  = 160
	// Documents of up to this many bytes in all are not worth choosing from.
	shortDocuments = 3000
)

var (
	wordPattern = lazy.Regexp(`[\pL_][\pL\pN_]*`)
	codeLike    = lazy.Regexp(`\p{Ll}\p{Lu}|[\pL\pN]_[\pL\pN]`)
	assignment  = lazy.Regexp(`(?m)^[ \t]*(?:\w+ )*?((\w+)(?:: ?[\w.]+)?[ \t]*=[ \t]*(?:-?\d[\w.]*(?: ?\* ?[\w.]+)*|"[^"\n]{1,60}"|'[^'\n]{1,60}'|[tT]rue|[fF]alse))[ \t]*(?:[;,]|//|#|\r?$)`)
	codeSpan    = lazy.Regexp("`([^`\\n]{8,60})`")
	comment     = lazy.Regexp(`^\s*(?://|#|/?\*|--|@)`)
	testFile    = lazy.Regexp(`(?i)(?:^|[/_.])(?:tests?|spec)[/_.]`)
	definition  = lazy.Regexp(`^\s*(?:\w+ )*?(?:func|def|defp|fn|fun|function|class|type|struct|interface|const|var|let|val|enum) +(?:\([^)]*\) *)?(\w+)|^\s*(\w+) *= `)
)

// Talk is the words of part of a session.
type Talk struct {
	// Words are as they were spelt, without repeats.
	Words []string
	// spans are the pieces of code in it.
	spans []string
	// uses counts how often each word is said.
	uses  map[string]int
	terms terms.Set
}

// Of reads some talk.
func Of(said string) Talk {
	all := wordPattern().FindAllString(said, -1)
	t := Talk{Words: vault.Distinct(all), uses: map[string]int{}, terms: terms.SetOf(said)}
	for _, word := range all {
		t.uses[word]++
	}
	for _, match := range codeSpan().FindAllStringSubmatch(said, -1) {
		t.spans = append(t.spans, match[1])
	}
	return t
}

// Names reports whether the talk gives a name as it is spelt, or says all its parts.
func (t Talk) Names(name string) bool {
	parts := prose.Subject(strings.NewReplacer("_", " ", ".", " ", "-", " ").Replace(name))
	return t.uses[name] > 0 && codeLike().MatchString(name) || len(parts) >= 2 && parts.Within(t.terms) == 1
}

// Constants returns a check for each name in a file that is set to a plain value, and that the talk names.
func (t Talk) Constants(file, content string) (checks []vault.Check) {
	for _, match := range assignment().FindAllStringSubmatch(content, -1) {
		if t.Names(match[2]) {
			checks = append(checks, vault.Check{Kind: vault.CheckContains, File: file, Value: vault.Loose(text.Line(match[1]))})
		}
	}
	return checks
}

// Quoted returns a check for each expression or command in the talk that just one of some files has.
// A lone name is left out, since it becomes a citation anyway.
func (t Talk) Quoted(files map[string]string) (checks []vault.Check) {
	for _, span := range vault.Distinct(t.spans) {
		lacks := func(file string) bool { return testFile().MatchString(file) || !strings.Contains(files[file], span) }
		having := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), lacks)
		if len(having) == 1 && strings.ContainsAny(span, " (=:.") {
			checks = append(checks, vault.Check{Kind: vault.CheckContains, File: having[0], Value: vault.Loose(span)})
		}
	}
	return checks
}

// Excerpts returns the definitions that the talk names, the most talked of first. files holds text by name.
func (t Talk) Excerpts(files map[string]string) []string {
	var found []ranked
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if testFile().MatchString(file) {
			continue
		}
		lines := strings.Split(files[file], "\n")
		shownTo := 0
		for i, line := range lines {
			match := definition().FindStringSubmatch(text.Clip(line, lineLength))
			if match == nil || i < shownTo {
				continue
			}
			name := match[1] + match[2]
			if t.uses[name] == 0 || !codeLike().MatchString(name) {
				continue
			}
			from := i
			for from > max(shownTo, i-linesBefore) && comment().MatchString(lines[from-1]) {
				from--
			}
			shownTo = min(len(lines), i+1+linesAfter)
			found = append(found, ranked{excerpt(file, from, lines[from:shownTo]), float64(t.uses[name])})
		}
	}
	return bestFirst(found)
}

func excerpt(file string, from int, lines []string) string {
	out := fmt.Sprintf("%s:%d", file, from+1)
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" {
			out += "\n| " + text.Clip(line, lineLength)
		}
	}
	return out
}

// Lines returns the lines of some documents that share two terms or more with the talk, or all
// the lines of short ones. Those that share terms which are rare in the documents come first.
func (t Talk) Lines(documents []string) []string {
	all := strings.Join(documents, "\n")
	lines := vault.Distinct(strings.Split(all, "\n"))
	subjects := make([]terms.Set, len(lines))
	spread := map[string]float64{}
	for i, line := range lines {
		subjects[i] = prose.Subject(line)
		for term := range subjects[i] {
			spread[term]++
		}
	}
	var found []ranked
	for i, subject := range subjects {
		if len(subject) == 0 || subject.Shared(t.terms) < 2 && len(all) > shortDocuments {
			continue
		}
		rarity := 0.0
		// In order, so that rounding gives the same request every time.
		for _, term := range slices.Sorted(maps.Keys(subject)) {
			if t.terms[term] {
				rarity += 1 / spread[term]
			}
		}
		found = append(found, ranked{"| " + text.Clip(text.Line(lines[i]), 2*lineLength), rarity * subject.Within(t.terms)})
	}
	return bestFirst(found)
}

type ranked struct {
	text  string
	score float64
}

func bestFirst(all []ranked) (texts []string) {
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.score, a.score) })
	for _, r := range all {
		texts = append(texts, r.text)
	}
	return texts
}
