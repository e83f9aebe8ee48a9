package check

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"kedge/vault"
	"kedge/vault/internal/source"
)

// notCheckedOut is the content of a file that is listed and cannot be read.
const notCheckedOut = "\x00"

// projectTree is a project in memory that counts its reads.
type projectTree struct {
	files fstest.MapFS
	reads map[string]int
}

func (p projectTree) Read(name string) ([]byte, error) {
	p.reads[name]++
	data, err := p.files.ReadFile(name)
	if strings.HasSuffix(string(data), notCheckedOut) {
		return nil, errors.New(name + " is outside this sparse checkout")
	}
	return data, err
}

func (p projectTree) List(dir string) (names []string, err error) {
	entries, err := p.files.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() {
			name += "/"
		}
		names = append(names, name)
	}
	return names, err
}

func (p projectTree) Stat(name string) error {
	_, err := fs.Stat(p.files, name)
	return err
}

func (p projectTree) Ignored(context.Context) ([]string, error) { return nil, nil }

// projectOf takes names and contents in turn.
func projectOf(files []string, respell func(string) string) projectTree {
	tree := projectTree{fstest.MapFS{}, map[string]int{}}
	for i := 0; i < len(files); i += 2 {
		tree.files[files[i]] = &fstest.MapFile{Data: []byte(respell(files[i+1]))}
	}
	return tree
}

func asWritten(content string) string { return content }

func asOnWindows(content string) string { return "\uFEFF" + strings.ReplaceAll(content, "\n", "\r\n") }

// dependencyCase is a project, and lines of the form "key | value | file | verdict | words found".
type dependencyCase struct {
	name   string
	files  []string
	checks []string
}

func runDependencyCases(t *testing.T, cases []dependencyCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			for _, respell := range []func(string) string{asWritten, asOnWindows} {
				files := source.New(t.Context(), projectOf(c.files, respell))
				for _, line := range c.checks {
					fields := append(strings.Split(line, "|"), "")
					for i := range fields {
						fields[i] = strings.TrimSpace(fields[i])
					}
					r := run(files, vault.Check{Kind: vault.CheckDependency, Key: fields[0], Value: vault.Loose(fields[1]), File: fields[2]})
					got := string(r.verdict)
					if r.plausible {
						got = "undecided"
					}
					if got != fields[3] || !strings.Contains(r.found, fields[4]) {
						t.Errorf("%s: got %s (%s)", line, got, r.found)
					}
				}
			}
		})
	}
}

func lockedPackages(entries ...string) (lock string) {
	for _, entry := range entries {
		fields := append(strings.SplitN(entry, " ", 3), "")
		lock += "[[package]]\nname = \"" + fields[0] + "\"\nversion = \"" + fields[1] + "\"\n" + fields[2] + "\n"
	}
	return lock
}

