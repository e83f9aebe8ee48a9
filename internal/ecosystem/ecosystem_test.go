package ecosystem_test

import (
	"testing"

	"kedge/internal/ecosystem"
)

func TestOfManifest(t *testing.T) {
	for file, want := range map[string]string{
		"go.mod": "Go", "tools/go.mod": "Go", "algo.mod": "", "apps/web/package.json": "JavaScript", "package-lock.json": "",
		"dev-requirements.txt": "Python", "api/requirements/base.txt": "Python", "base.txt": "", "requirements/old/base.txt": "",
	} {
		got := ""
		if e := ecosystem.OfManifest(file); e != nil {
			got = e.Name
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
