package deps

import (
	"fmt"
	"testing"
)

func composerProject(asked, packages string) textTree {
	files := textTree{"composer.json": fmt.Sprintf(`{"require": {"acme/log": %q}, "require-dev": []}`, asked)}
	if packages != "" {
		files["composer.lock"] = `{"packages": [` + packages + `], "platform": []}`
	}
	return files
}

func TestComposerConstraints(t *testing.T) {
	var cases []readingCase
	for asked, want := range map[string]string{
		"~1.2":             "in >=1.2.0 <2.0.0",
		"~1.2.3":           "in >=1.2.3 <1.3.0",
		"~1":               "in >=1.0.0 <2.0.0",
		"^1.2.3":           "in >=1.2.3 <2.0.0",
		"^0.3":             "in >=0.3.0 <0.4.0",
		"^0.0.3":           "in >=0.0.3 <0.0.4",
		"^1.0|^2.0@beta":   "in >=1.0.0 <2.0.0 || >=2.0.0 <3.0.0",
		">= 1.0, <1.4":     "in >=1.0.0 <1.4.0",
		"1.2.* || v3.x":    "in >=1.2.0 <1.3.0 || >=3.0.0 <4.0.0",
		"1.0 - 2.1":        "in >=1.0.0 <2.2.0",
		"1.0 - 2.1.0":      "in >=1.0.0 <=2.1.0",
		"1.2":              "in =1.2.0",
		"1.2.3 as 2.0.0":   "in =1.2.3",
		"2.x-dev":          "in >=2.0.0 <3.0.0",
		"*":                "any",
		"@dev":             "any",
		"dev-main":         "unknown",
		"dev-fix as 1.2.3": "unknown",
		"self.version":     "unknown",
		"":                 "unknown",
	} {
		cases = append(cases, readingCase{asked, composerProject(asked, ""), want})
	}
	testReadings(t, "acme/log", cases)
}

func TestComposerLock(t *testing.T) {
	at := func(version string) string { return fmt.Sprintf(`{"name": "acme/log", "version": %q}`, version) }
	lock := `{"packages": [], "packages-dev": [` + at("1.4.0") + `]}`
	testReadings(t, "Acme/Log", []readingCase{
		{"locked", composerProject("~1.2", at("v1.9.0")), "v1.9.0"},
		{"stale", composerProject("^2.0", at("v1.9.0")), "unknown"},
		{"not locked yet", composerProject("^2.0", `{"name": "a/b"}`), "in >=2.0.0 <3.0.0"},
		{"pre-release", composerProject("^2.0@RC", at("2.0.0-RC1")), "2.0.0-RC1"},
		{"pre-release of the next major", composerProject("^1.0", at("2.0.0-beta1")), "unknown"},
		{"patch", composerProject(">2.4.6", at("2.4.6-p3")), "2.4.6-p3"},
		{"branch", composerProject("^1.0@dev", at("dev-main")), "unknown"},
		{"numbered branch", composerProject("1.x-dev", at("1.x-dev")), "unknown"},
		{"part of a framework", composerProject("^5", `{"name": "acme/all", "version": "v5.1.0", "replace": {"acme/log": "self.version"}}`), "v5.1.0"},
		{"replaced", composerProject("^5", `{"name": "fork/log", "version": "9.0.0", "replace": {"acme/log": "*"}}`), "unknown"},
		{"provided", composerProject("^5", `{"name": "fork/log", "version": "9.0.0", "provide": {"acme/log": "5.0"}}`), "unknown"},
		{"provided and installed", composerProject("^5", `{"name": "a/b", "provide": {"acme/log": "5.0"}},`+at("5.2.0")), "5.2.0"},
		{"broken lock", composerProject("^1", "{"), "unknown"},
		{"dev, mark and CRLF", textTree{"composer.json": "\ufeff{\r\n\"require-dev\": {\"ACME/log\": \"*\"}}", "composer.lock": lock}, "1.4.0"},
		{"only locked or suggested", textTree{"composer.json": `{"suggest": {"acme/log": "*"}}`, "composer.lock": lock}, ""},
		{"lock turned off", textTree{"composer.json": `{"require": {"acme/log": "*"}, "config": {"lock": false}}`, "composer.lock": lock}, "any"},
		{"replaced by the project", textTree{"composer.json": `{"require": {"acme/log": "^1"}, "replace": {"acme/log": "*"}}`}, "unknown"},
		{"merge plugin", textTree{"composer.json": `{"extra": {"merge-plugin": {"include": ["a.json"]}}}`}, "more"},
		{"broken manifest", textTree{"composer.json": `{"require": `}, "more"},
		{"lock of another project", textTree{"composer.json": `{}`, "composer.lock": lock, "a/composer.json": `{"require": {"acme/log": "*"}}`}, "any"},
		{"path package", textTree{
			"composer.json":   `{"require": {"acme/a": "*"}}`,
			"composer.lock":   `{"packages": [{"name": "acme/a", "dist": {"type": "path", "url": "./a"}},` + at("1.4.0") + `]}`,
			"a/composer.json": `{"require": {"acme/log": "^1"}}`,
		}, "1.4.0"},
	})
}

func FuzzComposer(f *testing.F) {
	f.Add("^1.2 || ~0.3.1-p2@dev", "v1.2.0-RC1")
	f.Add("1.0 - 2.1,!=1.5|3.*", "dev-main")
	f.Fuzz(func(t *testing.T, asked, locked string) {
		checkReading(t, composerProject(asked, fmt.Sprintf(`{"name": "acme/log", "version": %q}`, locked)))
	})
}
