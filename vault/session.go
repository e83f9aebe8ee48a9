package vault

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/ident"
)

const maxAnchor = 64 << 20

// SessionDir holds a session's anchors.
func (p *Project) SessionDir(session string) string { return p.Path("anchors", ident.Safe(session)) }

// AnchorPath is the file of one of a session's anchors.
func (p *Project) AnchorPath(session, id string) string {
	return filepath.Join(p.SessionDir(session), ident.Safe(id)+".md")
}

// Sessions lists the sessions that have anchors.
func (p *Project) Sessions() []string { return disk.Names(p.Path("anchors")) }

// AnchorIDs lists a session's anchors, in no useful order.
func (p *Project) AnchorIDs(session string) (ids []string) {
	for _, name := range disk.Names(p.SessionDir(session)) {
		if id, ok := strings.CutSuffix(name, ".md"); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// Anchor reads one anchor.
func (p *Project) Anchor(session, id string) (*Anchor, error) {
	a := &Anchor{}
	body, err := readNote(p.AnchorPath(session, id), maxAnchor, a, &a.Header)
	if err != nil {
		return nil, err
	}
	a.ID, a.Session, a.Entries = id, session, parseEntries(body)
	if a.Host == "" && !a.Mark {
		a.Host = firstHost
	}
	return a, nil
}

// FindAnchor reads the anchor whose id starts with prefix, from any session.
// It is nil unless there is exactly one.
func (p *Project) FindAnchor(prefix string) *Anchor {
	var found [][2]string
	for _, session := range p.Sessions() {
		for _, id := range p.AnchorIDs(session) {
			if strings.HasPrefix(id, prefix) {
				found = append(found, [2]string{session, id})
			}
		}
	}
	if len(found) != 1 {
		return nil
	}
	a, _ := p.Anchor(found[0][0], found[0][1])
	return a
}

// Anchors reads a session's anchors, in the order in which they happened.
func (p *Project) Anchors(session string) ([]*Anchor, error) {
	return p.ReadAnchors(session, p.AnchorIDs(session))
}

// ReadAnchors reads some of a session's anchors, in the order in which they
// happened. It returns those that can be read, whatever the error.
func (p *Project) ReadAnchors(session string, ids []string) ([]*Anchor, error) {
	var anchors []*Anchor
	var problems []error
	for _, id := range ids {
		if a, err := p.Anchor(session, id); err == nil {
			anchors = append(anchors, a)
		} else if !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	slices.SortFunc(anchors, func(a, b *Anchor) int { return cmp.Or(a.Time.Compare(b.Time.Time), cmp.Compare(a.ID, b.ID)) })
	return anchors, errors.Join(problems...)
}

// WriteAnchor stores an anchor whose text has been redacted.
func (p *Project) WriteAnchor(a *Anchor) error {
	data, err := a.Markdown()
	if err != nil {
		return err
	}
	return disk.Write(p.AnchorPath(a.Session, a.ID), data, disk.Private)
}

// An empty file stands for each anchor that has not been distilled. It is made
// before the anchor and removed after its conclusions.
func (p *Project) pendingPath(session, id string) string {
	return p.Path("state", "pending", ident.Safe(session)+"."+ident.Safe(id))
}

// SetPending queues an anchor for the distiller.
func (p *Project) SetPending(session, id string) error {
	f, err := disk.Open(p.pendingPath(session, id), os.O_WRONLY, disk.Private)
	if err != nil {
		return err
	}
	return f.Close()
}

// IsPending reports whether an anchor waits for the distiller.
func (p *Project) IsPending(session, id string) bool { return disk.Exists(p.pendingPath(session, id)) }

// ClearPending records that an anchor has been distilled.
func (p *Project) ClearPending(session, id string) error {
	return disk.Remove(p.pendingPath(session, id))
}

// Pending returns the ids of the anchors that wait for the distiller, by session.
func (p *Project) Pending() map[string][]string {
	pending := map[string][]string{}
	for _, name := range disk.Names(p.Path("state", "pending")) {
		if session, id, ok := strings.Cut(name, "."); ok {
			pending[session] = append(pending[session], id)
		}
	}
	return pending
}

// CountPending is the number of anchors that wait for the distiller.
func (p *Project) CountPending() int { return len(disk.Names(p.Path("state", "pending"))) }

// GapID is logged as forgotten with any anchor of a session, whose later summaries may retell that.
func GapID(session string) string { return ident.Of("gap", ident.Safe(session)) }

// CursorDir holds how far each transcript has been read. Its files' names start
// with their session and a dot.
func (p *Project) CursorDir() string { return p.Path("state", "cursors") }
