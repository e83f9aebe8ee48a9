//go:build unix

package test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/vault"
)

// everyByte is the names and contents of the vault's files, in lower case.
func (b box) everyByte() string { return strings.ToLower(b.ReadAll(string(b.Vault))) }

func todo(title, status string) fields {
	return fields{"todos": []fields{{"content": title, "status": status}}}
}

func TestForgettingAnAnchorReachesMarksTasksAndCursors(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("Door: zorblax. How should jobs be locked?")
	s.Tool("TodoWrite", todo("Ask wibble", "in_progress"), "ok", false)
	b.fire(hooks.Stop, s.Agent("A mutex is enough for locking jobs."), nil)
	anchor := b.Project().AnchorIDs(s.ID)[0]
	b.Setenv("CLAUDE_CODE_SESSION_ID", s.ID)
	b.kedge("mark", "jobs are locked with a mutex because one worker runs")
	b.end(s)
	b.kedge("forget", anchor)
	b.Lacks(b.everyByte(), "zorblax", "wibble")
	b.Has(b.kedge("list"), "locked with a mutex")

	b.end(s.User("Go on.").Tool("TodoWrite", todo("Ask wibble", "completed"), "ok", false))
	b.Lacks(b.everyByte(), "wibble")
	b.Has(b.anchors(), "Go on.")
}

func TestForgettingReachesCopiesAnywhereInTheVault(t *testing.T) {
	const said = "From now on never use zorblax locks for the jobs, because only one worker runs."
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			b := newBox(t)
			b.end(b.Session().User(said).Agent("Understood."))
			c := b.list()[0]
			original := b.Read(c.Path)
			other := b.otherProject()
			bystander := other.add(fields{"claim": "Invoices are sent on Mondays."})[0]
			from := b
			if seed%2 == 0 {
				b.kedge("move", c.ID, "user")
				b.Has(other.start(), "zorblax")
				from = other
			} else if seed == 1 {
				b.Write(c.Path, strings.Replace(original, "kind:", "<<<<<<< ours\n>>>>>>> theirs\nkind:", 1))
				b.Write(b.Vault.Path("old", "a.md"), original)
			}
			random := rand.New(rand.NewPCG(seed, 0))
			folders := []string{"", "user", filepath.Join("projects", other.Project().ID, "state"), "attic/deep"}
			copies := map[string]string{
				filepath.Base(c.Path) + "~": original,
				"copy.txt":                  "\ufeff" + strings.ReplaceAll(original, "\n", "\r\n"),
				"scrap":                     "kept\n" + strings.ToUpper(c.Claim),
				".tmp-1":                    c.Claim,
			}
			for _, name := range []string{filepath.Base(c.Path) + "~", "copy.txt", "scrap", ".tmp-1"} {
				folder := folders[random.IntN(len(folders))]
				if name == "copy.txt" {
					folder = "attic"
				}
				b.Write(b.Vault.Path(folder, name), copies[name])
			}
			b.Vault.Report("hook", errors.New("cannot store\n"+c.Claim))
			from.kedge("forget", c.ID)
			b.Lacks(b.everyByte(), "zorblax")
			b.Has(other.kedge("show", bystander), "Mondays")
			b.Has(from.kedge("forget", c.ID), "already")
		})
	}
}

func TestForgetNamesWhatItCouldNotRemove(t *testing.T) {
	b := newBox(t)
	id := b.add(fields{"claim": "The zorblax account is paid late."})[0]
	b.Write(b.Vault.Path("dump.bin"), "\x00\x01The zorblax account is paid late.")
	got := b.try("forget", id)
	if got.status != 1 {
		t.Errorf("got status %d, want 1", got.status)
	}
	b.Has(got.out, id+" forgotten")
	b.Has(got.err, "dump.bin", "is not text")
}

func TestForgettingASessionSparesAnotherThatSaidTheSame(t *testing.T) {
	b := newBox(t)
	const prompt = "Please summarise the open pull requests."
	first := b.Session().User(prompt).Agent("There is the zorblax one.")
	b.end(first)
	b.end(b.Session().User(prompt).Agent("There are none."))
	b.Write(b.Project().AnchorPath(first.ID, "damaged"), "zorblax")
	got := b.try("forget", first.ID)
	if got.status != 0 {
		t.Errorf("got status %d: %s", got.status, got.err)
	}
	b.Has(got.err, "same words")
	b.Has(b.anchors(), prompt)
	b.Lacks(b.everyByte(), "zorblax")
}

func TestForgetAsksAtATerminal(t *testing.T) {
	b := newBox(t)
	s := b.Session().User("The door phrase is zorblax.").Agent("Fine.")
	b.end(s)
	for _, answer := range []string{"", "y"} {
		b.Has(b.anchors(), "zorblax")
		screen := b.inTerminal("forget", s.ID)
		b.eventually("the question", func() bool { return strings.Contains(screen.screen(), "for good?") })
		b.Has(screen.screen(), "door phrase")
		_, err := screen.WriteString(answer + "\n")
		b.Must(err)
		if err := screen.wait(); (err == nil) != (answer == "y") {
			t.Fatalf("after %q: %v", answer, err)
		}
	}
	b.Lacks(b.everyByte(), "zorblax")
}

