package claude

import (
	"path/filepath"
	"strings"
)

// imports lists the targets of each "@path" in an instruction file. A relative
// one starts at that file's folder. "\ " is a space in a name, and "#" begins a
// heading's name.
func imports(path, content string) (targets []string) {
	// No path has a NUL, so one can stand for an escaped space while words are split.
	for word := range strings.FieldsSeq(strings.ReplaceAll(prose(content), `\ `, "\x00")) {
		target, found := strings.CutPrefix(word, "@")
		target, _, _ = strings.Cut(target, "#")
		if !found || target == "" {
			continue
		}
		target = expandHome(strings.ReplaceAll(target, "\x00", " "))
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		targets = append(targets, target)
	}
	return targets
}

// prose removes the code blocks, code spans and comments of Markdown, in which
// the client looks for no imports.
func prose(markdown string) string {
	var kept strings.Builder
	fence := ""
	for line := range strings.Lines(markdown) {
		trimmed := strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(trimmed, fence) && strings.Trim(trimmed, fence[:1]) == "" {
				fence = ""
			}
		case strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~"):
			label := strings.TrimLeft(trimmed, trimmed[:1])
			fence = strings.TrimSuffix(trimmed, label)
		default:
			kept.WriteString(blankBetween(line, "`", "`"))
		}
	}
	return blankBetween(kept.String(), "<!--", "-->")
}

// blankBetween replaces each span from an opening to its closing with a space.
func blankBetween(s, opening, closing string) string {
	var kept strings.Builder
	for {
		before, rest, opened := strings.Cut(s, opening)
		_, after, closed := strings.Cut(rest, closing)
		if !opened || !closed {
			return kept.String() + s
		}
		kept.WriteString(before + " ")
		s = after
	}
}
