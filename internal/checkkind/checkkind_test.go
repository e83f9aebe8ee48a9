package checkkind_test

import (
	"strings"
	"testing"

	"kedge/internal/checkkind"
)

// A premise without words is stored with these, and is known by them later.
func TestWord(t *testing.T) {
	for _, c := range []struct{ kind, file, key, value, want string }{
		{"exists", "src/*.{go,c}", "", "", "src/*.{go,c} exists"},
		{"absent", "a", "", "", "a does not exist"},
		{"contains", "a", "", "f(\n  {key})", "a contains `f( {key})`"},
		{"lacks", "a", "", "x", "a lacks `x`"},
		{"key", "a", "b.c", "1", "a has b.c: 1"},
		{"dependency", "", "react", "", "the project depends on react"},
		{"until", "", "", "2030-01-02", "it is not past 2030-01-02"},
		{"conclusion", "", "", "7k3m", "conclusion 7k3m stands"},
	} {
		kind, _ := checkkind.Named(c.kind)
		if got := kind.Word(c.file, c.key, c.value); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestUsageJoinsKindsThatTakeTheSameFields(t *testing.T) {
	if usage := checkkind.Usage(); !strings.HasPrefix(usage, "exists or absent (file), contains or lacks (file, value), key (") {
		t.Error(usage)
	}
}
