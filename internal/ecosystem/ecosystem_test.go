package ecosystem_test

import (
	"testing"

	"kedge/internal/ecosystem"
)

func TestOfManifest(t *testing.T) {
	for file, want := range map[string]string{
		"go.mod": "Go", "tools/go.mod": "Go", "algo.mod": "", "apps/web/package.json": "JavaScript", "package-lock.json": "",
		"dev-requirements.txt": "Python", "api/requirements/base.txt": "Python", "base.txt": "", "requirements/old/base.txt": "",
		"api/Api.csproj": "NuGet", "build.gradle.kts": "Gradle", "settings.gradle": "", "mix.exs": "Mix",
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

func TestOfVersionFile(t *testing.T) {
	for file, want := range map[string]string{
		"go.work": "Go", "web/yarn.lock": "JavaScript", "gradle/libs.versions.toml": "Gradle", "build.gradle": "", "README.md": "", "": "",
	} {
		got := ""
		if e := ecosystem.OfVersionFile(file); e != nil {
			got = e.Name
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