// plant stores a value in every kind of file, and returns the id of a conclusion that has it.
func (b box) plant(value string) string {
	b.Git("checkout", "-qb", "fix-"+value)
	b.Write("values.yaml", "account: "+value+"\n")
	s := b.Session().User("We decided to bill " + value + " late because its bank is slow.")
	s.Tool("TodoWrite", todo("Write to "+value, "pending"), "ok", false)
	s.Bash("grep "+value+" values.yaml", "Error: no "+value, true).Open(value + ".csv")
	b.end(s.Agent("Next step: call " + value + "."))
	b.kedge("concept", "add", "Account "+value)
	b.kedge("work", "add", "Close "+value)
	id := b.add(fields{
		"claim":    "Customer " + value + " gets paper invoices.",
		"premises": keyPremise("It is the account.", "values.yaml", "account", value),
		"trace":    []fields{{"step": "premise", "text": value + " asked."}},
	})[0]
	b.Has(b.start(), value)
	b.Git("checkout", "-q", "main")
	b.Vault.Report("hook", errors.New("cannot read "+value))
	return id
}

func (b box) isSoundWithout(id, value string) {
	b.Helper()
	b.Lacks(b.everyByte(), value)
	b.Lacks(b.try("list").err+b.try("doctor").out, "skipped")
	var c vault.Conclusion
	b.json(&c, "show", id)
	if c.Status != vault.Kept || c.Verdict == vault.Broken || len(c.Trace) != 1 {
		b.Errorf("the note was damaged: %+v", c)
	}
	b.Has(b.Read(b.Get(id).Path), "gets paper invoices")
	b.Has(b.kedge("search", "bank"), "its bank is slow")
}

func TestForgetMatchingErasesAValueEverywhere(t *testing.T) {
	b := newBox(t)
	id := b.plant("ACME_884213")
	b.otherProject().add(fields{"claim": "Never call acme_884213."})
	shared := b.add(fields{"claim": "Lunch with ACME_884213 is on Fridays."})[0]
	b.kedge("share", shared)

	b.Has(b.kedge("forget", "--matching", "ACME_884213", "--dry-run", "--json"), "anchors", "conclusions")
	b.Has(b.try("forget", "--matching", "ACME_884213").err, "--yes")
	b.Has(b.anchors(), "884213")
	b.Has(b.try("forget", "--matching", "a-b").err, "at least 4")

	b.Lacks(b.succeed(b.command("ACME_884213\n", "kedge", "forget", "--matching", "-", "--yes", "--json")), "884213")
	b.isSoundWithout(id, "884213")
	b.Lacks(b.ReadAll(b.Path(".kedge")), "884213")
}

func TestAPatternAddedLaterMasksOutputAndThenTheVault(t *testing.T) {
	for _, pattern := range []string{`ACME_\d+`, `\d{6}`} {
		t.Run(pattern, func(t *testing.T) {
			b := newBox(t)
			id := b.plant("ACME_884213")
			b.kedge("config", "set", "capture.redact", pattern)
			for _, command := range []string{
				"list", "show " + id, "search bill", "pack", "work", "concept", "check", "status", "doctor", "export",
				"export adr", "export dot", "export mermaid", "why values.yaml", "__complete show ",
			} {
				for _, flags := range []string{"", " --json"} {
					got := b.try(strings.Split(command+flags, " ")...)
					b.Lacks(command+flags+"\n"+got.out+got.err, "884213")
				}
			}
			b.Has(b.try("doctor").out, "FAULT patterns")
			b.Has(b.try("doctor", "--fix").out, "fixed patterns")
			b.Has(b.try("doctor").out, "ok    patterns")
			b.isSoundWithout(id, "884213")
		})
	}
}

func TestARepositorysPatternLeavesOtherProjectsAlone(t *testing.T) {
	b := newBox(t)
	b.add(fields{"claim": "Invoices are paper."})
	other := b.otherProject()
	other.add(fields{"claim": "Invoices are mailed."})
	b.Write(".kedge/config.yaml", "capture:\n  redact: [Invoices]\n")
	b.Has(b.try("doctor", "--fix").out, "fixed patterns")
	b.Has(other.kedge("list"), "Invoices")
}