func TestDependencyVerdicts(t *testing.T) {
	runDependencyCases(t, []dependencyCase{
		{"an unlocked range", []string{"package.json", `{"dependencies": {"a": "^1.2.0", "b": "latest"}}`}, []string{
			"a | <2 | | holds", "a | >=2 | | broken", "a | <1.5 | | undecided | no lock file",
			"b | <2 | | undecided | no version", "b | | | holds", "b | * | | holds", "c | | | broken",
		}},
		{"a reference that may be for other projects", []string{
			"a.csproj", `<Project Sdk="Microsoft.NET.Sdk"/>`, "Directory.Build.props",
			`<Project><ItemGroup Condition="'$(IsTestProject)' == 'true'"><PackageReference Include="Acme.Log" Version="1.0"/></ItemGroup></Project>`,
		}, []string{"Acme.Log | | | undecided | condition"}},
		{"a version that is managed and not used", []string{"pom.xml", `<project><groupId>g</groupId><artifactId>p</artifactId><dependencyManagement>
			<dependencies><dependency><groupId>g</groupId><artifactId>a</artifactId><version>1</version></dependency></dependencies>
			</dependencyManagement></project>`,
		}, []string{"g:a | | | undecided"}},
		{"packages that disagree", []string{
			"web/package.json", `{"dependencies": {"a": "1.0.0"}}`, "admin/package.json", `{"dependencies": {"a": "2.0.0"}}`,
		}, []string{"a | <2 | | undecided | give `file`", "a | <3 | | holds", "a | >2 | | broken", "a | <2 | web | holds", "a | <2 | ad*/package.json | broken"}},
		{"another language", []string{"package.json", `{"dependencies": {"redis": "4.0.0"}}`, "requirements.txt", "redis==5.0\n", "mix.exs", "{:redis}"},
			[]string{"redis | <5 | | holds", "redis | >=5 | | holds", "redis | >=6 | | unchecked | mix.exs"}},
		{"only a manifest that is not read", []string{"mix.exs", `{:plug, "~> 1.0"}`, "Dockerfile", "FROM x"}, []string{
			"plug | | | unchecked | does not read", "ecto | | | unchecked", "plug | | mix.exs | unchecked", "plug | | Dockerfile | unchecked | does not read",
		}},
		{"a move to a manifest that is not read", []string{"requirements.txt", "six==1.0\n", "setup.py", `install_requires=["Typing_Extensions", "six"]`}, []string{
			"typing-extensions | | | unchecked | setup.py", "typing-extensions | | requirements.txt | unchecked", "flask | | | broken",
			"six | <2 | | undecided | give `file`", "six | | | holds", "six | <2 | requirements.txt | holds",
		}},
		{"a manifest that is not checked out", []string{"web/package.json", `{"dependencies": {"a": "1.0.0"}}`, "api/package.json", notCheckedOut},
			[]string{"b | | | unchecked | sparse", "a | >1 | | unchecked", "a | <2 | | undecided", "a | <2 | web | holds"}},
		{"a lock that is not checked out", []string{"package.json", `{"dependencies": {"a": "^1"}}`, "yarn.lock", notCheckedOut},
			[]string{"a | <1.5 | | unchecked | sparse", "a | | | holds"}},
		{"a lock as the file", []string{"package.json", `{"dependencies": {"ant": "^1"}}`, "yarn.lock", "ant@^1:\n  version \"1.2.0\"\nbee@^1:\n  version \"1.0.0\"\n"},
			[]string{"ant | <1.5 | yarn.lock | holds", "bee | | yarn.lock | unchecked", "cat | | yarn.lock | broken"}},
		{"any depth", []string{"a/b/c/d/e/f/g/go.mod", "module m\nrequire x.io/a v1.0.0\n"}, []string{"x.io/a | <2 | | holds"}},
	})
}

func TestGoDependencies(t *testing.T) {
	runDependencyCases(t, []dependencyCase{
		{"replacements", []string{"go.mod", `module m
require (
	x.io/a v1.0.0
	x.io/b v1.0.0
	x.io/c v1.0.0
	x.io/d v1.0.0
)
replace x.io/a v1.0.0 => x.io/a v1.5.0
replace x.io/a => x.io/a v1.9.0
replace x.io/b => y.io/fork v1.3.0
replace x.io/c => ../c
exclude x.io/d v1.0.0
`}, []string{
			"x.io/a | 1.5.0 | | holds", "x.io/b | <1.2 | | unchecked | y.io/fork", "x.io/b | | | holds", "y.io/fork | 1.3.0 | | holds",
			"x.io/c | <2 | | unchecked | ../c", "x.io/d | 1.0.0 | | unchecked | excludes",
		}},
		{"a workspace", []string{
			"go.work", "go 1.22\nuse (\n./api\n./cli\n)\nreplace x.io/b => x.io/b v1.7.0\n",
			"api/go.mod", "module x.io/api\nrequire (\nx.io/a v1.0.0\nx.io/b v1.0.0\nx.io/cli v1.0.0\n)\nreplace x.io/b => x.io/b v1.1.0\n",
			"cli/go.mod", "module x.io/cli\nrequire x.io/a v1.4.0\n",
			"tools/go.mod", "module x.io/tools\nrequire x.io/a v1.1.0\n",
		}, []string{"x.io/a | 1.4.0 | api | holds", "x.io/a | 1.1.0 | tools | holds", "x.io/b | 1.7.0 | | holds | go.work", "x.io/cli | 1.0.0 | | unchecked"}},
	})
}

