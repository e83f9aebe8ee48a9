package redact

import (
	"slices"
	"strings"

	"kedge/internal/text"
)

// telling is what a word says of a value beside it.
type telling int

const (
	tellsNothing telling = iota
	// tellsKey is for "key" alone, which as often means a place in a table.
	tellsKey
	// tellsLogin is for a word that users and hosts follow too.
	tellsLogin
	tellsToken
	tellsPassword
)

var tellingKeywords = []string{
	"pass", "pwd", "pw ", "pw:", "pw=", "secret", "token", "credential", "creds", "key", "login",
}

const (
	// links tie a word to its value and say nothing else.
	links = " is was be to as now here it its s it's should will set use using with the a my our this that new value " +
		"for of or default changed reset still just currently - -- -> → — "
	// attributes are things about a secret, or other things that look like one.
	attributes = " id ids uuid guid name names file files path dir url uri hash hashed hashes digest checksum sha sha1 " +
		"sha256 md5 commit commits rev revision branch head version fingerprint type length count field label session " +
		"request trace test tests func function class "
	separators = " \t\r\n\"'`()[]{}<>,;:=|\\"
	// A value stands at most this many bytes from its word.
	maxGap = 80
)

// tellingWord reads the name that a keyword is part of, and returns where it ends.
func tellingWord(s string, start int) (kind telling, end int) {
	name := run(window(s, start, 48), "_-")
	heads := []string{"password", "passphrase", "passwd", "passwort", "passcode", "pass", "pwd", "pw", "secret",
		"token", "credentials", "credential", "creds", "key", "login"}
	lower := lowerASCII(name)
	head := heads[slices.IndexFunc(heads, func(head string) bool { return strings.HasPrefix(lower, head) })]
	tail := name[len(head):]
	end = start + len(name)
	if tail != "" && (small(tail[0]) || alphanumeric(tail[0]) && !small(name[1])) {
		return tellsNothing, end
	}
	for part := range strings.FieldsFuncSeq(lower[len(head):], func(r rune) bool { return r == '_' || r == '-' }) {
		if oneOf(part, attributes) {
			return tellsNothing, end
		}
	}
	before := lowerASCII(s[max(0, start-16):start])
	owner := strings.TrimRight(before, " _-.")
	switch head {
	case "pass", "pwd":
		owned := endsWithAny(before, "_", ".", "db", "require", "store", "key", "root", "admin", "user", "smtp")
		label := name != "PASS" && startsWord(s, start) && text.HasAnyPrefix(s[end:], ":", "=", " =", `":`, "':", " is ")
		if tail != "" || !owned && !label {
			return tellsNothing, end
		}
		return tellsPassword, end
	case "key":
		if endsWithAny(owner, "api", "access", "private", "secret", "license", "licence", "master", "signing",
			"encryption", "auth", "app", "admin", "service", "subscription") {
			return tellsToken, end
		}
		if tail != "" || endsWithAny(owner, plainKeys...) || small(name[0]) && !startsWord(s, start) {
			return tellsNothing, end
		}
		return tellsKey, end
	case "pw":
		if !startsWord(s, start) {
			return tellsNothing, end
		}
	case "login":
		return tellsLogin, end
	case "secret", "token", "credential":
		return tellsToken, end
	}
	return tellsPassword, end
}

func endsWithAny(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// fits judges a value near a telling word. One that is tied to it, by links alone, needs less to show.
func (kind telling) fits(v string, tied bool) bool {
	switch kind {
	case tellsKey:
		return tied && (hashLike(v) || scrambled(v))
	case tellsLogin:
		return scrambled(v) || tied && hashLike(v)
	case tellsToken:
		return hashLike(v) || tied && (isUUID(v) || scrambled(v))
	default:
		commit := len(v) <= 12 && isHex(v)
		return scrambled(v) || tied && !commit && (couldBePassword(v) || isUUID(v))
	}
}

// valueAfter finds a secret among the next words of a sentence or statement, whatever its syntax.
func valueAfter(s string, start int) (span, bool) {
	kind, from := tellingWord(s, start)
	if kind == tellsNothing {
		return span{}, false
	}
	tied := true
	// aside is true within "for the staging server", which "is" or an operator ends.
	aside := false
	for at := from; at < min(len(s), from+maxGap); {
		if strings.IndexByte(separators, s[at]) >= 0 {
			if s[at] == ';' || s[at] == '\n' && !continues(s, at) {
				break
			}
			aside = aside && s[at] != ':' && s[at] != '='
			tied = tied && strings.IndexByte(",)]}", s[at]) < 0
			at++
			continue
		}
		word := window(s, at, shortMatch)
		if end := strings.IndexAny(word, separators); end >= 0 {
			word = word[:end]
		}
		v := strings.Trim(word, "*.?")
		if kind != tellsPassword {
			v, _, _ = strings.Cut(v, "&")
		}
		called := strings.HasPrefix(s[at+len(word):], "(")
		if !called && !strings.ContainsAny(v, "/.") && kind.fits(v, tied && !aside) {
			return span{at, valueEnd(s, at, kind)}, true
		}
		lower := lowerASCII(v)
		if oneOf(lower, attributes) || endsWithAny(lower, "_id", "_sha", "_hash") || endsWithAny(word, ".", "?") {
			break
		}
		aside = oneOf(lower, " for of ") || aside && !oneOf(lower, " is was to ")
		tied = tied && (aside || v == "" || oneOf(lower, links))
		at += len(word)
	}
	return span{}, false
}

// continues is true at the end of a line whose value is still to come.
func continues(s string, at int) bool {
	line := strings.TrimRight(s[max(0, at-16):at], " \t\r\n")
	return endsWithAny(line, ":", "=", `\`, "(", "|", "??", "```", " is")
}

// valueEnd takes in all that may be part of a value, but not the punctuation after it.
func valueEnd(s string, start int, kind telling) int {
	symbols := "!#$%*+?@^~_-/=."
	if kind == tellsPassword {
		symbols += "&:;,()[]{}|"
	}
	return start + len(strings.TrimRight(run(s[start:], symbols), ".,;:)]}?"))
}

// valueBefore finds the secret in "use X as the password" and "X is my token".
func valueBefore(s string, start int) (span, bool) {
	kind, _ := tellingWord(s, start)
	if kind == tellsNothing || !endsWithAny(s[:start], " ") {
		return span{}, false
	}
	floor := max(0, start-maxBefore)
	end := start - 1
	for range 4 {
		from := floor + strings.LastIndexAny(s[floor:end], " \n") + 1
		if from == floor {
			break
		}
		if oneOf(s[from:end], " as is ") {
			end = from - 1
			from = floor + strings.LastIndexAny(s[floor:end], " \n") + 1
			v := strings.Trim(s[from:end], "\"'`*")
			return span{from, end}, !strings.ContainsAny(v, "/.") && (kind.fits(v, false) || generated(v))
		}
		end = from - 1
	}
	return span{}, false
}
