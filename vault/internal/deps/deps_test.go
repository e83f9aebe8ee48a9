package deps

import (
	"testing"

	"kedge/internal/ecosystem"
)

func TestEveryEcosystemHasAReader(t *testing.T) {
	for _, e := range ecosystem.All {
		if readers[e.Name] == nil {
			t.Errorf("no file registers a reader for %s", e.Name)
		}
	}
}