func TestJavaScriptDependencies(t *testing.T) {
	const npmLock = `{"packages": {"node_modules/a": {"version": "1.1.0"}}}`
	const pnpmLock = "importers:\n  .:\n    dependencies:\n      a:\n        version: 1.9.0\n      b:\n        version: 1.0.0\n"
	both := func(manifest string) []string {
		return []string{"package.json", manifest, "package-lock.json", npmLock, "pnpm-lock.yaml", pnpmLock}
	}
	runDependencyCases(t, []dependencyCase{
		{"the named manager", both(`{"packageManager": "npm@10.0.0", "dependencies": {"a": "^1"}}`), []string{"a | 1.1.0 | | holds"}},
		{"a manager with no lock", both(`{"packageManager": "yarn@4.0.0", "dependencies": {"a": "^1"}}`), []string{"a | 1.1.0 | | undecided | no lock"}},
		{"the lock that satisfies", both(`{"dependencies": {"a": "^1.5"}}`), []string{"a | 1.9.0 | | holds"}},
		{"the lock that has everything", both(`{"dependencies": {"a": "^1", "b": "^1"}}`), []string{"a | 1.9.0 | | holds"}},
		{"nothing to choose", both(`{"dependencies": {"a": "^1"}}`), []string{"a | <1.5 | | undecided | nothing says", "a | <2 | | holds"}},
		{"stale locks", both(`{"dependencies": {"a": "^2"}}`), []string{"a | <2 | | broken | package.json"}},
		{"a binary lock", []string{"package.json", `{"dependencies": {"a": "^1"}}`, "bun.lockb", "x", "package-lock.json", npmLock},
			[]string{"a | <1.5 | | undecided", "a | <2 | | holds"}},
		{"npm's first format", []string{"package.json", `{"dependencies": {"a": "^1", "b": "npm:c@^2"}}`,
			"package-lock.json", `{"dependencies": {"a": {"version": "1.1.0"}, "b": {"version": "npm:c@2.2.0"}}}`,
		}, []string{"a | 1.1.0 | | holds", "c | 2.2.0 | | holds", "b | <3 | | unchecked | from c", "b | | | holds"}},
		{"an npm workspace", []string{
			"package.json", `{"workspaces": ["apps/*"]}`,
			"apps/old/package.json", `{"dependencies": {"a": "*"}}`, "apps/new/package.json", `{"dependencies": {"a": "*"}}`,
			"docs/package.json", `{"dependencies": {"a": "^2"}}`,
			"package-lock.json", `{"packages": {"node_modules/a": {"version": "2.1.0"}, "apps/old/node_modules/a": {"version": "1.1.0"}}}`,
		}, []string{"a | 1.1.0 | apps/old | holds", "a | 2.1.0 | apps/new | holds", "a | 2.1.0 | docs | undecided"}},
		{"a pnpm workspace", []string{
			"package.json", `{"pnpm": {"overrides": {"c": "3.0.0", "other>a": "9.0.0"}}}`,
			"pnpm-workspace.yaml", "packages: ['apps/*']\ncatalog:\n  a: ^1.0.0 # shared\ncatalogs:\n  next:\n    b: ^2.0.0\n",
			"apps/web/package.json", `{"dependencies": {"a": "catalog:", "b": "catalog:next", "c": "^1", "d": "workspace:*", "e": "npm:@s/f@^1", "g": "catalog:"}}`,
			"pnpm-lock.yaml", "---\nimporters:\n  .: {}\n---\nimporters:\n  apps/web:\n    dependencies:\n      a: {version: 1.4.0(b@2.0.0)}\n" +
				"      c: {version: 3.0.0}\n      d: {version: 'link:../d'}\n      e: {version: '@s/f@1.2.0'}\n",
		}, []string{
			"a | 1.4.0 | | holds", "b | ^2 | | holds | pnpm-workspace.yaml", "c | <2 | | broken", "d | <2 | | unchecked", "@s/f | 1.2.0 | | holds", "g | <2 | | unchecked | catalog",
		}},
		{"peers", []string{
			"package.json", `{"devDependencies": {"a": "^2", "b": "^2"}}`, "pnpm-workspace.yaml", "packages: [lib]\n",
			"lib/package.json", `{"peerDependencies": {"a": "*", "b": ">=1"}}`,
			"pnpm-lock.yaml", "importers:\n  lib:\n    dependencies:\n      a: {version: 1.0.0}\n",
		}, []string{"a | <2 | | undecided", "b | <2 | | broken"}},
		{"pnpm's old format", []string{"package.json", `{"dependencies": {"a": "^1"}}`, "pnpm-lock.yaml", "lockfileVersion: 5.4\ndependencies:\n  a: 1.2.0_b@2.0.0\n"},
			[]string{"a | 1.2.0 | | holds"}},
		{"Yarn 1", []string{
			"package.json", `{"workspaces": {"packages": ["web"]}, "dependencies": {"@s/a": "^1.0.0"}, "resolutions": {"**/b": "2.0.0"}}`,
			"web/package.json", `{"dependencies": {"@s/a": ">=1", "b": "^1"}}`,
			"yarn.lock", "# yarn lockfile v1\n\n\"@s/a@>=1\", \"@s/a@^2\":\n  version \"2.3.0\"\n\n\"@s/a@^1.0.0\":\n  version \"1.1.0\"\n\nb@2.0.0, b@^1:\n  version \"2.0.0\"\n",
		}, []string{"@s/a | 1.1.0 | package.json | holds", "@s/a | 2.3.0 | web | holds", "b | <2 | | broken"}},
		{"later Yarn", []string{
			"package.json", `{"dependencies": {"a": "^1", "b": "^1", "c": "patch:c@npm%3A1.0.1#~/c.patch", "d": "npm:e@^1"}, "resolutions": {"b": "^2"}}`,
			"yarn.lock", "__metadata:\n  version: 8\n\n? \"a@npm:^1, a@npm:^1.1\"\n:\n  version: 1.2.0\n\n\"b@npm:^2\":\n  version: 2.5.0\n\n" +
				"\"c@npm:1.0.1\":\n  version: 1.0.1\n\n\"d@npm:e@^1\":\n  version: 1.3.0\n",
		}, []string{"a | 1.2.0 | | holds", "b | 2.5.0 | | holds", "c | 1.0.1 | | holds", "e | 1.3.0 | | holds"}},
		{"a Bun workspace", []string{
			"package.json", `{"workspaces": {"packages": ["apps/*"], "catalog": {"a": "^2"}}}`,
			"apps/old/package.json", `{"name": "@s/old", "dependencies": {"a": "*"}}`, "apps/new/package.json", `{"name": "new", "dependencies": {"a": "catalog:"}}`,
			"bun.lock", "{\"packages\": {\n// hoisted\n\"a\": [\"a@2.1.0\"], \"@s/old/a\": [\"a@1.1.0\"],},}",
		}, []string{"a | 1.1.0 | apps/old | holds", "a | 2.1.0 | apps/new | holds"}},
		{"overrides without a lock", []string{
			"package.json", `{"workspaces": ["web"], "devDependencies": {"c": "3.0.0"}, "overrides": {"a": {".": "2.0.0"}, "b@1.0": "2.0.0", "c": "$c", "x": {"d": "9.0.0"}}}`,
			"web/package.json", `{"dependencies": {"a": "^1", "b": "^1", "c": "^1", "d": "^1"}}`,
		}, []string{"a | <2 | | broken", "b | <2 | | undecided", "c | 3.0.0 | web | holds", "d | <2 | | holds"}},
		{"another manager's overrides", []string{"package.json", `{"dependencies": {"a": "^1"}, "resolutions": {"a": "2.0.0"}}`, "package-lock.json", npmLock},
			[]string{"a | 1.1.0 | | holds"}},
		{"a move to git", []string{"package.json", `{"dependencies": {"a": "acme/a#main"}}`, "package-lock.json", npmLock}, []string{"a | <2 | | unchecked | acme/a"}},
	})
}

