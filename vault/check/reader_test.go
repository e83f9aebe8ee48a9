package check

import (
	"context"
	"fmt"
	"io/fs"
	"testing"

	"kedge/internal/checkkind"
	"kedge/vault"
	"kedge/vault/internal/source"
)

// memory is a flat tree that counts its reads.
type memory struct {
	files map[string]string
	reads map[string]int
}

func (m memory) Read(name string) ([]byte, error) {
	m.reads[name]++
	return []byte(m.files[name]), m.Stat(name)
}

func (m memory) List(string) (names []string, err error) {
	for name := range m.files {
		names = append(names, name)
	}
	return names, nil
}

func (m memory) Stat(name string) error {
	if _, ok := m.files[name]; !ok {
		return fs.ErrNotExist
	}
	return nil
}

func (m memory) Ignored(context.Context) ([]string, error) { return nil, nil }

func TestEveryKindHasARunner(t *testing.T) {
	for _, name := range checkkind.Names() {
		if runners[name] == nil && name != vault.CheckConclusion {
			t.Errorf("no file registers a runner for %s", name)
		}
	}
}

func TestEachFileIsReadOnce(t *testing.T) {
	tree := memory{map[string]string{"package.json": `{"dependencies": {"a": "1.0.0"}}`}, map[string]int{}}
	files := source.New(t.Context(), tree)
	for n := range 10 {
		for _, kind := range []string{"contains", "lacks", "key", "dependency"} {
			run(files, vault.Check{Kind: kind, File: "package.json", Key: "a", Value: vault.Loose(fmt.Sprint(n))})
		}
	}
	if tree.reads["package.json"] != 1 {
		t.Errorf("read %d times", tree.reads["package.json"])
	}
}

func FuzzProjectFiles(f *testing.F) {
	for _, seed := range []string{"a==1.0 ; x\n", "\"a@^1\":\n  version \"1.2\"\n", "[[package]]\nname='a'\n", `{"a":{"b":[1]}}`, "A=1\n"} {
		f.Add(seed, "a.b")
	}
	f.Fuzz(func(t *testing.T, content, key string) {
		tree := memory{map[string]string{"package.json": `{"dependencies":{"a":"1"}}`}, map[string]int{}}
		for _, name := range []string{"requirements.txt", "yarn.lock", "Cargo.toml", "go.mod", "a.json", "a.yaml", ".env"} {
			tree.files[name] = content
		}
		files := source.New(t.Context(), tree)
		for name := range tree.files {
			for _, kind := range []string{"contains", "key", "dependency"} {
				if run(files, vault.Check{Kind: kind, File: name, Key: key, Value: "1"}).verdict == "" {
					t.Errorf("%s on %s has no verdict", kind, name)
				}
			}
		}
	})
}
