package guard_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"kedge/internal/guard"
)

func TestRunPassesResultsThrough(t *testing.T) {
	for _, want := range []error{nil, io.EOF} {
		got := guard.Run(func() error { return want })
		if !errors.Is(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}

func TestRunCatchesPanics(t *testing.T) {
	tests := []struct {
		name  string
		value any
		want  string
	}{
		{"a string", "boom", "boom"},
		{"an error", io.EOF, "EOF"},
		{"nil", nil, "panic called with nil argument"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			err := guard.Run(func() error { panic(test.value) })
			caught, ok := errors.AsType[*guard.PanicError](err)
			if !ok {
				t.Fatalf("got %v, want a PanicError", err)
			}
			if !strings.HasPrefix(caught.Error(), "a bug in kedge, which is worth reporting: "+test.want) {
				t.Errorf("got %q, want it to report %q", caught, test.want)
			}
			if !strings.Contains(caught.Error(), "guard_test.go") {
				t.Errorf("the message does not show where the panic began:\n%s", caught)
			}
		})
	}
}
