package keyfile

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"

	"kedge/internal/jsonscan"
	"kedge/vault/internal/source"
)

// folder is a tree with no subfolders.
type folder map[string]string

func (f folder) Read(name string) ([]byte, error)          { return []byte(f[name]), f.Stat(name) }
func (f folder) List(string) ([]string, error)             { return slices.Sorted(maps.Keys(f)), nil }
func (f folder) Ignored(context.Context) ([]string, error) { return nil, nil }

func (f folder) Stat(name string) error {
	if _, exists := f[name]; !exists {
		return fs.ErrNotExist
	}
	return nil
}

func open(t *testing.T, name, content string) (*File, error) {
	return Open(source.New(t.Context(), folder{name: content}), name)
}

func mustOpen(t *testing.T, name, content string) *File {
	t.Helper()
	file, err := open(t, name, content)
	if err != nil {
		t.Fatalf("%v in\n%s", err, content)
	}
	return file
}

func settingsOf(file *File) map[string]string {
	found := map[string]string{}
	file.Settings(func(key, value string) { found[key] = value })
	return found
}

func TestAFileIsReadByItsText(t *testing.T) {
	for name, content := range map[string]string{
		".eslintrc":           "// shared\n{\"a\": {\"b\": 1,},}",
		".babelrc":            `{"a": {"b": 1}}`,
		"Pipfile.lock":        `{"a": {"b": 1}}`,
		".clang-format":       "---\na:\n  b: 1\n...\n",
		"Pulumi.dev":          "# stack\na: {b: 1}\n",
		"values.yaml.example": "a:\n  b: 1\n",
		"php.ini.dist":        "[a]\nb = 1\n",
		"supervisord.conf":    "; jobs\n[a]\nb=1\n",
		"Pipfile":             "[a]\nb = 1\n",
	} {
		if got := mustOpen(t, name, content).Compare("a.b", "1"); got.Match != Same {
			t.Errorf("%s: %+v", name, got)
		}
		if Reads(name) != (name == "Pipfile") {
			t.Errorf("%s: only a known name makes a file settings", name)
		}
	}
}

