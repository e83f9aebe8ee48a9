package words_test

import (
	"slices"
	"testing"

	"kedge/internal/words"
)

func TestFormsOfAWordHaveOneRoot(t *testing.T) {
	for one, other := range map[string]string{
		"retry": "the retries", "pin": "pinned", "cache": "Caching", "job locks": "lockJobs", "process": "processes",
	} {
		if a, b := words.Roots(one), words.Roots(other); len(a) == 0 || !slices.Equal(a, b) {
			t.Errorf("%q gave %q, and %q gave %q", one, a, other, b)
		}
	}
	if slices.Equal(words.Roots("config"), words.Roots("conflict")) {
		t.Error("two words have one root")
	}
}
