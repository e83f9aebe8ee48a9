package jsonscan

import "testing"

func TestAScannerFindsTheEndWhereverTheInputIsCut(t *testing.T) {
	for _, value := range []string{`{}`, `{"a":[{},"}"]}`, `["\"]","\\","\\\"}"]`, ` {"":""}`} {
		var scanner Scanner
		for end := range len(value) {
			if got, _, err := scanner.First(value[:end]); err == nil {
				t.Errorf("%s ended early, at %s", value, got)
			}
		}
		got, rest, err := scanner.First(value + "{}")
		if got != value || rest != "{}" || err != nil {
			t.Errorf("%s: got %s, %s and %v", value, got, rest, err)
		}
	}
}
