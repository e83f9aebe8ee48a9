package check

import (
	"strings"
	"testing"

	"kedge/vault"
	"kedge/vault/internal/source"
)

// rooted is a tree in memory whose root can be searched.
type rooted struct{ memory }

func (r rooted) Stat(name string) error {
	if name == "." {
		return nil
	}
	return r.memory.Stat(name)
}

func TestRuntime(t *testing.T) {
	type tree = map[string]string
	database := func(image string) tree { return tree{"compose.yaml": "services:\n  db:\n    image: " + image} }
	engines := `{"engines": {"node": ">=18"}}`
	for _, c := range []struct {
		files            tree
		file, key, value string
		want             vault.Verdict
		found            string
		accepted         bool
	}{
		{database("postgres:17-alpine"), "", "PostgreSQL", ">=17 <18", vault.Holds, "compose.yaml has postgres 17-alpine", true},
		{database("postgres:17"), "", "postgres", "<17", vault.Broken, "now has postgres 17, outside <17", false},
		{database("postgres:17"), "", "postgres", ">=17.2", vault.Unchecked, "only partly", true},
		{database("postgres:17"), "", "postgres", "!=17.2.1", vault.Unchecked, "only partly", true},
		{database("postgres"), "", "postgres", "17", vault.Unchecked, "latest, which names no version", false},
		{database("postgres"), "", "postgres", "", vault.Holds, "postgres latest", true},
		{database("postgres:${V}"), "", "postgres", "17", vault.Unchecked, "names no version", false},
		{database("mysql:8"), "", "postgres", "17", vault.Unchecked, "pins postgres", false},
		{database("mysql:8"), "compose.yaml", "postgres", "17", vault.Broken, "no longer has an image", false},
		{database("${IMAGE}"), "compose.yaml", "postgres", "17", vault.Unchecked, "does not pin", false},
		{database("[postgres"), "compose.yaml", "postgres", "17", vault.Unchecked, "cannot be parsed", false},
		{database("calico/node:v3.26"), "", "node", "20", vault.Unchecked, "pins node", false},
		{database("grafana/loki:3.1.0"), "", "loki", "3", vault.Holds, "grafana/loki 3.1.0", true},
		{tree{"package.json": engines}, "", "node", "<19", vault.Holds, "node >=18", true},
		{tree{"package.json": engines}, "", "node", ">=20", vault.Broken, "outside", false},
		{tree{"package.json": engines, ".nvmrc": "v20"}, "", "nodejs", "20", vault.Holds, ".nvmrc", true},
		{tree{"package.json": engines, ".nvmrc": "lts/*"}, "", "node", "18", vault.Unchecked, "lts/*", false},
		{tree{"package.json": "{{ name }}", ".go-version": "1.26"}, "", "python", "3", vault.Unchecked, "pins python", false},
		{tree{"Dockerfile": "FROM node:22", ".nvmrc": "20"}, "", "node", "20", vault.Unchecked, "give `file`", true},
		{tree{"Dockerfile": "FROM node:22", ".nvmrc": "20"}, "", "node", ">=20", vault.Holds, "node", true},
		{tree{"Dockerfile": "FROM node:22", ".nvmrc": "20"}, "Dockerfile", "node", "20", vault.Broken, "22", false},
		{tree{"Dockerfile": "FROM node:22"}, ".nvmrc", "node", "20", vault.Unchecked, "does not pin", false},
	} {
		files := source.New(t.Context(), rooted{memory{c.files, map[string]int{}}})
		r := run(files, vault.Check{Kind: vault.CheckRuntime, File: c.file, Key: c.key, Value: vault.Loose(c.value)})
		accepted := r.verdict == vault.Holds || r.plausible
		if r.verdict != c.want || !strings.Contains(r.found, c.found) || accepted != c.accepted {
			t.Errorf("%s %s in %v: got %+v, want %s (%s)", c.key, c.value, c.files, r, c.want, c.found)
		}
	}
}
