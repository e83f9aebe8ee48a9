package offer

import (
	"strings"

	"kedge/internal/lazy"
)

// Answer is one of those that a question tool returned.
type Answer struct {
	Question, Given string
	// Notes is what the person wrote beside the option that they took.
	Notes string
}

// The result of a question tool is filed as "question"="answer", "question"="answer".
var answerPattern = lazy.Regexp(`(?s)^"(.+?)"="(.*?)"(?:, |\.?\s*$|( (?:selected preview|user notes):.*?)(?:, "|$))`)

// Answers returns nil for words that are not the result of a question tool.
func Answers(words string) (answers []Answer) {
	for {
		match := answerPattern().FindStringSubmatch(words)
		if match == nil {
			return answers
		}
		_, notes, _ := strings.Cut(match[3], " user notes:")
		answers = append(answers, Answer{Question: match[1], Given: match[2], Notes: strings.TrimSpace(notes)})
		words = words[len(match[0]):]
		if match[3] != "" && words != "" {
			words = `"` + words
		}
	}
}
