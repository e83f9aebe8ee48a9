package index

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/blevesearch/bleve/v2"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	// Every anchor is looked at in an index with this many documents, so that an edit in place shows at once.
	fewDocuments = 1000
	// A search scores this many changed conclusions from the catalog sooner than it indexes them.
	fewUnindexed = 50
)

// Sync brings the index up to date with every file, and builds it anew if it is
// missing or damaged. It waits for another writer until ctx ends.
func Sync(ctx context.Context, p *vault.Project) error { return syncAll(ctx, p, false) }

// Rebuild throws every cache away and builds the index from the files, so that
// nothing is left of what was removed from them.
func Rebuild(ctx context.Context, p *vault.Project) error { return syncAll(ctx, p, true) }

func syncAll(ctx context.Context, p *vault.Project, afresh bool) error {
	unlock, err := disk.Lock(ctx, LockPath(p))
	if err != nil {
		return err
	}
	defer unlock()
	if afresh {
		if err := os.RemoveAll(p.Path("cache")); err != nil {
			return err
		}
	}
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return err
	}
	defer cat.Close()
	base, _ := current(p, true)
	return write(ctx, cat, base, true)
}

// CatchUp is Sync at the cost of what has changed. In a large index it takes in the conclusions that
// a catalog has, and the anchors that have been added, removed or replaced.
func CatchUp(ctx context.Context, cat *catalog.Catalog) error {
	p := cat.Project
	if g, err := current(p, false); err == nil && g.Documents > fewDocuments && g.servesFor(cat) {
		return nil
	}
	unlock, err := disk.Lock(ctx, LockPath(p))
	if err != nil {
		return err
	}
	defer unlock()
	base, _ := current(p, false)
	thorough := base == nil || base.Documents <= fewDocuments
	if thorough {
		base, _ = current(p, true)
	}
	return write(ctx, cat, base, thorough)
}

// servesFor is true if a Reader can make up for what the generation lacks.
func (g *generation) servesFor(cat *catalog.Catalog) bool {
	behind := 0
	for range cat.Revisions(g.Made) {
		behind++
		if behind > fewUnindexed {
			return false
		}
	}
	return g.Anchors == stampOf(sessionStamps(cat.Project))
}

// sessionStamps gives the stamp of each session's folder, which changes when a file in it comes, goes or is replaced.
func sessionStamps(p *vault.Project) map[string]string {
	stamps := map[string]string{}
	for _, info := range disk.Infos(p.Path("anchors")) {
		stamps[info.Name()] = disk.StampOf(info)
	}
	return stamps
}

func stampOf(sessions map[string]string) string {
	var sum uint64
	for session, stamp := range sessions {
		sum += ident.Hash(session, stamp)
	}
	return fmt.Sprint(sum)
}

// write updates base, and if that fails builds the index anew.
func write(ctx context.Context, cat *catalog.Catalog, base *generation, thorough bool) error {
	err := guarded(func() error { return update(ctx, cat, base, thorough) })
	if err != nil && base != nil && ctx.Err() == nil {
		err = guarded(func() error { return update(ctx, cat, nil, true) })
	}
	if err != nil {
		return fmt.Errorf("indexing %s: %w", cat.Project.ID, err)
	}
	return nil
}

// changedNotes returns the revision of each conclusion that a ledger has wrong, of those
// taken in after a time. With 0 it finds those that only the ledger has too, and gives them none.
func changedNotes(cat *catalog.Catalog, l *ledger, after int64) map[string]string {
	changed := map[string]string{}
	if after == 0 {
		for n := range shards {
			for key := range l.shard(n) {
				if !strings.Contains(key, "/") {
					changed[key] = ""
				}
			}
		}
	}
	for id, revision := range cat.Revisions(after) {
		if l.shardOf(id)[id].Stamp == revision {
			delete(changed, id)
		} else {
			changed[strings.Clone(id)] = strings.Clone(revision)
		}
	}
	return changed
}

// changedAnchors returns the stamp of each anchor that a ledger has wrong, of those in some sessions.
func changedAnchors(p *vault.Project, l *ledger, sessions map[string]bool) map[string]string {
	changed := map[string]string{}
	var looked [shards]bool
	for session := range sessions {
		if looked[shardNumber(session)] {
			continue
		}
		looked[shardNumber(session)] = true
		for key := range l.shardOf(session) {
			if owner, _, isAnchor := strings.Cut(key, "/"); isAnchor && sessions[owner] {
				changed[key] = ""
			}
		}
	}
	for session := range sessions {
		for _, id := range p.AnchorIDs(session) {
			key := session + "/" + id
			changed[key] = disk.Stamp(p.AnchorPath(session, id))
			if changed[key] == l.shardOf(key)[key].Stamp {
				delete(changed, key)
			}
		}
	}
	return changed
}

// update publishes a generation that differs from base by what has changed. Unless it is
// thorough, it looks only at what the catalog and the folders' times say has.
func update(ctx context.Context, cat *catalog.Catalog, base *generation, thorough bool) error {
	p := cat.Project
	next := &generation{Version: version}
	l := readLedger("")
	if base != nil {
		*next = *base
		l = readLedger(indexPath(p, base.Name))
	}
	if thorough {
		next.Made = 0
	}
	stamps := sessionStamps(p)
	sessions := map[string]bool{}
	for _, all := range []map[string]string{stamps, l.sessions} {
		for session := range all {
			if thorough || stamps[session] != l.sessions[session] {
				sessions[session] = true
			}
		}
	}
	changed := changedNotes(cat, l, next.Made)
	maps.Copy(changed, changedAnchors(p, l, sessions))
	l.sessions = stamps
	next.Listing = cat.Listing
	next.Made = cat.Made()
	next.Anchors = stampOf(stamps)
	switch {
	case l.err != nil:
		return l.err
	case base == nil || len(changed) > 0:
		return next.write(ctx, cat, base, l, inOrder(changed))
	case next.Listing == base.Listing && next.Made == base.Made && next.Anchors == base.Anchors:
		return nil
	}
	if err := l.save(l.dir); err != nil {
		return err
	}
	return next.publish(p, base)
}

// write makes the generation in a new folder, from base and some changed sources.
func (g *generation) write(
	ctx context.Context, cat *catalog.Catalog, base *generation, l *ledger, changes []change,
) (err error) {
	p := cat.Project
	g.Name = ident.New()
	dir := indexPath(p, g.Name)
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	engine, err := openForWriting(p, base, dir)
	if err != nil {
		return err
	}
	w := &writer{engine: engine, batch: engine.NewBatch(), catalog: cat, ledger: l, next: g}
	applyErr := w.apply(ctx, changes)
	closeErr := closeWhenIdle(engine)
	if err := errors.Join(applyErr, closeErr); err != nil {
		return err
	}
	// Bleve deletes a segment that was still in use at the close only when it next opens.
	engine, err = bleve.Open(dir)
	if err != nil {
		return err
	}
	if err := closeWhenIdle(engine); err != nil {
		return err
	}
	if err := l.save(dir); err != nil {
		return err
	}
	return g.publish(p, base)
}
