package cite

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

// scope is a line that names folders for the lines below it.
type scope struct {
	// level is a heading's, or headingLevels plus the indentation of any other line.
	level   int
	folders []string
	// rejects is true if it introduces what is not to be done.
	rejects bool
}

const headingLevels = 7

var (
	heading    = lazy.Regexp(`^(#{1,6})\s`)
	listMarker = lazy.Regexp(`^([-*+]|\d+[.)])\s|^\|`)
	// indentation includes the lines of a drawn tree.
	indentation = lazy.Regexp(`^([\s│├└─|+\x60\x{a0}]|--)*`)
	badHeading  = lazy.Regexp(`(?i)^\W*(deprecated|removed|legacy|anti-?patterns?|don'?ts?|do not|never|avoid|forbidden|changelog|history|recent changes)\b`)
)

// Lines returns a passage for each line of a Markdown file that may name
// something, by its number from 1. A heading, a list's lead-in and an outer item
// give their folders to the lines below them.
func Lines(file, content string) map[int]Passage {
	passages := map[int]Passage{}
	var scopes []scope
	fence := ""
	inComment := false
	for i, line := range strings.Split(content, "\n") {
		bare := strings.TrimSpace(line)
		switch {
		case bare == "":
			continue
		case fence == "" && (inComment || strings.HasPrefix(bare, "<!--")):
			inComment = !strings.Contains(bare, "-->")
			continue
		case fence == "" && text.HasAnyPrefix(bare, "```", "~~~"):
			fence = bare[:len(bare)-len(strings.TrimLeft(bare, bare[:1]))]
			continue
		case fence != "" && strings.HasPrefix(bare, fence):
			fence = ""
			scopes = slices.DeleteFunc(scopes, func(s scope) bool { return s.level > headingLevels })
			continue
		}
		own := scopeOf(line, fence != "")
		scopes = slices.DeleteFunc(scopes, func(s scope) bool { return s.level >= own.level })
		passage := Passage{Text: line, Dir: path.Dir(file), Fenced: fence != ""}
		for _, outer := range scopes {
			passage.Folders = append(passage.Folders, outer.folders...)
		}
		scopes = append(scopes, own)
		if !slices.ContainsFunc(scopes, func(s scope) bool { return s.rejects }) {
			passages[i+1] = passage
		}
	}
	return passages
}

func scopeOf(line string, fenced bool) scope {
	bare := strings.TrimSpace(line)
	s := scope{level: headingLevels, rejects: badLabel().MatchString(bare)}
	switch marks := heading().FindStringSubmatch(line); {
	case fenced:
		s.level += 2 + utf8.RuneCountInString(indentation().FindString(line))
		// In code, a comment speaks for the lines up to the next one.
		if text.HasAnyPrefix(bare, "//", "#") {
			s.level--
		}
	case marks != nil:
		s.level = len(marks[1])
		s.rejects = badHeading().MatchString(line)
	case listMarker().MatchString(bare) || line[0] == ' ' || line[0] == '\t':
		s.level += 1 + len(line) - len(strings.TrimLeft(line, " \t"))
	}
	for _, m := range mentionsIn(line, fenced) {
		if strings.Contains(m.text, "/") && !isFileName(path.Base(m.text)) {
			s.folders = append(s.folders, m.text)
		}
	}
	return s
}
