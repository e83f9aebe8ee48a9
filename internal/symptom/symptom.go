// Package symptom tells whether a tool's output reports a failure that was seen before.
//
// Two failures are the same when they have the same wording and the same details.
// The details are what tells one failure of a kind from another: a port, a host,
// a status or error code, the name of what is missing. Line numbers, times,
// durations, process ids, temporary paths and hashes are part of neither.
package symptom

import (
	"slices"
	"strings"
	"unicode"
)

// Symptom identifies a failure.
type Symptom struct {
	Wording string
	Details []string
}

// Of reads an error message.
func Of(message string) Symptom {
	s := Symptom{Wording: Wording(message)}
	for line := range strings.Lines(message) {
		if Wording(line) != "" {
			s.Details = append(s.Details, details(line)...)
		}
	}
	return s
}

// String is the symptom on one line, for Parse.
func (s Symptom) String() string { return s.Wording + "|" + strings.Join(s.Details, " ") }

// Parse is the inverse of String.
func Parse(line string) Symptom {
	wording, details, _ := strings.Cut(line, "|")
	return Symptom{Wording: wording, Details: strings.Fields(details)}
}

// Wording is the words of a message in lower case, without paths, numbers, hashes
// and punctuation. An HTTP status stays.
func Wording(message string) string {
	var words []string
	for field := range strings.FieldsSeq(strings.ToLower(message)) {
		if strings.ContainsAny(field, `/\`) || isFileName(strings.Trim(field, `"'()[]:,.`+"`")) {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, isSeparator) {
			announced := len(words) > 0 && among(words[len(words)-1], "error status code http")
			if announced && isStatus(word) || !strings.ContainsFunc(word, unicode.IsDigit) {
				words = append(words, word)
			}
		}
	}
	return strings.Join(words, " ")
}

func isSeparator(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func isFileName(field string) bool {
	field, _, _ = strings.Cut(field, ":")
	dot := strings.LastIndexByte(field, '.')
	return dot > 0 && len(field)-dot <= 5
}

// Output is what a tool printed, prepared for many lookups.
type Output struct {
	// wording is that of all lines, with a space before and after each word.
	wording string
	lines   []string
	// ends has, for each line, the offset in wording at which its words end.
	ends []int
}

// Read prepares a tool's output.
func Read(output string) Output {
	var o Output
	var all strings.Builder
	for line := range strings.Lines(output) {
		words := Wording(line)
		if words == "" {
			continue
		}
		all.WriteString(" " + words)
		o.lines = append(o.lines, line)
		o.ends = append(o.ends, all.Len())
	}
	o.wording = all.String() + " "
	return o
}

// Shows reports whether the output has a symptom's wording, and on the same lines
// all of its details. A symptom that names no port is thus shown by any port.
func (o Output) Shows(s Symptom) bool {
	for from := 0; ; {
		at := strings.Index(o.wording[from:], " "+s.Wording+" ")
		if at < 0 {
			return false
		}
		from += at + 1
		first, _ := slices.BinarySearch(o.ends, from)
		last, _ := slices.BinarySearch(o.ends, from+len(s.Wording))
		if hasDetails(o.lines[first:min(last+1, len(o.lines))], s.Details) {
			return true
		}
	}
}

func hasDetails(lines, wanted []string) bool {
	var found []string
	for _, line := range lines {
		found = append(found, details(line)...)
		for _, t := range tokens(line) {
			found = append(found, t.word)
		}
	}
	for _, detail := range wanted {
		// A path may be given from another folder.
		matches := func(word string) bool { return word == detail || strings.HasSuffix(word, "/"+detail) }
		if !slices.ContainsFunc(found, matches) {
			return false
		}
	}
	return true
}