func TestProseAndCodeAreNotYAML(t *testing.T) {
	for name, content := range map[string]string{
		"README":         "Status: stable\n",
		"post.md":        "---\ntitle: Hello\n---\n# Hello\n",
		"Makefile":       "all: build\n",
		"Makefile.linux": "all: build\n",
		"models.py":      "size: int\n",
		"run":            "#!/bin/sh\nretry: 1\n",
		"letter":         "Dear reader: hello\n",
		"words":          "Only words.\n",
		".prettierrc":    `{"semi": false,`,
		".empty":         "",
	} {
		if _, err := open(t, name, content); err == nil || !strings.Contains(err.Error(), "is not JSON, YAML") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLimits(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("a%d: &a%[1]d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 8))
	}
	for _, c := range []struct {
		name, content string
		want          error
	}{
		{"bomb.yaml", bomb, errAliases},
		{"cycle.yaml", "a: &a [*a]\n", jsonscan.ErrDeep},
		{"deep.yaml", strings.Repeat("[", 500) + strings.Repeat("]", 500), jsonscan.ErrDeep},
		{"chart.yaml", "{{- if .Values.on }}\na: 1\n{{- end }}\n", errTemplate},
		{"lists.tf", "a = " + strings.Repeat("[", 5000), jsonscan.ErrDeep},
		{"mismatched.tf", "a = " + strings.Repeat("(]", 5000), jsonscan.ErrDeep},
		{"blocks.tf", strings.Repeat("a {\n", 5000), jsonscan.ErrDeep},
		{"templates.tf", "a = " + strings.Repeat(`"${`, 5000), jsonscan.ErrDeep},
		{"negations.tf", "a = " + strings.Repeat("!", 50_000) + "b", errHCLOperators},
		{"large.tf", strings.Repeat("# padding\n", 110_000), errHCLSize},
	} {
		if _, err := open(t, c.name, c.content); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", c.name, err, c.want)
		}
	}
}

func TestLocalsComeFromTheWholeModule(t *testing.T) {
	module := folder{"main.tf": "module \"m\" {\n  size = local.size\n}\n", "locals.tf": "locals {\n  size = 2\n}\n"}
	match := func() Match {
		file, err := Open(source.New(t.Context(), module), "main.tf")
		if err != nil {
			t.Fatal(err)
		}
		return file.Compare("module.m.size", "2").Match
	}
	if got := match(); got != Same {
		t.Errorf("from another file: %v", got)
	}
	module["override.tf"] = "locals {\n  size = 3\n}\n"
	if got := match(); got != Unknown {
		t.Errorf("overridden: %v", got)
	}
}

func TestSettingsMeanOneValue(t *testing.T) {
	got := settingsOf(mustOpen(t, "a.yaml", "kind: Job\nn: 1\n.base: {x: 1.10}\n---\nn: 2\ntag: !Ref T\nlist: [1]\n"))
	want := map[string]string{"kind": "Job", "Job.n": "1", ".base.x": "1.10", "1.n": "2"}
	if !maps.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

// randomTree adds the dotted key and the text of each scalar to leaves.
func randomTree(random *rand.Rand, prefix string, depth int, leaves map[string]string) map[string]any {
	names := []string{"a", "on", "x.y", "[go]", "*.{js,ts}", ".hidden", "with space", "é", "k8s.io/name", "7"}
	values := []any{1, -20, 2.5, true, "yes", "1.10", "", "a: b", "${X}", "two\nlines", "# not a comment", `"`}
	tree := map[string]any{}
	for _, i := range random.Perm(len(names))[:1+random.IntN(4)] {
		key := prefix + names[i]
		if depth > 0 && random.IntN(2) == 0 {
			tree[names[i]] = randomTree(random, key+".", depth-1, leaves)
			continue
		}
		tree[names[i]] = values[random.IntN(len(values))]
		leaves[key] = fmt.Sprint(tree[names[i]])
	}
	return tree
}

func TestEveryKeyIsFoundAgain(t *testing.T) {
	writers := map[string]func(any) ([]byte, error){
		"a.json": json.Marshal, "a.yaml": yaml.Marshal, "a.toml": toml.Marshal,
		"a.tf": func(tree any) ([]byte, error) {
			data, err := json.Marshal(tree)
			return []byte("top = " + strings.ReplaceAll(string(data), "${", "$${")), err
		},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		leaves := map[string]string{}
		tree := randomTree(random, "top.", 3, leaves)
		for name, write := range writers {
			var root any = map[string]any{"top": tree}
			if name == "a.tf" {
				root = tree
			}
			data, err := write(root)
			if err != nil {
				t.Fatal(err)
			}
			file := mustOpen(t, name, string(data))
			if got := settingsOf(file); !maps.Equal(got, leaves) {
				t.Fatalf("%s: got %q, want %q", data, got, leaves)
			}
			for key, value := range leaves {
				if file.Compare(key, value).Match != Same || file.Compare(key, "other").Match >= Possible {
					t.Fatalf("%s: %s is not only %q", data, key, value)
				}
			}
		}
	}
}

func FuzzCompare(f *testing.F) {
	for _, fixture := range fixtures {
		f.Add(fixture.content, fixture.cases[0].key, fixture.cases[0].value)
	}
	f.Fuzz(func(t *testing.T, content, key, want string) {
		for _, name := range []string{"a.yaml", "a.tf", "a.ini", "tox.ini", "my.cnf", "a.properties", ".env", ".toolrc"} {
			file, err := open(t, name, content)
			if err != nil {
				continue
			}
			if answer := file.Compare(key, want); answer.Several && answer.Match == Same {
				t.Errorf("%s: values that disagree hold", name)
			}
			if len(file.documents) > 1 {
				continue
			}
			file.Settings(func(key, value string) {
				if got := file.Compare(key, value); got.Match != Same {
					t.Errorf("%s: %q is not %q: %+v", name, key, value, got)
				}
			})
		}
	})
}
