package deps

import (
	"maps"
	"strings"
	"testing"
)

func TestOnlyTheHeadOfAPnpmLockIsParsed(t *testing.T) {
	lock := "importers:\n  .:\n    dependencies:\n      a: {version: 1.0.0}\npackages:\n  ]] not YAML\nsnapshots:\n  {{\n"
	installed, err := parsePnpmLock(lock)
	if err != nil || !maps.Equal(installed, npmInstalled{". a": "a@1.0.0"}) {
		t.Errorf("got %v, %v", installed, err)
	}
}

// A parser may refuse its input, but whatever it finds must be in the text.
func FuzzLocksAndRequirements(f *testing.F) {
	for _, seed := range []string{
		"\"@a/b@^1\", \"@a/b@^2\":\n  version \"1.0.0\"\n",
		"---\nimporters:\n  .:\n    dependencies:\n      a:\n        version: b@1.0.0(c@2)\n",
		`{"packages": {"node_modules/a": {"version": "1.0.0"}, "a": ["a@1.0.0"]}}`,
		"[[package]]\nname = \"a\"\nversion = \"1\"\ndependencies = [\"b 1.0.0\", {name = \"c\"}]\n",
		"a[b]>=1,<2; python_version < '3' \\\n --hash=x # c\n-r d.txt\n",
		"patch:a@npm%3A1.0.0#x",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, format := range npmLockFormats {
			if format.parse != nil {
				_, _ = format.parse(content)
			}
		}
		_, _ = parsePackageList(content)
		_, _ = parsePipfileLock(content)
		npmRequest(Dependency{Name: "a", key: "a"}, content, "package.json")
		installed, _ := parseYarnLock(content)
		for _, entry := range installed {
			if !strings.Contains(content, entry[1:]) {
				t.Errorf("yarn.lock does not have %q", entry)
			}
		}
		lines, _ := pipLines(content)
		for _, line := range lines {
			d, _ := pythonRequirement(line, "requirements.txt")
			if !strings.Contains(line, d.Name) || !strings.Contains(line, d.Version) {
				t.Errorf("%q does not have %s %s", line, d.Name, d.Version)
			}
		}
	})
}
