package lean_test

import (
	"path/filepath"
	"testing"

	"kedge/config/lean"
	"kedge/internal/testbox"
)

func TestAnExcludedPathMatchesAtAnyDepth(t *testing.T) {
	for _, test := range []struct {
		pattern, path string
		want          bool
	}{
		{"secrets/", "secrets/key.pem", true},
		{"./secrets", "/repo/deploy/secrets/key.pem", true},
		{"*.sql", "db/dump.sql", true},
		{"secrets/", "no-secrets/key.pem", false},
		{"*.sql", "db/dump.sql.go", false},
	} {
		capture := lean.Capture{ExcludePaths: []string{test.pattern}}
		if got := capture.ExcludesPath(test.path); got != test.want {
			t.Errorf("%s excludes %s: got %v, want %v", test.pattern, test.path, got, test.want)
		}
	}
}

func TestAProjectIsExcludedByPathNameOrGlob(t *testing.T) {
	b := testbox.New(t)
	name := filepath.Base(b.Dir)
	for pattern, want := range map[string]bool{
		b.Dir:           true,
		b.Home:          true,
		"~/" + name:     true,
		name:            true,
		name[:2] + "*":  true,
		name + "-other": false,
	} {
		capture := lean.Capture{ExcludeProjects: []string{pattern}}
		if got := capture.Excludes(b.Dir); got != want {
			t.Errorf("%s excludes %s: got %v, want %v", pattern, b.Dir, got, want)
		}
	}
}