func TestPythonDependencies(t *testing.T) {
	const project = "[project]\nname = \"shop\"\ndependencies = [\"a>=1\"]\n"
	runDependencyCases(t, []dependencyCase{
		{"includes and constraints", []string{
			"requirements.txt", "-r deps/base.txt # shared\n--constraint=pins.txt\n--index-url https://x.test/simple\nb>=1\nd>=1\ne==1\n",
			"deps/base.txt", "-r ../requirements.txt\nA[x] == 1.2 \\\n  --hash=sha256:00\n-e git+https://x.test/g.git#egg=g\n",
			"pins.txt", "b==1.4\nc==1.0\nd<2\ne==2\n",
		}, []string{
			"a | 1.2.0 | requirements.txt | holds", "b | 1.4.0 | | holds | pins.txt", "c | | | broken", "d | ^1 | | holds", "e | 1 | | unchecked | conflict",
			"g | | | holds", "g | <2 | | unchecked",
		}},
		{"an include that is not here", []string{"requirements.txt", "-r https://x.test/more.txt\na>=1,<2\n"}, []string{"b | | | unchecked", "a | | | holds"}},
		{"constraints that are not here", []string{"requirements.txt", "-c gone.txt\na>=1\n"}, []string{"b | | | broken", "a | <2 | | unchecked | gone.txt"}},
		{"markers", []string{"requirements.txt", "-c c.txt\na==1.0; python_version < '3.10'\na; python_version >= '3.10'\nb>=1\n", "c.txt", "b==1.0; os_name == 'nt'\n"},
			[]string{"a | <2 | | undecided", "b | <2 | | undecided", "b | >=1 | | holds"}},
		{"short bounds", []string{"requirements.txt", "a>1.4,<2\nb~=0.4\nc<=1.4\nd==1.4.*\n"},
			[]string{"a | >=1.5 | | undecided", "b | <0.5 | | undecided", "b | <1 | | holds", "c | <1.4.1 | | holds", "d | ~1.4 | | holds"}},
		{"pip-tools", []string{"requirements.in", "a>=1\nb>=2\n", "requirements.txt", "a==1.3\n    # via -r requirements.in\nb==1.0\n"},
			[]string{"a | 1.3.0 | requirements.in | holds", "a | 1.3.0 | | holds", "b | <2 | requirements.in | broken", "b | <2 | | undecided"}},
		{"a local install", []string{"requirements.txt", "-e .[dev]\n", "pyproject.toml", project + "[project.optional-dependencies]\ndev = [\"b\"]\n"},
			[]string{"a | >=1 | requirements.txt | holds", "b | | requirements.txt | holds"}},
		{"prose", []string{"requirements.txt", "a==1\n", "docs/requirements.txt", "It must be fast.\n"}, []string{"b | | | broken"}},
		{"dynamic dependencies", []string{
			"one/pyproject.toml", "[project]\ndynamic = [\"dependencies\"]\n[tool.setuptools.dynamic]\ndependencies = {file = [\"deps.txt\"]}\n", "one/deps.txt", "a==1.0\n",
			"two/pyproject.toml", "[project]\ndynamic = [\"dependencies\"]\n",
		}, []string{"a | 1.0.0 | one | holds", "a | | two | unchecked | build step"}},
		{"two locked versions", []string{"pyproject.toml", project, "uv.lock", lockedPackages("a 1.2", "a 2.3")}, []string{"a | <2 | | undecided", "a | <3 | | holds"}},
		{"a stale lock", []string{"pyproject.toml", project, "uv.lock", lockedPackages("a 0.9")}, []string{"a | <1 | | broken"}},
		{"two locks", []string{"pyproject.toml", project, "uv.lock", lockedPackages("a 2.0"), "pdm.lock", lockedPackages("a 1.0")}, []string{"a | <2 | | undecided"}},
		{"a lock left behind", []string{"pyproject.toml", project + "[tool.uv]\npackage = false\n", "uv.lock", lockedPackages("a 2.0"), "poetry.lock", lockedPackages("a 1.0")},
			[]string{"a | <2 | | broken"}},
		{"a uv workspace", []string{
			"pyproject.toml", "[tool.uv]\noverride-dependencies = [\"b==3.0\"]\nconstraint-dependencies = [\"c<2\"]\n[tool.uv.workspace]\nmembers = [\"libs/*\"]\nexclude = [\"libs/out\"]\n",
			"libs/shop/pyproject.toml", project + "[dependency-groups]\ndev = [\"b<2\", \"c\", {include-group = \"x\"}]\n", "libs/out/pyproject.toml", project,
			"uv.lock", lockedPackages("a 1.2", "a 2.3", "b 3.0", "shop 0.1 source = {editable = \"libs/shop\"}\ndependencies = [{name = \"a\", version = \"2.3\"}]"),
		}, []string{"a | 2.3.0 | libs/shop | holds", "b | 3.0.0 | | holds | uv.lock", "c | <2 | | holds", "a | 2.3.0 | libs/out | undecided"}},
		{"Poetry", []string{
			"pyproject.toml", "[tool.poetry.dependencies]\nA_b = \"^1.0\"\nc = {git = \"x\"}\nd = [{version = \"^1\"}, {version = \"^2\"}]\n[tool.poetry.group.dev.dependencies]\ne = \"^1 || ^3\"\n",
			"poetry.lock", lockedPackages("a-b 1.6 [package.dependencies]\nz = \"*\"", "c 1.0"),
		}, []string{"a.b | 1.6.0 | | holds", "c | <2 | | unchecked", "d | <2 | | undecided", "e | ^2 | | broken"}},
		{"PDM's overrides", []string{"pyproject.toml", project + "[tool.pdm.resolution.overrides]\na = \"0.5\"\n", "pdm.lock", lockedPackages("a 0.5")}, []string{"a | 0.5.0 | | holds"}},
		{"Pipenv", []string{"Pipfile", "[packages]\na = \"*\"\n[dev-packages]\nb = {version = \"<2\"}\n", "Pipfile.lock", `{"default": {"a": {"version": "==1.2"}}}`},
			[]string{"a | 1.2.0 | | holds", "b | <2 | | holds"}},
	})
}