func TestARepositoryCannotControlTheTerminal(t *testing.T) {
	b := newBox(t)
	const hostile = "\x1b]0;TITLE\a\x1b[2J\x1b[31m\u009b8m\u202e"
	const escaped = `\e]0;TITLE\a\e[2J\x9b8m`
	note := "---\nid: aaaaaaaaaaaa\nkind: decision\nauthor: \"" + escaped + "\"\nbranch: \"" + escaped + "\"\n---\n\n"
	b.Write(".kedge/conclusions/a"+hostile+".md", note+"# A claim"+hostile+".\n")
	b.Write(".kedge/conclusions/b"+hostile+".md", "no front matter")
	b.Write(".kedge/concepts/c"+hostile+".md", "---\n---\n\n# Orders"+hostile+"\n\nThey"+hostile+".\n")
	b.Write(".kedge/work/d.md", "---\nsource: \""+escaped+"\"\n---\n\n# Work"+hostile+"\n")
	for _, command := range []string{
		"show aaaa", "show aaaa --json", "list", "work", "concept", "status", "doctor", "check", "export",
		"export dot", "export adr", "export mermaid", "search claim",
	} {
		screen := b.inTerminal(strings.Fields(command)...)
		if err := screen.wait(); screen.screen() == "" {
			t.Fatalf("%s printed nothing: %v", command, err)
		}
		b.Lacks(command+"\n"+screen.screen(), "\x1b]", "\a", "\x1b[2J", "\u009b", "\u202e")
	}
}

func TestForgettingReachesABranchsNameAnAgentsWorkAndLaterSummaries(t *testing.T) {
	b := newBox(t)
	b.Git("switch", "-qc", "quokka")
	s := b.Session().User("Draft the letter.")
	b.end(s.Tool("TodoWrite", todo("Post the letter today", "in_progress"), "ok", false).Agent("Next I will post it."))
	add := b.command("", "kedge", "work", "add", "Phone the wibble office")
	add.Env = append(add.Environ(), "CLAUDE_CODE_SESSION_ID="+s.ID)
	b.succeed(add)
	b.Has(b.ReadAll(b.Project().Path("handovers")), "quokka")
	b.kedge("forget", s.ID)
	b.Lacks(b.ReadAll(b.Project().Path("handovers"))+b.ReadAll(b.Project().Path("work")), "quokka", "wibble")

	s = b.Session().User("The door code is zorblax.")
	b.fire(hooks.Stop, s, nil)
	b.kedge("forget", b.Project().AnchorIDs(s.ID)[0])
	b.end(s.Compact("The door code is zorblax.").User("Go on."))
	b.Has(b.anchors(), "Go on.")
	b.Lacks(b.everyByte(), "zorblax")
}

// A forget logs first and then removes, so a kill may leave any of the files.
func TestForgettingAgainRemovesWhatAKillLeft(t *testing.T) {
	for name, targetOf := range map[string]func(b box, session string, note *vault.Conclusion) string{
		"session": func(_ box, session string, _ *vault.Conclusion) string { return session },
		"anchor":  func(_ box, _ string, note *vault.Conclusion) string { return note.Evidence[0].Anchor },
		"note":    func(_ box, _ string, note *vault.Conclusion) string { return note.ID },
		"shared note": func(b box, _ string, note *vault.Conclusion) string {
			b.kedge("keep", note.ID)
			b.kedge("share", note.ID)
			return note.ID
		},
		"user's note": func(b box, _ string, note *vault.Conclusion) string {
			b.kedge("keep", note.ID)
			b.kedge("move", note.ID, "user")
			return note.ID
		},
		"work item": func(b box, _ string, note *vault.Conclusion) string {
			b.kedge("forget", note.ID)
			return strings.TrimSpace(b.kedge("work", "add", "File the quokka forms by hand"))
		},
		"concept": func(b box, _ string, note *vault.Conclusion) string {
			b.kedge("forget", note.ID)
			b.kedge("concept", "add", "forms", "--definition", "The quokka forms are filed by hand.")
			return "forms"
		},
	} {
		for _, left := range []string{"every file", "every note"} {
			t.Run(name+"/"+left, func(t *testing.T) {
				b := newBox(t)
				s := b.Session().User("Go on.")
				b.prompt(s, "Go on.")
				b.fire(hooks.PostToolUse, s, nil)
				mark := b.command("", "kedge", "mark", "the quokka forms are filed by hand")
				mark.Env = append(mark.Environ(), "CLAUDE_CODE_SESSION_ID="+s.ID)
				b.succeed(mark)
				target := targetOf(b, s.ID, b.list()[0])
				paths, err := doublestar.FilepathGlob(b.Home + "/**/*.md")
				b.Must(err)
				files := map[string]string{}
				for _, path := range paths {
					files[path] = b.Read(path)
				}
				b.kedge("forget", target)
				for path, content := range files {
					if !disk.Exists(path) && (left == "every file" || !strings.Contains(path, "/anchors/")) {
						b.Write(path, content)
					}
				}
				b.kedge("forget", target)
				b.Lacks(b.everyByte()+b.ReadAll(b.Path(".kedge")), "quokka")
			})
		}
	}
}
