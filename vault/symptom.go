package vault

import (
	"strings"
	"unicode"
)

// Symptom is an error message without what changes from one time to the next:
// paths, numbers, hashes, letter case and punctuation.
func Symptom(message string) string {
	var words []string
	for field := range strings.FieldsSeq(strings.ToLower(message)) {
		if strings.ContainsAny(field, `/\`) || isFileName(strings.Trim(field, `"'()[]:,.`+"`")) {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if !strings.ContainsFunc(word, unicode.IsDigit) {
				words = append(words, word)
			}
		}
	}
	return strings.Join(words, " ")
}

func isFileName(field string) bool {
	field, _, _ = strings.Cut(field, ":")
	dot := strings.LastIndexByte(field, '.')
	return dot > 0 && len(field)-dot <= 5
}
