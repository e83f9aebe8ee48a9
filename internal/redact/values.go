package redact

import (
	"path"
	"strings"
	"unicode"

	"kedge/internal/text"
)

func value(groups []string) string { return groups[len(groups)-1] }

// notPlaceholder is false for what stands in for a secret: a variable, a
// template, a mask or an instruction to the reader.
func notPlaceholder(_ string, groups []string) bool {
	v := strings.ToLower(value(groups))
	variable := len(v) > 1 && v[0] == '$' && (strings.Trim(v[1:], "abcdefghijklmnopqrstuvwxyz_") == "" ||
		strings.Trim(value(groups)[1:], "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == "")
	return !variable && !text.HasAnyPrefix(v, "${", "$(", "{", "<", "%s", "%v", "%(", "#{", "your", "…") &&
		!strings.Contains(v, "redacted") && strings.Trim(v, "x*.-_") != ""
}

func filled(v string) bool { return notPlaceholder("", []string{v}) }

// looksRandom is true for a value that is neither words nor a name in code.
func looksRandom(_ string, groups []string) bool {
	v := value(groups)
	if !notPlaceholder("", groups) {
		return false
	}
	if strings.ContainsFunc(v, unicode.IsDigit) {
		return strings.ContainsFunc(v, unicode.IsLetter) || len(v) >= 12
	}
	flips := 0
	for i := 1; i < len(v); i++ {
		if alphanumeric(v[i]) && alphanumeric(v[i-1]) && (v[i] < 'a') != (v[i-1] < 'a') {
			flips++
		}
	}
	return len(v) >= 12 && flips*3 > len(v)
}

func isPassword(name string) bool {
	return text.HasAnyPrefix(strings.ToLower(name), "pass", "pwd")
}

func inProse(_ string, groups []string) bool {
	v := value(groups)
	return !expression(v) && looksRandom("", groups) && (isPassword(groups[0]) || len(v) >= 16 && !strings.Contains(v, "/"))
}

// plainKeys are the kinds of key that open nothing.
var plainKeys = []string{
	"primary", "foreign", "sort", "cache", "public", "partition", "idempotency", "map", "row", "data",
}

// holdsSecret rules out names that only look like a secret's: bypass, PASS in
// a test log, a sort key.
func holdsSecret(before, name string) bool {
	owner := strings.ToLower(before[max(0, len(before)-12):])
	switch strings.ToLower(name) {
	case "pass", "pwd":
		return strings.HasSuffix(owner, "_") || strings.HasSuffix(owner, ";") || strings.HasSuffix(owner, "db")
	case "_key", "-key":
		return !endsWithAny(owner, plainKeys...)
	}
	return true
}

func quotedValue(before string, groups []string) bool {
	name, v := groups[1], value(groups)
	if !holdsSecret(before, name) || !notPlaceholder("", groups) {
		return false
	}
	if isPassword(name) {
		return len(v) >= 4 && !text.ContainsAny(strings.ToLower(v), " password", "password ", " + ") && v[0] != ' ' && v[0] != ','
	}
	strong := strings.Contains(strings.ToLower(name), "secret") && len(v) >= 12
	file := strings.Contains(v, "/") && len(path.Ext(v)) > 2 && len(path.Ext(v)) < 6 && v == strings.ToLower(v)
	return len(v) >= 8 && !strings.Contains(v, " ") && !file && (strong || looksRandom("", groups))
}

func bareValue(before string, groups []string) bool {
	name, operator, v := groups[1], groups[2], strings.TrimRight(value(groups), ",;.)}")
	if !holdsSecret(before, name) || !notPlaceholder("", groups) || len(v) < 4 || strings.HasPrefix(v, "=") {
		return false
	}
	// A shell has no pointers and no negation in a variable's value.
	if variable := operator == "=" && name == strings.ToUpper(name); expression(v) && (!variable || !text.HasAnyPrefix(v, "!", "*", "&")) {
		return false
	}
	if looksRandom("", []string{v}) {
		return isPassword(name) || len(v) >= 8
	}
	// A plain word is a secret only in a setting, never in code or a sentence.
	setting := operator == "=" && (name == strings.ToUpper(name) || isPassword(name)) || operator == ": " && isPassword(name) && startsLine(before)
	word := strings.ToLower(v)
	return setting && v == value(groups) && (isPassword(name) || len(v) >= 12) &&
		!text.ContainsAny(word, "password", "passwd", "token", "secret_", "_key") &&
		!strings.Contains(" string true false null none required optional boolean ", " "+word+" ")
}

// defaultValue rules out a list of names, which also has a comma after each.
func defaultValue(before string, groups []string) bool {
	line := lowerASCII(before[max(0, len(before)-60):])
	call := line[:max(0, strings.LastIndexByte(line, '('))]
	switch strings.TrimSpace(groups[2]) {
	case ",", "{":
		if !endsWithAny(call, "env", "environ.get", "fetch", "property", "default", "config", "define") {
			return false
		}
	case "==", "===", "!=", "!==":
		if strings.HasSuffix(lowerASCII(groups[1]), "key") && len(value(groups)) < 16 {
			return false
		}
	case "(":
		if !endsWithAny(line, "set", "with", ".", "set_") || strings.Contains(value(groups), " ") {
			return false
		}
	}
	return quotedValue(before, groups)
}

// shellDefault is for ${NAME:-value} and ${name:value}.
func shellDefault(before string, groups []string) bool {
	owner := before[max(0, len(before)-60):]
	opening := strings.LastIndex(owner, "${")
	return opening >= 0 && run(owner[opening+2:], "_.-") == owner[opening+2:] && quotedValue(before, groups)
}

// inStatement tells SQL from a sentence that quotes something after the word "password".
func inStatement(before string, groups []string) bool {
	statement := lowerASCII(before[max(0, len(before)-100):])
	return notPlaceholder("", groups) && (!text.HasAnyPrefix(groups[0], "pass", "Pass") ||
		text.ContainsAny(statement, "alter ", "create ", "user ", "role ") && value(groups)[0] != ' ')
}

// afterPassFlag is for OpenSSL's -passin pass:value.
func afterPassFlag(before string, groups []string) bool {
	return endsWithAny(before, "-pass ", "-passin ", "-passout ", "-password ") && notPlaceholder("", groups)
}

// secondOfPair is for a user and a password that are passed together.
func secondOfPair(_ string, groups []string) bool { return couldBePassword(value(groups)) }

func startsLine(before string) bool {
	line := before[max(0, len(before)-200):]
	line = line[strings.LastIndexByte(line, '\n')+1:]
	return !strings.Contains(strings.TrimLeft(line, " \t-+"), " ")
}

// expression is true for code or a path: a call, an index, or dotted names.
func expression(v string) bool {
	if text.HasAnyPrefix(v, "/", "./", "~/", "[", "(", "&", "*", "!", `\`, "http") {
		return true
	}
	head := strings.IndexAny(v, "([.")
	return head > 0 && head < 24 && strings.Trim(lowerASCII(v[:head]), "abcdefghijklmnopqrstuvwxyz_:") == "" &&
		(v[head] != '.' || !strings.ContainsFunc(v[head:], unicode.IsDigit) || strings.Contains(v, "()"))
}

// afterFlag is for a value that only a space ties to a flag or a variable.
func afterFlag(before string, groups []string) bool {
	before = before[max(0, len(before)-60):]
	name := before[strings.LastIndexAny(before, " \t\n")+1:] + strings.Fields(groups[0])[0]
	return strings.HasPrefix(name, "--") && looksRandom("", groups) ||
		(name == strings.ToUpper(name) || strings.Contains(name, "secret_")) && opaque("", groups)
}

// opaque is for a place where names, versions and phrases stand as often as secrets do.
func opaque(_ string, groups []string) bool {
	v := value(groups)
	return looksRandom("", groups) && len(v) >= 10 && !strings.ContainsAny(v, "_-/. ") && !expression(v)
}

// randomAfter finds a generated value shortly after a word such as "token",
// whatever syntax or sentence stands between.
func randomAfter(s string, start int) (span, bool) {
	const reach, sample = 48, 128
	inValue := func(b byte) bool { return alphanumeric(b) || strings.IndexByte("+/_-", b) >= 0 }
	for at, lines := start, 0; at < min(len(s), start+reach) && lines < 2; at++ {
		end := at
		for end < min(len(s), at+sample) && inValue(s[end]) {
			end++
		}
		// A file's name goes on after a dot, and go.sum's hashes follow h1.
		named := end+1 < len(s) && s[end] == '.' && alphanumeric(s[end+1]) || strings.HasSuffix(s[:at], "h1:")
		if at > start && !named && generated(s[at:end]) {
			for end < len(s) && inValue(s[end]) {
				end++
			}
			return span{at, end}, true
		}
		if at = end; at < len(s) && s[at] == '\n' {
			lines++
		}
	}
	return span{}, false
}

// generated is true for a long value of both letter cases and digits, in no
// order. A hash or a uuid has one case, and a name or a path has words.
func generated(v string) bool {
	if len(v) < 20 || text.HasAnyPrefix(v, "sha256", "sha384", "sha512", "toolu_", "msg_", "req_") {
		return false
	}
	var lower, upper int
	for i := range len(v) {
		if v[i] >= 'a' && v[i] <= 'z' {
			lower++
		} else if v[i] >= 'A' && v[i] <= 'Z' {
			upper++
		}
	}
	return 3*changes(v) >= len(v) && 7*min(lower, upper) >= len(v) && (2*inWords(v) < len(v) || numbers(v) >= 3)
}

// inWords counts the letters in what could be the words of a name: two small
// letters or more, with a vowel, and the capital before them.
func inWords(v string) (count int) {
	for run := range strings.FieldsFuncSeq(v, func(r rune) bool { return r < 'a' || r > 'z' }) {
		if len(run) >= 2 && (strings.ContainsAny(run, "aeiouy") || len(run) > 3) {
			count += len(run) + 1
		}
	}
	return count
}

// passwordBefore finds the password in Go's user:password@tcp(host).
func passwordBefore(s string, start int) (span, bool) {
	from := max(0, start-maxBefore)
	word := s[from+strings.LastIndexAny(s[from:start], " \n\"'`=")+1 : start]
	_, password, found := strings.Cut(word, ":")
	return span{start - len(password), start}, found && notPlaceholder("", []string{password})
}
