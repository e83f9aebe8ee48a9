//go:build unix

package test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kedge/vault"
)

// on switches to another vault, which is all that tells two machines apart.
func (b box) on(machine string) box {
	b.Setenv("KEDGE_HOME", filepath.Join(b.Home, machine))
	return b
}

func (b box) exportTo(name string, flags ...string) string {
	b.Helper()
	path := filepath.Join(b.Home, name)
	b.Write(path, b.kedge(append([]string{"export"}, flags...)...))
	return path
}

func (b box) carry(from, to string, flags ...string) string {
	b.Helper()
	path := b.on(from).exportTo(from+".json", "--anchors")
	return b.on(to).kedge(append([]string{"import", path}, flags...)...)
}

// memory is all that a vault lists, without the places of its files.
func (b box) memory() string {
	b.Helper()
	var lines []string
	all := b.kedge("list", "--all", "--json") + b.kedge("concept", "--json") + b.kedge("work", "--json")
	for line := range strings.Lines(all) {
		if !strings.Contains(line, `"path":`) {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines, "")
}

func (b box) mustEqual(what, got, want string) {
	b.Helper()
	if got != want {
		b.Fatalf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}

func (b box) reword(id, why string) {
	b.Script("reword", `echo "`+why+`" >> "$1"`)
	b.Setenv("EDITOR", "reword")
	b.try("edit", id)
}

// meddle does some random things. A command that the state refuses is one of them.
func (b box) meddle(r *rand.Rand, steps int) {
	for range steps {
		word := fmt.Sprintf("w%dx", r.IntN(1e6))
		all := b.list("--all")
		if len(all) < 3 {
			claim := "Keep " + word + " in README.md."
			b.add(fields{"claim": claim, "open": []string{word + "?"}, "files": []string{"README.md"}})
			continue
		}
		id := all[r.IntN(len(all))].ID
		link := func(rel string) {
			line := fmt.Sprintf(`{"kind":"gotcha","claim":"%s jams.","links":[{"rel":%q,"to":%q}]}`, word, rel, id)
			b.finish(b.command(line, "kedge", "add"))
		}
		actions := []func(){
			func() { b.try("keep", id) },
			func() { b.try("drop", id) },
			func() { b.try("move", id, "user") },
			func() { b.try("forget", id) },
			func() { b.reword(id, word) },
			func() { b.reword(all[len(all)-1].ID, word) },
			func() { link("supersedes") },
			func() { link("contradicts") },
			func() { b.kedge("mark", "chose "+word+" over rail because it is light") },
			func() { b.kedge("concept", "add", "billing", "--definition", word) },
			func() { b.kedge("concept", "link", "billing", "calls", word) },
			func() { b.kedge("work", "start", strings.TrimSpace(b.kedge("work", "add", word))) },
		}
		actions[r.IntN(len(actions))]()
	}
}

func TestADryRunOfAnExportTellsAndWritesNothing(t *testing.T) {
	b := newBox(t)
	b.on("a").add(fields{"claim": "Invoices round half to even."}, fields{"claim": "Jobs take a row lock."})
	b.on("b").add(fields{"claim": "Carts expire after a month."})
	before := b.memory()
	b.Has(b.carry("a", "b", "--dry-run"), "2 new conclusions")
	b.mustEqual("after a dry run", b.memory(), before)
	b.Has(b.carry("a", "b"), "Filed 2 new conclusions")
}

func TestMovingKeepsAllAndConverges(t *testing.T) {
	const nothing = "Filed 0 new conclusions, 0 concepts, 0 work items and 0 anchors; 0 conclusions updated."
	for seed := range uint64(3) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := newBox(t)
			r := rand.New(rand.NewPCG(seed, 1))
			// The project's id differs between vaults, and a note in user scope names it.
			state := func(machine string) string {
				var archive struct{ Project struct{ ID string } }
				b.on(machine).json(&archive, "export")
				return strings.ReplaceAll(b.memory(), archive.Project.ID, "")
			}
			b.on("a").meddle(r, 12)
			b.carry("a", "b")
			b.mustEqual("after a move", state("b"), state("a"))
			b.Has(b.carry("a", "b"), nothing)
			b.on("a").meddle(r, 7)
			b.on("b").meddle(r, 7)
			b.carry("a", "b", "--yes")
			b.carry("b", "a", "--yes")
			b.mustEqual("after a round trip", state("b"), state("a"))
			b.Has(b.carry("a", "b"), nothing)
			b.Has(b.carry("b", "a"), nothing)
		})
	}
}