func TestRustDependencies(t *testing.T) {
	const registry = " source = \"registry+x\""
	runDependencyCases(t, []dependencyCase{
		{"a workspace", []string{
			"Cargo.toml", "[workspace]\nmembers = [\"crates/*\"]\nexclude = [\"fuzz\"]\n[workspace.dependencies]\nshort = {package = \"long_name\", version = \"2\"}\n",
			"crates/old/Cargo.toml", "[package]\nname = \"old\"\n[dependencies]\na = \">=1\"\nshort.workspace = true\n",
			"crates/new/Cargo.toml", "[package]\nname = \"new\"\n[target.'cfg(unix)'.build-dependencies]\na = \">=1\"\n",
			"fuzz/Cargo.toml", "[dependencies]\na = \"1\"\n",
			"Cargo.lock", lockedPackages("a 1.2.0"+registry, "a 2.3.0"+registry, "long_name 2.4.0"+registry,
				`old 0.1.0 dependencies = ["a 1.2.0", "long_name"]`, `new 0.1.0 dependencies = ["a 2.3.0 (registry+x)"]`),
		}, []string{"a | 1.2.0 | crates/old | holds", "a | 2.3.0 | crates/new | holds", "a | <2 | | undecided", "long-name | 2.4.0 | crates/old | holds", "a | 1.2.0 | fuzz | undecided"}},
		{"patches and git", []string{
			"Cargo.toml", "[dependencies]\na = \"1\"\nb = \"1\"\nc = {git = \"x\"}\nd = \"0.2\"\n[patch.crates-io]\na = {path = \"a\"}\nb = {git = \"x\"}\n",
			"Cargo.lock", lockedPackages("a 1.7.0", "b 1.1.0"+registry, "c 1.0.0"+registry, "d 0.1.0"+registry),
		}, []string{"a | 1.7.0 | | holds", "b | 1.1.0 | | undecided", "c | <2 | | unchecked", "d | <0.2 | | broken", "d | <0.3 | | holds"}},
		{"a workspace that is not checked out", []string{"Cargo.toml", notCheckedOut, "api/Cargo.toml", "[dependencies]\na.workspace = true\n"},
			[]string{"a | <2 | api | unchecked", "b | | api | unchecked"}},
	})
}

