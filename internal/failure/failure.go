// Package failure finds errors in the output of a command or a web request.
package failure

import (
	"slices"
	"strings"

	"kedge/internal/shell"
	"kedge/internal/text"
)

const (
	maxLines = 6
	// A line or a reply that reports an error does so near its start.
	lineHead  = 400
	replyHead = 600
)

var (
	errorPrefixes = []string{
		"error:", "error[", "error ", "[error]", "fatal:", "fatal error", "panic:", "traceback (most", "npm err",
		"--- fail", "fail\t", "fail ", "failed ", "curl: (", "http/1.1 4", "http/1.1 5", "http/2 4", "http/2 5", "e: ",
	}
	errorPhrases = []string{
		": command not found", ": permission denied", ": no such file or directory", ": connection refused",
		": error:", "exception: ",
	}
	// errorWords only suggest an error, so they count once a call is known to have failed.
	errorWords = []string{
		"error", "fail", "cannot", "can't", "not found", "denied", "refused", "invalid", "undefined", "unknown",
		"unable", "timed out", "exceeded", "no such", "expected",
	}
	errorFields  = []string{`"error":"`, `"error":{`, `"errors":[{`, `"ok":false`, `"success":false`, `"status":"error"`}
	blockPhrases = []string{
		"rate limit exceeded", "too many requests", "403 forbidden", "401 unauthorized", "access denied",
		"enable javascript", "requires javascript", "just a moment...", "complete the captcha",
		"verify you are human", "unable to fetch", "sign in to continue",
	}
)

// InReply reports whether a page or an API's reply that came as a success is an error.
func InReply(output string) bool {
	head := strings.ToLower(output[:min(len(output), replyHead)])
	if text.ContainsAny(head, blockPhrases...) {
		return true
	}
	compact := strings.Join(strings.Fields(head), "")
	if !strings.HasPrefix(compact, "{") || strings.Contains(compact, `"error":""`) {
		return false
	}
	return text.ContainsAny(compact, errorFields...)
}

// InCommand reports whether a command that claims success printed an error.
func InCommand(command, output string) bool {
	if shell.OnlyReads(command) {
		// It shows a file, which may be about errors.
		return false
	}
	if strings.Contains(command, "://") && InReply(output) {
		return true
	}
	for line := range strings.Lines(output) {
		if reportsError(line) {
			return true
		}
	}
	return false
}

// Lines picks the lines of a failed call's output that say what went wrong.
func Lines(output string) []string {
	var sure, likely, rest []string
	for line := range strings.Lines(output) {
		line = strings.TrimSpace(line)
		switch {
		case len(sure) == maxLines:
			return sure
		case text.Letters(line[:min(len(line), 80)]) == "":
		case IsError(line):
			sure = append(sure, line)
		case len(likely) < maxLines && text.ContainsAny(strings.ToLower(line), errorWords...):
			likely = append(likely, line)
		case len(rest) < maxLines/2:
			rest = append(rest, line)
		}
	}
	found := slices.Concat(sure, likely)
	if len(found) == 0 {
		return rest
	}
	return found[:min(len(found), maxLines)]
}

// IsError is true for a line of output that is an error message or a diagnostic.
func IsError(line string) bool { return reportsError(line) || isDiagnostic(line) }

// Errors returns the lines of some text for which IsError is true.
func Errors(pasted string) (lines []string) {
	for line := range strings.Lines(pasted) {
		if line = strings.TrimSpace(line); IsError(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// reportsError is true for a line that says, beyond doubt, that something failed.
func reportsError(line string) bool {
	line = line[:min(len(line), lineHead)]
	lower := strings.ToLower(strings.TrimLeft(line, " \t✘×❌<*"))
	if text.HasAnyPrefix(lower, errorPrefixes...) {
		return true
	}
	// Few lines have a colon, and testing for one first is quicker.
	if strings.Contains(lower, ": ") && text.ContainsAny(lower, errorPhrases...) {
		return true
	}
	// An exception's name opens the line, as in "TypeError: ...".
	name, _, found := strings.Cut(line, "Error: ")
	return found && !strings.ContainsAny(name, " \t")
}

// isDiagnostic is true for a compiler's or a linter's "file:12: message".
func isDiagnostic(line string) bool {
	place, _, _ := strings.Cut(line, " ")
	parts := strings.Split(place, ":")
	if len(parts) < 3 || !strings.Contains(parts[0], ".") {
		return false
	}
	return parts[1] != "" && strings.Trim(parts[1], "0123456789") == ""
}
