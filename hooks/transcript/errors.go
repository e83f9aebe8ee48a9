package transcript

import (
	"strings"

	"kedge/internal/shell"
	"kedge/internal/text"
)

const (
	maxErrorLines = 6
	// A page or an API says that it failed at its start.
	replyHead = 600
)

// reportsError is true for a line that says, beyond doubt, that something failed.
func reportsError(line string) bool {
	if len(line) > 400 {
		line = line[:400]
	}
	lower := strings.ToLower(strings.TrimLeft(line, " \t✘×❌<*"))
	return text.HasAnyPrefix(lower, "error:", "error[", "error ", "[error]", "fatal:", "fatal error", "panic:", "traceback (most", "npm err", "npm error",
		"--- fail", "fail\t", "fail ", "failed ", "curl: (", "http/1.1 4", "http/1.1 5", "http/2 4", "http/2 5", "e: ") ||
		strings.Contains(lower, ": ") && text.ContainsAny(lower, ": command not found", ": permission denied", ": no such file or directory",
			": connection refused", ": error:", "exception: ") || strings.Contains(line, "Error: ") && !strings.ContainsAny(line[:strings.Index(line, "Error: ")], " \t")
}

// blocked is true for the start of a reply that came with a 200 and is an error.
func blocked(output string) bool {
	head := strings.ToLower(output[:min(len(output), replyHead)])
	packed := strings.Join(strings.Fields(head), "")
	errorBody := strings.HasPrefix(packed, "{") && text.ContainsAny(packed, `"error":"`, `"error":{`, `"errors":[{`, `"ok":false`, `"success":false`, `"status":"error"`) &&
		!strings.Contains(packed, `"error":""`)
	return errorBody || text.ContainsAny(head, "rate limit exceeded", "too many requests", "403 forbidden", "401 unauthorized", "access denied",
		"enable javascript", "requires javascript", "just a moment...", "complete the captcha", "verify you are human", "unable to fetch", "sign in to continue")
}

// QuietFailure reports whether a call that claims success printed an error.
func QuietFailure(tool, target, output string) bool {
	switch {
	case Inert(tool) || text.HasAnyPrefix(tool, "Task", "Agent", "Ask"):
		return false
	case tool == "WebFetch" || strings.HasPrefix(tool, "mcp__"):
		return blocked(output)
	case shell.OnlyReads(target):
		// It shows a file, which may be about errors.
		return false
	}
	if strings.Contains(target, "://") && blocked(output) {
		return true
	}
	for line := range strings.Lines(output) {
		if reportsError(line) {
			return true
		}
	}
	return false
}

// diagnostic is true for a compiler's or a linter's "file:12: message".
func diagnostic(line string) bool {
	place, _, _ := strings.Cut(line, " ")
	parts := strings.Split(place, ":")
	return len(parts) > 2 && strings.Contains(parts[0], ".") && parts[1] != "" && strings.Trim(parts[1], "0123456789") == ""
}

// ErrorLines picks the lines of a failed call's output that say what went wrong.
func ErrorLines(output string) []string {
	var sure, likely, rest []string
	output = strings.NewReplacer("<tool_use_error>", "", "</tool_use_error>", "").Replace(output)
	for line := range strings.Lines(output) {
		switch line = strings.TrimSpace(line); {
		case len(sure) == maxErrorLines:
			return sure
		case text.Letters(line[:min(len(line), 80)]) == "" || strings.HasPrefix(line, "Exit code "):
		case reportsError(line) || diagnostic(line):
			sure = append(sure, line)
		case len(likely) < maxErrorLines && text.ContainsAny(strings.ToLower(line), "error", "fail", "cannot", "can't", "not found", "denied", "refused",
			"invalid", "undefined", "unknown", "unable", "timed out", "exceeded", "no such", "expected"):
			likely = append(likely, line)
		case len(rest) < maxErrorLines/2:
			rest = append(rest, line)
		}
	}
	if found := append(sure, likely...); len(found) > 0 {
		return found[:min(len(found), maxErrorLines)]
	}
	return rest
}
