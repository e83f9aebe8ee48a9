// Package boundary is the only way into the vault for conclusions, concepts,
// handovers and work items. Whoever proposed something, it is redacted,
// validated, grounded and compared with what is known here, and only here.
package boundary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/redact"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// Writer gathers changes under the project's lock, and commits them together.
type Writer struct {
	ctx      context.Context
	project  *vault.Project
	redactor *redact.Redactor
	catalog  *catalog.Catalog
	judge    *check.Judge
	ledger   vault.Ledger

	// changed holds the conclusions that this writer made or altered.
	changed   map[string]*vault.Conclusion
	neighbors *neighbors
	concepts  map[string]*vault.Concept
	// refiled holds the conclusions whose documents this writer has been given.
	refiled map[string]bool
	onDisk  map[string][]*vault.Conclusion

	private map[string][]byte
	public  map[string][]byte
	events  map[vault.Scope][]vault.Event
	// moves are made after the events, by destination; removals have none.
	moves    map[string]string
	removals []string
	undo     Undo
}

// Write runs change and commits what it did, unless it returns an error.
func Write(ctx context.Context, p *vault.Project, settings lean.Capture, change func(*Writer) error) error {
	redactor, err := settings.Redactor()
	if err != nil {
		return err
	}
	unlock, err := p.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return err
	}
	defer cat.Close()
	events, _ := catalog.Events(p)
	w := &Writer{
		ctx: ctx, project: p, redactor: redactor, catalog: cat, ledger: vault.Fold(events),
		changed: map[string]*vault.Conclusion{}, concepts: map[string]*vault.Concept{}, refiled: map[string]bool{},
		private: map[string][]byte{}, public: map[string][]byte{}, events: map[vault.Scope][]vault.Event{}, moves: map[string]string{},
	}
	w.judge = check.NewJudge(ctx, p, w.get)
	if err := change(w); err != nil {
		return err
	}
	if err := w.commit(); err != nil {
		return fmt.Errorf("writing to the vault: %w", err)
	}
	cat.Close()
	fresh, err := catalog.Refresh(ctx, p)
	fresh.Close()
	return err
}

