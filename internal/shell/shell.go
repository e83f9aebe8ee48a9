// Package shell takes a rough look at command lines. It never runs one.
package shell

import (
	"path"
	"slices"
	"strings"
)

// Steps splits a command line into the words of each command in it. Quotes are
// dropped, and a here-document is not part of any.
func Steps(line string) (steps [][]string) {
	var words []string
	var word strings.Builder
	var quote rune
	end := func(step bool) {
		if word.Len() > 0 {
			words = append(words, word.String())
			word.Reset()
		}
		if step && len(words) > 0 {
			steps, words = append(steps, words), nil
		}
	}
	line, _, _ = strings.Cut(strings.ReplaceAll(line, "2>&1", ""), "<<")
	for _, r := range line {
		switch {
		case r == quote:
			quote = 0
		case quote != 0:
			word.WriteRune(r)
		case r == '"' || r == '\'':
			quote = r
		case r == ' ' || r == '\t':
			end(false)
		case strings.ContainsRune("|&;\n", r):
			end(true)
		default:
			word.WriteRune(r)
		}
	}
	end(true)
	return steps
}

// Program returns a step from its program on, past variables and wrappers.
func Program(step []string) []string {
	for len(step) > 1 && (strings.Contains(step[0], "=") || slices.Contains([]string{"sudo", "env", "time", "command", "exec"}, step[0])) {
		step = step[1:]
	}
	if len(step) > 2 && step[0] == "timeout" && !strings.HasPrefix(step[1], "-") {
		return Program(step[2:])
	}
	return step
}

// Looks is true for a step that only shows files or moves about.
func Looks(step []string) bool {
	step = Program(step)
	switch name := path.Base(step[0]); {
	case slices.ContainsFunc(step, func(word string) bool { return strings.HasPrefix(word, ">") && !strings.HasSuffix(word, "/dev/null") }):
		return false
	case name == "git":
		return len(step) > 1 && strings.Contains(" diff log show grep blame ", " "+step[1]+" ")
	case name == "sed":
		return !slices.ContainsFunc(step, func(word string) bool { return strings.HasPrefix(word, "-i") })
	default:
		return strings.Contains(" cat head tail grep rg less ls find awk wc sort uniq cut tr jq cd echo printf pwd which diff tree nl bat true kedge ", " "+name+" ")
	}
}

// OnlyReads is true for a command line whose every step only looks.
func OnlyReads(line string) bool {
	return !slices.ContainsFunc(Steps(line), func(step []string) bool { return !Looks(step) })
}

// Quote makes s one word for a POSIX shell.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }
