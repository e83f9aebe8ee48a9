package vault_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"kedge/internal/testbox"
	"kedge/vault"
)

func TestTheIndexOfWhatWasForgottenFollowsItsLog(t *testing.T) {
	const log = "log/forgotten.jsonl"
	edit := func(change func(string) string) func(*testbox.Box, *vault.Project) {
		return func(b *testbox.Box, p *vault.Project) { b.Write(p.Path(log), change(b.Read(p.Path(log)))) }
	}
	changes := map[string]func(*testbox.Box, *vault.Project){
		"none":                  func(*testbox.Box, *vault.Project) {},
		"a line without an end": edit(func(s string) string { return s + `{"subject":"s1000"}` }),
		"a torn line":           edit(func(s string) string { return s + "{\"sub\n{\"subject\":\"s1000\"}\n" }),
		"a line removed":        edit(func(s string) string { return s[strings.Index(s, "\n")+1:] }),
		"a line replaced":       edit(func(s string) string { return strings.Replace(s, `"s7"`, `"s1000"`, 1) }),
		"no log":                func(b *testbox.Box, p *vault.Project) { b.Must(os.Remove(p.Path(log))) },
		"no cache":              func(b *testbox.Box, p *vault.Project) { b.Must(os.RemoveAll(p.Path("cache"))) },
		"a damaged index": func(b *testbox.Box, p *vault.Project) {
			b.Write(p.Path("cache/forgotten/subjects.sorted"), "x")
		},
		"a cache that cannot be written": func(b *testbox.Box, p *vault.Project) {
			b.Must(os.RemoveAll(p.Path("cache")))
			b.Write(p.Path("cache"), "a file")
		},
	}
	for name, change := range changes {
		t.Run(name, func(t *testing.T) {
			b := testbox.New(t)
			p := b.Project()
			var events []vault.Event
			for n := range 1000 {
				events = append(events, vault.Event{ID: "e", Op: vault.OpForgotten, Subject: fmt.Sprint("s", n)})
			}
			b.Must(p.Shelf(vault.InProject).Append(events[:990]...))
			b.Must(p.Shelf(vault.InProject).Append(events[990:]...))
			b.Has(b.ReadAll(p.Path("cache")), "subjects.sorted")
			change(b, p)
			want := p.Forgotten()
			forgotten, release := p.OpenForgotten()
			defer release()
			for n := range 1002 {
				if id := fmt.Sprint("s", n); forgotten(id) != want[id] {
					t.Errorf("%s: got %t", id, forgotten(id))
				}
			}
		})
	}
}