func TestMovingKeepsBothWordings(t *testing.T) {
	b := newBox(t)
	id := b.on("a").add(fields{"claim": "Labels are printed at night."})[0]
	b.carry("a", "b")
	b.on("a").reword(id, "Power is cheap then.")
	b.on("b").reword(id, "Nobody needs the printer.")
	before := b.memory()
	b.carry("a", "b")
	b.Has(b.memory(), "Power is cheap", "Nobody needs", `"contested": true`)
	b.kedge("import", "--undo", "last", "--yes")
	b.mustEqual("after the undo", b.memory(), before)
}

func TestMovingJoinsTwins(t *testing.T) {
	b := newBox(t)
	b.on("a").add(fields{"claim": "Labels are printed at night."})
	b.on("b").add(fields{"claim": "Labels are printed at night."})
	b.carry("a", "b")
	b.carry("b", "a")
	if len(b.list()) != 1 {
		t.Errorf("want one live conclusion: %s", b.memory())
	}
	b.mustEqual("the other side", b.on("a").memory(), b.on("b").memory())
}

func TestMovingBringsNothingForgottenBack(t *testing.T) {
	b := newBox(t).on("a")
	id := strings.TrimSpace(b.kedge("mark", "chose zeppelins over rail because they float"))
	b.add(fields{"claim": "The gate opens with quokka-sesame at night."})
	b.kedge("concept", "add", "walrus")
	item := strings.TrimSpace(b.kedge("work", "add", "Feed the narwhal"))
	old := b.exportTo("old.json", "--anchors")
	b.on("b").kedge("import", old)
	b.on("a").kedge("forget", id, "walrus", item)
	b.kedge("forget", "--matching", "quokka-sesame", "--yes")
	b.kedge("import", old)
	b.Lacks(b.ReadAll(filepath.Join(b.Home, "a")), "zeppelins", "walrus", "narwhal", "quokka")
	b.carry("a", "b")
	b.Has(b.memory(), "zeppelins", "walrus", "narwhal")
	b.carry("a", "b", "--yes")
	b.Lacks(b.memory(), "zeppelins", "walrus", "narwhal", "quokka")
}

func TestMovingFromAnExportWithoutALog(t *testing.T) {
	b := newBox(t).on("a")
	b.meddle(rand.New(rand.NewPCG(9, 9)), 3)
	all := b.list()
	b.kedge("drop", all[0].ID)
	b.add(fields{"claim": "Go by rail.", "links": []fields{{"rel": "supersedes", "to": all[1].ID}}})
	b.add(fields{"claim": "Go by sea.", "links": []fields{{"rel": "contradicts", "to": all[2].ID}}})
	b.kedge("work", "done", strings.TrimSpace(b.kedge("work", "add", "Buy paper")))
	want := b.memory()
	var archive fields
	b.json(&archive, "export")
	delete(archive, "log")
	delete(archive, "project")
	data, _ := json.Marshal(archive)
	b.on("b").succeed(b.command(string(data), "kedge", "import", "-"))
	b.mustEqual("imported", b.memory(), want)
	b.kedge("keep", all[0].ID)
	want = b.memory()
	b.succeed(b.command(string(data), "kedge", "import", "-"))
	b.mustEqual("imported again after a review", b.memory(), want)
}

