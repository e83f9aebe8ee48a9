package deps

import (
	"slices"
	"testing"

	"kedge/internal/ecosystem"
)

func TestEveryReaderHasARow(t *testing.T) {
	for name := range readers {
		if !slices.ContainsFunc(ecosystem.All, func(e *ecosystem.Ecosystem) bool { return e.Name == name }) {
			t.Errorf("ecosystem.All has no row for %s", name)
		}
	}
}
