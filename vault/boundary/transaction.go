package boundary

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
)

// unionMerge tells git to keep both sides' lines when it merges a shared log.
const unionMerge = "log/*.jsonl merge=union"

// transaction stages files, events, moves and removals in memory until commit.
// Reading through it shows the vault as it will be afterwards.
type transaction struct {
	project *vault.Project
	catalog *catalog.Catalog
	// ledger has the subjects that have been asked about, with the staged events.
	ledger vault.Ledger
	// changed holds the conclusions that were made or altered, by id.
	changed map[string]*vault.Conclusion

	// private and public hold the files for the vault and for the repository, by path.
	private map[string][]byte
	public  map[string][]byte
	events  map[vault.Scope][]vault.Event
	// moves maps each destination to its source.
	moves    map[string]string
	removals []string
	// retraction is nil unless an undo takes events out of the repository's log.
	retraction *retraction

	undo Undo
}

// begin starts a transaction. The caller holds the project's lock.
func begin(p *vault.Project, cat *catalog.Catalog) *transaction {
	return &transaction{
		project: p,
		catalog: cat,
		ledger:  vault.Ledger{},
		changed: map[string]*vault.Conclusion{},
		private: map[string][]byte{},
		public:  map[string][]byte{},
		events:  map[vault.Scope][]vault.Event{},
		moves:   map[string]string{},
	}
}

// commit writes the changes, and has the catalog take them in.
func (tx *transaction) commit(ctx context.Context) error {
	// This comes first, so that the catalog finds the log changed and reads it again.
	if tx.retraction != nil {
		if err := tx.retraction.write(); err != nil {
			return err
		}
	}
	paths := slices.Clone(tx.removals)
	paths = slices.AppendSeq(paths, maps.Keys(tx.private))
	paths = slices.AppendSeq(paths, maps.Keys(tx.public))
	for to, from := range tx.moves {
		paths = append(paths, to, from)
	}
	events := slices.Concat(slices.Collect(maps.Values(tx.events))...)
	return tx.catalog.Commit(ctx, paths, events, tx.write)
}