func TestMovingWhatTheReleaseWrote(t *testing.T) {
	b := newBox(t)
	lists := fields{"format": 1}
	for key, file := range map[string]string{"conclusions": "list", "concepts": "concept", "work": "work"} {
		data, err := os.ReadFile("testdata/format1/json/" + file + ".json")
		b.Must(err)
		var recorded struct{ Output json.RawMessage }
		b.Must(json.Unmarshal(data, &recorded))
		lists[key] = recorded.Output
	}
	data, _ := json.Marshal(lists)
	var then struct{ Conclusions []*vault.Conclusion }
	b.Must(json.Unmarshal(data, &then))
	// Saved on Windows, by a tool that spells dates its own way.
	b.Write("old.json", "\ufeff"+regexp.MustCompile(`(\d)T(\d\d:)`).ReplaceAllString(string(data), "$1 $2")+"\r\n")
	b.kedge("import", "old.json")
	now := b.list("--all")
	if len(now) == 0 || len(now) != len(then.Conclusions) {
		t.Fatalf("got %d conclusions of %d", len(now), len(then.Conclusions))
	}
	for i, c := range then.Conclusions {
		standing := func(c *vault.Conclusion) string {
			return fmt.Sprint(c.ID, c.Claim, c.Status, c.Contests, c.Created)
		}
		b.mustEqual("a conclusion", standing(now[i]), standing(c))
	}
}

func TestMovingRefusesBadItems(t *testing.T) {
	b := newBox(t)
	secret := "ghp_" + strings.Repeat("a1B2c3", 6)
	b.Write("bad.json", `{"conclusions": [null, {"id": "../out", "kind": "decision", "claim": "Escapes."},
		{"id": "b", "kind": "decision", "claim": "Reads.", "files": ["../../outside"]},
		{"id": "c", "kind": "decision", "claim": "Odd.", "status": "blessed"},
		{"id": "d", "kind": "decision", "claim": "Use `+secret+` here.", "scope": "shared", "path": "README.md"}],
		"work": [{"id": "../w", "title": "x"}], "anchors": [{"id": "../a", "session": "s"}],
		"log": [{"id": "e", "op": "kept", "subject": "d", "clock": 9000000000000000000}]}`)
	o := b.try("import", "bad.json")
	b.Has(o.err, "conclusion 1", "conclusion 2", "conclusion 3", "conclusion 4", "work item 1", "anchor 1", "event 1")
	all := b.list()
	if o.status != 1 || len(all) != 1 || all[0].Scope != vault.InProject || all[0].Status != vault.Unreviewed {
		t.Fatalf("exit %d, with %s", o.status, b.memory())
	}
	b.Lacks(b.ReadAll(string(b.Vault)), secret)
	b.Write("cut.json", "{\"conclusions\": [\n{\"id\":")
	b.Has(b.try("import", "cut.json").err, "line 2")
	b.Write("failed.json", "")
	b.Has(b.try("import", "failed.json").err, "it is empty")
}

func TestMovingABackup(t *testing.T) {
	b := newBox(t).on("a")
	other := box{b.In(filepath.Join(b.Home, "depot"))}
	other.Write("README.md", "depot")
	other.kedge("mark", "chose vans over bikes because of rain")
	b.kedge("import", b.Session().User("Labels curl in the sun.").Agent("Noted.").Path)
	backup := b.exportTo("backup.json", "--all-projects", "--anchors")
	b.Lacks(b.kedge("export", "--all-projects"), "Labels curl")
	b.on("b").kedge("import", "--all-projects", backup)
	b.Has(other.kedge("list"), "vans")
	b.Has(b.kedge("search", "labels curl"), "curl")
	b.kedge("import", "--all-projects", "--undo", "last", "--yes")
	b.Lacks(other.kedge("list")+b.kedge("search", "labels curl"), "vans", "curl")
	b.kedge("import", backup, "--from", "depot")
	b.Has(b.kedge("list"), "vans")
}