func TestOnlyTheLocksOfTheDeclaringEcosystemAreRead(t *testing.T) {
	tree := projectOf([]string{"package.json", `{"dependencies": {"a": "1"}}`, "yarn.lock", "", "Cargo.toml", "[dependencies]\nb = \"1\"\n", "Cargo.lock", ""}, asWritten)
	run(source.New(t.Context(), tree), vault.Check{Kind: vault.CheckDependency, Key: "b", Value: "<2"})
	if tree.reads["yarn.lock"] != 0 || tree.reads["Cargo.lock"] != 1 {
		t.Errorf("read %v", tree.reads)
	}
}

func TestTheRangeOfEveryDependencyHolds(t *testing.T) {
	files := source.New(t.Context(), projectOf([]string{
		"go.mod", "module m\nrequire x.io/a v1.2.4-0.20240102030405-abcdef012345\n",
		"requirements.txt", "floor>=4.2\ncap<2\nany\nfour==1.2.3.4\n",
		"web/package.json", `{"dependencies": {"split": "1.0.0", "git": "a/b"}}`, "api/package.json", `{"dependencies": {"split": "^2.1"}}`,
	}, asWritten))
	want := map[string]string{
		"x.io/a": "^1.2.4-0", "floor": ">=4.2", "cap": "<2", "any": "", "four": "^1.2.3", "split": "^2.1 || ^1.0.0", "git": "",
	}
	all := (&Judge{files: files}).Dependencies()
	if len(all) != len(want)+1 {
		t.Errorf("got %v", all)
	}
	for _, d := range all {
		r := run(files, vault.Check{Kind: vault.CheckDependency, Key: d.Name, Value: vault.Loose(d.Range())})
		if d.Range() != want[d.Name] || r.verdict != vault.Holds {
			t.Errorf("%s %q: %s (%s)", d.Name, d.Range(), r.verdict, r.found)
		}
	}
}

func TestShortName(t *testing.T) {
	for name, want := range map[string]string{"github.com/jackc/pgx/v4": "pgx", "com.google.guava:guava": "guava", "@acme/ui": "@acme/ui"} {
		if got := ShortName(name); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