// write writes files, then the events about them, then moves and removals. A
// crash between any two leaves a state that reads correctly and that a replay completes.
func (tx *transaction) write() error {
	if err := disk.WriteAll(tx.private); err != nil {
		return err
	}
	for path, data := range tx.public {
		if err := disk.Write(path, data, disk.Public); err != nil {
			return err
		}
	}
	for _, shelf := range tx.project.Shelves() {
		if err := shelf.Append(tx.events[shelf.Scope]...); err != nil {
			return err
		}
	}
	for to, from := range tx.moves {
		err := disk.Move(from, to, tx.modeOf(to))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, path := range tx.removals {
		if err := disk.Remove(path); err != nil {
			return err
		}
	}
	if tx.retraction != nil {
		removeEmptyFolders(tx.project.Shelf(vault.Shared))
	}
	return nil
}

func (tx *transaction) modeOf(path string) fs.FileMode {
	rel, err := filepath.Rel(tx.project.Shelf(vault.Shared).Dir, path)
	if err == nil && filepath.IsLocal(rel) {
		return disk.Public
	}
	return disk.Private
}

// Get returns a conclusion with its staged changes, or nil.
func (tx *transaction) Get(id string) *vault.Conclusion {
	if c := tx.changed[id]; c != nil {
		return c
	}
	return tx.catalog.Get(id)
}

// Stored returns the conclusions from before the transaction, newest first.
func (tx *transaction) Stored() []*vault.Conclusion { return tx.catalog.All() }

// Changed reports whether the transaction has made or altered a conclusion.
func (tx *transaction) Changed(id string) bool { return tx.changed[id] != nil }

// State returns what the log says of a subject, staged events included.
func (tx *transaction) State(id string) vault.State {
	if _, known := tx.ledger[id]; !known && id != "" {
		// Those that are tied to it come with it, so none of them has been asked about yet.
		tx.ledger[id] = vault.State{}
		maps.Copy(tx.ledger, tx.catalog.States(id))
	}
	return tx.ledger[id]
}

// Near lists the conclusions from before the transaction that have a key, newest first.
func (tx *transaction) Near(key string) []string { return tx.catalog.Near(key) }

func (tx *transaction) put(path string, data []byte) {
	tx.undo.remember(path)
	if tx.modeOf(path) == disk.Public {
		tx.public[path] = data
	} else {
		tx.private[path] = data
	}
}

func (tx *transaction) remove(path string) {
	tx.undo.remember(path)
	tx.removals = append(tx.removals, path)
}

// purge removes files that no undo brings back.
func (tx *transaction) purge(paths []string) { tx.removals = append(tx.removals, paths...) }

// save writes a conclusion to its path.
func (tx *transaction) save(c *vault.Conclusion) error {
	data, err := c.Markdown()
	if err != nil {
		return err
	}
	if len(data) > vault.MaxNote {
		return fmt.Errorf("it is larger than the limit of %d KiB: shorten it", vault.MaxNote>>10)
	}
	tx.put(c.Path, data)
	tx.changed[c.ID] = c
	return nil
}

func (tx *transaction) saveTrace(c *vault.Conclusion) error {
	if len(c.Trace) == 0 {
		return nil
	}
	trace, err := c.TraceMarkdown()
	if err != nil {
		return err
	}
	tx.put(tx.project.TracePath(c.ID), trace)
	return nil
}

// amend changes a conclusion. It reads the file first, because the catalog does
// not hold the keys that a person added by hand.
func (tx *transaction) amend(c *vault.Conclusion, change func(*vault.Conclusion)) error {
	if _, staged := tx.private[c.Path]; !staged {
		whole, err := vault.ReadConclusion(c.Path)
		if err != nil {
			return err
		}
		c.Proposal = whole.Proposal
		c.Unknown = whole.Unknown
	}
	change(c)
	return tx.save(c)
}

// record logs an event on the shelves of the given scopes.
func (tx *transaction) record(op vault.Op, subject, other string, scopes ...vault.Scope) {
	event := vault.Event{
		ID:      ident.New(),
		Op:      op,
		Subject: subject,
		Other:   other,
		Clock:   1 + max(tx.State(subject).Clock, tx.State(other).Clock),
		Time:    time.Now().UTC().Truncate(time.Second),
	}
	tx.ledger.Apply(event)
	for _, scope := range scopes {
		tx.events[scope] = append(tx.events[scope], event)
	}
}

// logsOf says which logs get an event about some conclusions. The repository's log
// gets only what a person does to conclusions that have been shared. If all of them
// are in this checkout, no other log gets it, so that it follows the branch as
// their files do.
func (tx *transaction) logsOf(byPerson bool, about ...*vault.Conclusion) []vault.Scope {
	private := func(c *vault.Conclusion) bool { return c.Scope != vault.Shared }
	if byPerson && !slices.ContainsFunc(about, private) {
		return []vault.Scope{vault.Shared}
	}
	own := vault.InProject
	if about[0].Scope == vault.InUser {
		own = vault.InUser
	}
	unknownToTeam := func(c *vault.Conclusion) bool { return private(c) && !tx.sharedElsewhere(c) }
	if byPerson && !slices.ContainsFunc(about, unknownToTeam) {
		return []vault.Scope{own, vault.Shared}
	}
	return []vault.Scope{own}
}

// sharedElsewhere is true for a private conclusion that was shared, as on another
// branch, if this checkout has shared files too.
func (tx *transaction) sharedElsewhere(c *vault.Conclusion) bool {
	return tx.State(c.ID).WasShared && disk.Exists(tx.project.Shelf(vault.Shared).Dir)
}

// setStatus logs a change of status and moves the file to match. successor is nil
// unless c is superseded.
func (tx *transaction) setStatus(c *vault.Conclusion, op vault.Op, successor *vault.Conclusion, byPerson bool) error {
	about := []*vault.Conclusion{c}
	other := ""
	if successor != nil {
		about = append(about, successor)
		other = successor.ID
	}
	scopes := tx.logsOf(byPerson, about...)
	tx.undo.statuses = append(tx.undo.statuses, *c)
	tx.record(op, c.ID, other, scopes...)
	c.Status = tx.ledger[c.ID].Status
	tx.changed[c.ID] = c
	if c.Scope == vault.Shared && !slices.Contains(scopes, vault.Shared) {
		// The change is private, so the repository's file stays where it is.
		return nil
	}
	return tx.place(c)
}

// place moves a conclusion's file to the folder that its status calls for.
func (tx *transaction) place(c *vault.Conclusion) error {
	folder := vault.RetiredDir
	if c.Status.Live() {
		folder = vault.LiveDir
	}
	if c.Scope == vault.Shared {
		if err := tx.prepareRepository(); err != nil {
			return err
		}
	}
	to, err := tx.project.Shelf(c.Scope).Path(folder, filepath.Base(c.Path))
	if err != nil || to == c.Path {
		return err
	}
	tx.undo.remember(c.Path)
	tx.undo.remember(to)
	tx.moves[to] = c.Path
	return nil
}

// publish writes a note to the repository, and returns its path.
func (tx *transaction) publish(folder, name string, note interface{ Markdown() ([]byte, error) }) (string, error) {
	data, err := note.Markdown()
	if err != nil {
		return "", err
	}
	path, err := tx.project.Shelf(vault.Shared).Path(folder, name)
	if err != nil {
		return "", err
	}
	tx.put(path, data)
	return path, tx.prepareRepository()
}

// prepareRepository sets .kedge/ up so that git merges it without conflicts.
func (tx *transaction) prepareRepository() error {
	if root := tx.project.Checkout.Root; !disk.Exists(root) {
		return fmt.Errorf("the project's folder %s is gone: run kedge in the folder that it has moved to", root)
	}
	shelf := tx.project.Shelf(vault.Shared)
	attributes, err := shelf.Path(".gitattributes")
	if err != nil {
		return err
	}
	existing, _ := os.ReadFile(attributes)
	if !strings.Contains(string(existing), unionMerge) {
		lines := strings.Trim(string(existing), "\n")
		if lines != "" {
			lines += "\n"
		}
		tx.putSetup(attributes, existing, lines+unionMerge+"\n")
	}
	// If retiring ever emptied a folder, git would take the folder as renamed,
	// and object to a file that another branch adds to it.
	for _, folder := range []string{vault.LiveDir, vault.RetiredDir} {
		keeper, err := shelf.Path(folder, ".gitkeep")
		if err != nil {
			return err
		}
		if !disk.Exists(keeper) {
			tx.putSetup(keeper, nil, "")
		}
	}
	return nil
}

func (tx *transaction) putSetup(path string, was []byte, content string) {
	if tx.undo.wanted {
		tx.undo.setup[path] = was
	}
	tx.public[path] = []byte(content)
}