func TestChoresUndoAnImportOfRecords(t *testing.T) {
	b := newBox(t)
	record := func(words string) {
		b.Write("adr/0001-labels.md", "# Labels\n\n## Status\n\nAccepted\n\n## Decision\n\n"+words+"\n")
	}
	record("We print labels at night.")
	b.kedge("import", "adr")
	before := b.memory()
	record("We buy stickers instead.")
	b.kedge("import", "adr")
	b.kedge("import", "--undo", "last", "--yes")
	b.mustEqual("after the undo", b.memory(), before)
	b.kedge("import", "--undo", "last", "--yes")
	b.Lacks(b.memory(), "labels")
	b.kedge("import", "adr")
	b.Has(b.memory(), "stickers")
}

func TestChoresWithFilters(t *testing.T) {
	b := newBox(t)
	b.add(fields{"claim": "Pallets go by rail."})
	b.add(fields{"kind": "gotcha", "claim": "Thin paper jams.", "files": []string{"README.md"}})
	for filter, want := range map[string]int{
		"--kind gotcha,decision": 2, "--kind Gotcha --status kept": 1, "--file README.md": 1, "--file *.md": 1,
		"--origin import": 0, "--older-than 1d": 0, "--newer-than 2020-01-01": 2, "--outdated": 0,
		"--verdict unchecked": 2,
	} {
		if got := len(b.list(strings.Fields(filter)...)); got != want {
			t.Errorf("%s picks %d, want %d", filter, got, want)
		}
	}
	for _, refused := range []string{
		"--kind gotcha", "--kind= -y", "--older-than= -y",
		"--kind nope -y", "abcd --outdated",
	} {
		if o := b.try(strings.Fields("drop " + refused)...); o.status == 0 || len(b.list()) != 2 {
			t.Errorf("drop %s went through: %+v", refused, o)
		}
	}
	b.Has(b.finish(b.command("y\n", "kedge", "drop", "--kind", "gotcha")).err, "1 conclusion to be dropped")
	b.Has(b.kedge("keep", "--status", "dropped", "-y"), "kept")
	b.kedge("forget", "--status", "kept", "--dry-run")
	b.Has(b.memory(), "Thin paper")
	b.kedge("forget", "--status", "kept", "-y")
	b.Lacks(b.ReadAll(string(b.Vault)), "Thin paper", "Pallets")
}

func TestChoresShowAnyID(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("Labels curl in the sun.").Agent("Noted.")
	b.kedge("import", s.Path)
	b.Has(b.kedge("show", s.ID), "Labels curl")
	b.Has(b.kedge("show", strings.TrimSpace(b.kedge("work", "add", "Buy paper"))), "Buy paper")
	b.kedge("concept", "add", "billing", "--definition", "Charges cards.")
	b.Has(b.kedge("show", vault.ConceptID("billing")[:6]), "Charges cards")
	b.Has(b.kedge("show", b.kedge("import", "--history")[:6]), "1 anchor")
	lines := `{"kind":"gotcha","claim":"Thin paper jams."}` + "\n" + `{"kind":"gotcha","claim":"Vans leak."}`
	b.succeed(b.command(lines, "kedge", "add"))
	b.Has(b.try("review", "-n", "1").err, "1 of 2 waiting")
}

func TestChoresExportRecords(t *testing.T) {
	b := newBox(t)
	b.Write("deploy.yaml", "workers: 1\n")
	guess := b.succeed(b.command(`{"kind":"decision","claim":"Ship by drone."}`, "kedge", "add"))
	b.add(fields{
		"claim": "Lock in process.", "premises": keyPremise("One worker runs.", "deploy.yaml", "workers", "1"),
		"links": []fields{{"rel": "supersedes", "to": strings.TrimSpace(guess)}},
	})
	b.Lacks(b.kedge("export", "adr"), "drone", "Outdated")
	b.Write("deploy.yaml", "workers: 22\n")
	b.Has(b.kedge("export", "adr"), "## Outdated", "No longer holds: One worker runs.")
}
