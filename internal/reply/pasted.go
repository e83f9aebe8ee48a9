package reply

import (
	"slices"
	"strings"
	"unicode"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/text"
)

const (
	fence = "```"
	// gap stands where words are left out.
	gap = "…"

	// A longer block of code is material, and no part of an instruction.
	snippetLength = 500
	// A turn with more prose than wholeLength is mostly a pasted page, and is cut to abridgedLength.
	wholeLength    = 2400
	abridgedLength = 900
	// Of a turn of any length, only this much at each end is read.
	endLength = 8 << 10
)

// logLine finds the start of a line that a program printed: a time, a level, a
// stack frame, a file and line, a test's result, a shell's prompt.
var logLine = lazy.Regexp(`^(\W{0,2}\d{4}[-/]\d\d[-/]\d\d[T ]\d|\W{0,2}\d\d:\d\d:\d\d|time=|` +
	`\W{0,4}(TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|FAIL|FAILED|PASS|RUN)\b|` +
	`(\w*(Error|Exception)|error(\[\w+\])?|fatal|panic|warning|remote|hint): |npm (ERR|WARN|error)|` +
	`[Ee]xit (status|code) \d|Traceback |goroutine \d|File "|at \S+ ?\(|at \S+:\d|` +
	`\S+\.\w+:\d+(:|$| \+)|[$❯➜] |@@ |diff --git)`)

// ownWords is a turn without the logs and long code in it.
func ownWords(turn string) string {
	if len(turn) > 2*endLength {
		_, end, _ := strings.Cut(turn[len(turn)-endLength:], "\n")
		start := text.Head(turn, endLength)
		if strings.Count(turn[len(start):len(turn)-len(end)], fence)%2 == 1 {
			end = fence + end
		}
		turn = start + "\n" + end
	}
	var kept []string
	for i, part := range strings.Split(turn, fence) {
		lines := strings.Split(part, "\n")
		switch {
		case i%2 == 0:
			kept = append(kept, withoutLogs(lines)...)
		case len(part) > snippetLength || slices.ContainsFunc(lines, isLogLine):
			kept = append(kept, gap)
		default:
			kept = append(kept, fence+part+"\n"+fence)
		}
	}
	words := strings.Join(slices.Compact(kept), "\n")
	if text.Letters(words) == "" {
		return ""
	}
	if len(words) > wholeLength {
		return abridged(words)
	}
	return words
}

func isLogLine(line string) bool { return logLine().MatchString(strings.TrimSpace(line)) }

// withoutLogs leaves out the lines of a log, with what follows them and is no prose.
func withoutLogs(lines []string) (kept []string) {
	inLog := false
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		indented := unicode.IsSpace(rune(line[0]))
		inLog = isLogLine(line) && !addressed(line) || inLog && (indented || !isProse(line))
		if inLog {
			line = gap
		}
		kept = append(kept, line)
	}
	return kept
}

var person = lazy.Regexp(`(?i)(^| )(i|we|please|let's|should|can you)( |,|$)`)

// addressed is true for a line such as "main.go:12: we should close this", which only starts like a log's.
func addressed(line string) bool { return person().MatchString(line) }

func isProse(line string) bool {
	others := 0
	for _, r := range line {
		if !unicode.IsLetter(r) && !strings.ContainsRune(" ',.?!`", r) {
			others++
		}
	}
	return others*6 < len(line)
}

// abridged keeps the sentences at both ends of a long text, where a person says
// what to do with it, and then those that bind most.
func abridged(words string) string {
	sentences := prose.Sentences(words)
	forces := make([]Force, len(sentences))
	for i, s := range sentences {
		forces[i] = sentenceForce(s)
		if i < 2 || i == len(sentences)-1 {
			forces[i] = Rule + 1
		}
	}
	kept := slices.Repeat([]string{gap}, len(sentences))
	room := abridgedLength
	for force := Rule + 1; force >= Choice; force-- {
		for i, s := range sentences {
			said := text.Clip(s.Text, abridgedLength/3)
			if forces[i] == force && len(said) <= room {
				kept[i] = said
				room -= len(said)
			}
		}
	}
	return strings.Join(slices.Compact(kept), " ")
}
