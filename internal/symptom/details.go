package symptom

import (
	"path"
	"strconv"
	"strings"
	"unicode"

	"kedge/internal/text"
)

const (
	digits = "0123456789"
	quotes = "\"'`‘’“”"
	// The system hands out ports from here on, and another one each time.
	firstEphemeralPort = 32768
	lastPort           = 65535
)

// absence finds a line that says that something is missing.
var absence = []string{
	"not found", "notfound", "no such", "not find", "n't find", "to find", "no module", "no required module", "missing",
	"undefined", "unknown", "unrecognized", "not recognized", "unresolved", "not resolve", "n't resolve", "to resolve",
	"not defined", "not set", "must be set", "not exist", "n't exist", "not installed", "to locate", "not load",
	"not open", "n't open", "not import", "no matching", "no rule to make", "enoent", "keyerror",
}

// token is a word of a line, in lower case and without the punctuation around it.
type token struct {
	word string
	// before and after are the words on either side.
	before, after string
	quoted        bool
}

func tokens(line string) []token {
	splits := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("=,;<>{}[", r) }
	line = strings.ReplaceAll(strings.ToLower(line), `\`, "/")
	var all []token
	for field := range strings.FieldsFuncSeq(line, splits) {
		word := strings.TrimRight(strings.TrimLeft(field, quotes+"("), quotes+")].:!?-")
		if word == "" {
			continue
		}
		t := token{word: word, quoted: strings.IndexAny(field, quotes) == 0}
		if len(all) > 0 {
			t.before = all[len(all)-1].word
			all[len(all)-1].after = word
		}
		all = append(all, t)
	}
	return all
}

// details lists what sets the failure on a line apart from others with its wording.
func details(line string) []string {
	var found []string
	missing := text.ContainsAny(strings.ToLower(line), absence...)
	for _, t := range tokens(line) {
		if strings.HasSuffix(t.word, "…") {
			// The message was cut short here.
			continue
		}
		host, port := t.address()
		switch {
		case host != "" || port != "":
			found = append(found, addressDetails(host, port)...)
		case t.isCode():
			found = append(found, t.word)
		case missing && t.isName():
			found = append(found, nameOf(t.word))
		}
	}
	return found
}

// address reads a URL, a host and port, or a port alone. A file and line is none.
func (t token) address() (host, port string) {
	if isNumber(t.word) && (t.before == "port" || isIPv4(t.before)) {
		return "", t.word
	}
	_, authority, isURL := strings.Cut(t.word, "://")
	if isURL {
		authority, _, _ = strings.Cut(authority, "/")
		authority = authority[strings.LastIndexByte(authority, '@')+1:]
	} else {
		authority = t.word
	}
	colon := strings.LastIndexByte(authority, ':')
	if colon < 0 || !isNumber(authority[colon+1:]) {
		if isURL {
			return authority, ""
		}
		return "", ""
	}
	host = authority[:colon]
	introduced := among(t.before, "tcp tcp4 tcp6 udp to host server address econnrefused econnreset etimedout")
	// "At" and "on" come before a place in a file too, which has a dot or is a Makefile or the like.
	service := among(t.before, "at on") && !strings.ContainsAny(host, "./:") && !strings.HasSuffix(host, "file")
	if isURL || isLocal(host) || isIPv4(host) || service || introduced && !strings.ContainsAny(host, "/:") {
		return host, authority[colon+1:]
	}
	return "", ""
}

// addressDetails leaves out an IP address, since a container gets another at each start.
func addressDetails(host, port string) []string {
	var found []string
	if !isLocal(host) && !isIPv4(host) && !isGenerated(host) {
		found = append(found, host)
	}
	number, _ := strconv.Atoi(port)
	switch {
	case number == 0 || number > lastPort:
	case number >= firstEphemeralPort:
		found = append(found, ":ephemeral")
	default:
		found = append(found, ":"+port)
	}
	return found
}

func isLocal(host string) bool {
	return host == "" || host == "*" || strings.HasPrefix(host, "::") || strings.Contains(host, "localhost")
}

func isIPv4(word string) bool {
	return strings.Count(word, ".") == 3 && strings.Trim(word, digits+".") == ""
}

// isCode is true for a status, an error number, and a compiler's or a database's code such as TS2304.
func (t token) isCode() bool {
	if !isNumber(t.word) {
		letters := strings.TrimRight(t.word, digits)
		prefix := strings.TrimSuffix(letters, "-")
		numbered := len(t.word)-len(letters) >= 3 && len(t.word)-len(letters) <= 5
		named := prefix != "" && len(prefix) <= 3 && !strings.ContainsFunc(prefix, isNotLetter)
		return numbered && named && (t.before == "" || among(t.before, "error code warning"))
	}
	if among(t.after, "ms s sec seconds milliseconds bytes") {
		return false
	}
	if among(t.before, "status code statuscode status_code errno error sqlstate signal") {
		return len(t.word) <= 5
	}
	reported := among(t.before, "returned responded response received got with of failed")
	return isStatus(t.word) && (reported || strings.HasPrefix(t.before, "http"))
}

// isName is true for a word that may name what is missing, and that the wording does not hold whole.
func (t token) isName() bool {
	// A message also says where it comes from, or where it looked.
	place := among(t.before, "from in at by") || t.after == "line" || isNumber(t.after) || hasLineNumber(t.word)
	temporary := text.ContainsAny("/"+t.word, "/tmp", "/temp/", "/var/folders/")
	if place || temporary || strings.IndexAny(t.word, digits) == 0 || isGenerated(nameOf(t.word)) {
		return false
	}
	plain := !strings.ContainsFunc(t.word, isNotLetter)
	compound := strings.ContainsAny(t.word, "/._-"+digits) && strings.ContainsFunc(t.word, unicode.IsLetter)
	return t.quoted || compound || plain && t.after == ""
}

func hasLineNumber(word string) bool {
	rest := strings.TrimRight(word, digits)
	return rest != word && (strings.HasSuffix(rest, ":") || strings.HasSuffix(rest, "("))
}

// nameOf takes the last part of an absolute path, whose start depends on the checkout.
func nameOf(word string) string {
	if text.HasAnyPrefix(word, "/", "~") || strings.Contains(word, ":/") {
		return path.Base(word)
	}
	for text.HasAnyPrefix(word, "./", "../") {
		_, word, _ = strings.Cut(word, "/")
	}
	return word
}

// isGenerated is true for a name with a hash, a time or a process id in it.
func isGenerated(name string) bool {
	for part := range strings.FieldsFuncSeq(name, isSeparator) {
		numbers := strings.FieldsFunc(part, unicode.IsLetter)
		hexadecimal := len(numbers) > 0 && strings.Trim(part, digits+"abcdef") == ""
		if len(part) >= 6 && (hexadecimal || len(numbers) > 1) || len(numbers) > 0 && len(numbers[0]) >= 4 {
			return true
		}
	}
	return false
}

func isNotLetter(r rune) bool { return !unicode.IsLetter(r) }

func isNumber(word string) bool { return word != "" && strings.Trim(word, digits) == "" }

func isStatus(word string) bool { return len(word) == 3 && (word[0] == '4' || word[0] == '5') }

// among reports whether a word is one of those in a list with spaces between them.
func among(word, list string) bool { return word != "" && strings.Contains(" "+list+" ", " "+word+" ") }
