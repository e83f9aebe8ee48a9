//go:build unix

package review

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

// desk is a person with several pages open, and a terminal beside them.
type desk struct {
	*testbox.Box
	w      *workspace.Workspace
	random *rand.Rand
	// notes has each note's first id, and lines what edits that still stand have added to it.
	notes []string
	lines map[string][]string
	pages []shown
	steps []taken
	count int
}

// shown is a note as a page showed it.
type shown struct {
	first         string
	note          *vault.Conclusion
	file          string
	seen, forEdit boundary.Version
}

type taken struct {
	Done
	first, line string
}

func newDesk(t *testing.T, seed uint64) *desk {
	d := &desk{Box: testbox.New(t), random: rand.New(rand.NewPCG(seed, 0)), lines: map[string][]string{}}
	for _, claim := range []string{"Jobs take a row lock.", "Invoices are kept for years."} {
		proposal := vault.Proposal{Kind: vault.Decision, Claim: claim}
		result, err := d.Propose(proposal, boundary.Source{Origin: vault.ByPerson})
		d.Must(err)
		d.notes = append(d.notes, result.ID)
	}
	var err error
	d.w, err = workspace.Open(d.Dir, nil)
	d.Must(err)
	return d
}

// show reads the latest version of a note.
func (d *desk) show(first string) shown {
	view, err := d.w.View(d.Context())
	d.Must(err)
	defer view.Close()
	c := view.Get(first)
	for c.Status == vault.Superseded {
		if len(c.SupersededBy) != 1 {
			d.Fatalf("%s has the successors %v", c.ID, c.SupersededBy)
		}
		c = view.Get(c.SupersededBy[0])
	}
	version, err := seen(d.w, view, c.ID)
	d.Must(err)
	file, forEdit, err := OpenForEdit(d.w.Project, c)
	d.Must(err)
	return shown{first, c, string(file), version, forEdit}
}

func (d *desk) newLine() string {
	d.count++
	return fmt.Sprintf("Line %d.", d.count)
}

func (d *desk) state() (state string) {
	for _, first := range d.notes {
		c := d.show(first).note
		state += fmt.Sprintln(c.ID, c.Status, c.Scope, c.Why)
	}
	return state + d.Git("status", "--porcelain", "--untracked-files=all") + d.Git("diff")
}

func (d *desk) act(page shown) {
	verbs := []Verb{Keep, Drop, Share, Edit, Edit, ToUser}
	action := Action{Verb: verbs[d.random.IntN(len(verbs))], ID: page.note.ID, Seen: page.seen}
	line := ""
	if action.Verb == Edit {
		line = d.newLine()
		action.Seen = page.forEdit
		action.Markdown = []byte(page.file + "\n" + line + "\n")
	}
	now := d.show(page.first)
	was := page.note
	stale := now.note.ID != was.ID || now.note.Status != was.Status || now.note.Why != was.Why
	before := d.state()
	done, err := Do(d.Context(), d.w, action)
	refused := errors.Is(err, boundary.ErrChanged)
	if stale && !refused || refused && now.file == page.file && now.seen == page.seen && !stale {
		d.Fatalf("%s of %+v, which is now %+v: got %v", action.Verb, was, now.note, err)
	}
	if err == nil && d.random.IntN(3) > 0 {
		d.steps = append(d.steps, taken{done[0], page.first, line})
		d.lines[page.first] = append(d.lines[page.first], line)
		return
	}
	if err == nil {
		d.Must(Undo(d.Context(), d.w, done[0]))
	}
	if after := d.state(); after != before {
		d.Fatalf("%s, refused or undone, turned\n%s\ninto\n%s", action.Verb, before, after)
	}
}

func (d *desk) undo(at int) {
	step := d.steps[at]
	before := d.state()
	err := Undo(d.Context(), d.w, step.Done)
	if errors.Is(err, boundary.ErrChanged) && d.state() == before {
		return
	}
	d.Must(err)
	d.steps = slices.Delete(d.steps, at, at+1)
	d.lines[step.first] = slices.DeleteFunc(d.lines[step.first], func(line string) bool { return line == step.line })
}

func (d *desk) editOutside(now shown) {
	line := d.newLine()
	edited := []byte(now.file + "\n" + line + "\n")
	d.lines[now.first] = append(d.lines[now.first], line)
	if now.note.Scope != vault.Shared && d.random.IntN(2) == 0 {
		d.Must(os.WriteFile(now.note.Path, edited, 0o600))
		return
	}
	_, err := Do(d.Context(), d.w, Action{Verb: Edit, ID: now.note.ID, Markdown: edited})
	d.Must(err)
}

func (d *desk) move() {
	now := d.show(d.notes[d.random.IntN(len(d.notes))])
	d.pages = append(d.pages, now)
	switch roll := d.random.IntN(12); {
	case roll < 3:
		d.act(now)
	case roll < 5:
		d.act(d.pages[d.random.IntN(len(d.pages))])
	case roll < 8 && len(d.steps) > 0:
		d.undo(d.random.IntN(len(d.steps)))
	case roll < 10:
		d.editOutside(now)
	case roll < 11:
		_, err := Do(d.Context(), d.w, Action{Verb: []Verb{Keep, Drop}[d.random.IntN(2)], ID: now.note.ID})
		d.Must(err)
	default:
		d.Commit()
	}
}

func TestActionsUndosAndOutsideEditsLoseNoEdit(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDesk(t, seed)
			for move := range 30 {
				d.move()
				for first, lines := range d.lines {
					why := d.show(first).note.Why
					lost := slices.IndexFunc(lines, func(l string) bool { return !strings.Contains(why, l) })
					if lost >= 0 {
						t.Fatalf("move %d lost %q from %q", move, lines[lost], why)
					}
				}
			}
		})
	}
}
