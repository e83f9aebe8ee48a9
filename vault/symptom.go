package vault

import (
	"strings"
	"unicode"
)

// Symptom is an error message without what changes from one time to the next:
// paths, numbers, hashes, letter case and punctuation. An HTTP status stays.
func Symptom(message string) string {
	var words []string
	for field := range strings.FieldsSeq(strings.ToLower(message)) {
		if strings.ContainsAny(field, `/\`) || isFileName(strings.Trim(field, `"'()[]:,.`+"`")) {
			continue
		}
		for word := range strings.FieldsFuncSeq(field, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			status := len(word) == 3 && (word[0] == '4' || word[0] == '5') && len(words) > 0 && strings.Contains(" error status code http ", " "+words[len(words)-1]+" ")
			if status || !strings.ContainsFunc(word, unicode.IsDigit) {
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