// commit writes files, then the events that speak of them, then moves. A crash
// between any two leaves a state that reads correctly and that a replay completes.
func (w *Writer) commit() error {
	if err := disk.WriteAll(w.private); err != nil {
		return err
	}
	for path, data := range w.public {
		if err := disk.Write(path, data, disk.Public); err != nil {
			return err
		}
	}
	for _, shelf := range w.project.Shelves() {
		if err := shelf.Append(w.events[shelf.Scope]...); err != nil {
			return err
		}
	}
	for to, from := range w.moves {
		if err := disk.Move(from, to, w.modeOf(to)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, path := range w.removals {
		if err := disk.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) modeOf(path string) fs.FileMode {
	if rel, err := filepath.Rel(w.project.Shelf(vault.Shared).Dir, path); err == nil && filepath.IsLocal(rel) {
		return disk.Public
	}
	return disk.Private
}

func (w *Writer) get(id string) *vault.Conclusion {
	if c := w.changed[id]; c != nil {
		return c
	}
	return w.catalog.Get(id)
}

// Resolve returns the conclusion whose id starts with prefix.
func (w *Writer) Resolve(prefix string) (*vault.Conclusion, error) {
	if c := w.get(prefix); c != nil {
		return c, nil
	}
	c, err := w.catalog.Resolve(prefix)
	if err != nil {
		return nil, err
	}
	return w.get(c.ID), nil
}

func (w *Writer) put(path string, data []byte) {
	w.undo.remember(path)
	if w.modeOf(path) == disk.Public {
		w.public[path] = data
	} else {
		w.private[path] = data
	}
}

func (w *Writer) remove(path string) {
	w.undo.remember(path)
	w.removals = append(w.removals, path)
}

// save writes a conclusion to its path.
func (w *Writer) save(c *vault.Conclusion) error {
	data, err := c.Markdown()
	if err == nil && len(data) > vault.MaxNote {
		err = fmt.Errorf("it is larger than the limit of %d KiB: shorten it", vault.MaxNote>>10)
	}
	if err != nil {
		return err
	}
	w.put(c.Path, data)
	w.changed[c.ID] = c
	return nil
}

// amend changes a conclusion as it is in its file, which the catalog does not
// hold whole: keys that a person added are only there.
func (w *Writer) amend(c *vault.Conclusion, change func(*vault.Conclusion)) error {
	if _, staged := w.private[c.Path]; !staged {
		whole, err := vault.ReadConclusion(c.Path)
		if err != nil {
			return err
		}
		c.Proposal, c.Unknown = whole.Proposal, whole.Unknown
	}
	change(c)
	return w.save(c)
}

// record logs an event on the shelves of the given scopes.
func (w *Writer) record(op vault.Op, subject, other string, scopes ...vault.Scope) {
	event := vault.Event{
		ID: ident.New(), Op: op, Subject: subject, Other: other,
		Clock: 1 + max(w.ledger[subject].Clock, w.ledger[other].Clock), Time: time.Now().UTC().Truncate(time.Second),
	}
	w.ledger.Apply(event)
	for _, scope := range scopes {
		w.events[scope] = append(w.events[scope], event)
	}
}

// logsOf says where an event about conclusions goes. Only what a person does to
// what has been shared reaches the repository. If it is in this checkout the
// event is logged there alone, and so follows the branch as the files do.
func (w *Writer) logsOf(byPerson bool, about ...*vault.Conclusion) []vault.Scope {
	if byPerson && !slices.ContainsFunc(about, func(c *vault.Conclusion) bool { return c.Scope != vault.Shared }) {
		return []vault.Scope{vault.Shared}
	}
	scopes := []vault.Scope{vault.InProject}
	if about[0].Scope == vault.InUser {
		scopes[0] = vault.InUser
	}
	for _, c := range about {
		byPerson = byPerson && (c.Scope == vault.Shared || w.ledger[c.ID].WasShared && disk.Exists(w.project.Shelf(vault.Shared).Dir))
	}
	if byPerson {
		scopes = append(scopes, vault.Shared)
	}
	return scopes
}

// setStatus logs a change of status and moves the file to match.
func (w *Writer) setStatus(c *vault.Conclusion, op vault.Op, successor *vault.Conclusion, byPerson bool) error {
	scopes, other := w.logsOf(byPerson, c), ""
	if successor != nil {
		scopes, other = w.logsOf(byPerson, c, successor), successor.ID
	}
	w.undo.statuses = append(w.undo.statuses, *c)
	w.record(op, c.ID, other, scopes...)
	c.Status, w.changed[c.ID] = w.ledger[c.ID].Status, c
	if c.Scope == vault.Shared && !slices.Contains(scopes, vault.Shared) {
		return nil
	}
	return w.place(c, c.Scope)
}

// place moves a conclusion's file to the folder that its status calls for.
func (w *Writer) place(c *vault.Conclusion, scope vault.Scope) error {
	folder := vault.RetiredDir
	if c.Status.Live() {
		folder = vault.LiveDir
	}
	if scope == vault.Shared {
		if err := w.prepareRepository(); err != nil {
			return err
		}
	}
	to, err := w.project.Shelf(scope).Path(folder, filepath.Base(c.Path))
	if err != nil || to == c.Path {
		return err
	}
	w.undo.remember(c.Path)
	w.undo.remember(to)
	w.moves[to] = c.Path
	return nil
}

// Undo is what it takes to reverse a writer's changes.
type Undo struct {
	// files holds each touched file as it was; nil for one that was not there.
	files    map[string][]byte
	statuses []vault.Conclusion
	settled  [][2]*vault.Conclusion
	wanted   bool
}

func (u *Undo) remember(path string) {
	if _, known := u.files[path]; u.wanted && !known {
		u.files[path], _ = os.ReadFile(path)
	}
}

// Undoable starts keeping what is needed to reverse the changes that follow.
// The result is complete once Write has returned.
func (w *Writer) Undoable() *Undo {
	w.undo = Undo{files: map[string][]byte{}, wanted: true}
	return &w.undo
}

// Reverse puts files back, and logs events that cancel the earlier ones: the
// log itself is never rewritten.
func (w *Writer) Reverse(u *Undo) {
	for path, data := range u.files {
		if data == nil {
			w.remove(path)
		} else {
			w.put(path, data)
		}
	}
	restoring := map[vault.Status]vault.Op{
		vault.Unreviewed: vault.OpRestored, vault.Kept: vault.OpKept, vault.Dropped: vault.OpDropped, vault.Lapsed: vault.OpLapsed,
	}
	for i := len(u.statuses) - 1; i >= 0; i-- {
		if was := &u.statuses[i]; was.Status == vault.Superseded && len(was.SupersededBy) > 0 {
			w.record(vault.OpSuperseded, was.ID, was.SupersededBy[0], w.logsOf(true, was)...)
		} else {
			w.record(restoring[was.Status], was.ID, "", w.logsOf(true, was)...)
		}
	}
	for _, both := range u.settled {
		w.record(vault.OpContested, both[0].ID, both[1].ID, w.logsOf(true, both[0], both[1])...)
	}
}
