// Package imports records what each import changed in a project, so that one can be undone.
//
// It compares the project before and after, and so knows nothing of the kinds of import.
package imports

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	// maxRecords is how many of a project's imports can be undone.
	maxRecords = 20
	recordFile = "import.json"
)

// Record is what one import changed. It holds no words: the files that the import
// replaced lie beside it, named by their ids, where forgetting finds them.
type Record struct {
	ID   string     `json:"id"`
	Time vault.Time `json:"time"`
	// Conclusions are those that it added or changed, by id.
	Conclusions map[string]Change `json:"conclusions"`
	// Files has a hash of each concept and work item as it left them, by folder and id.
	Files map[string]string `json:"files"`
	// Anchors are those that it added, by session.
	Anchors map[string][]string `json:"anchors"`
}

// Change is what an import did to a conclusion.
type Change struct {
	// Was is the earlier status, and is empty for a new conclusion.
	Was vault.Status `json:"was,omitempty"`
	// Status and Words, a hash, are as the import left it.
	Status vault.Status `json:"status"`
	Words  string       `json:"words"`
}

// Snapshot is a project at one moment. The zero value is an empty one.
type Snapshot struct {
	conclusions map[string]*vault.Conclusion
	// files has the content of each conclusion, concept and work item, by key.
	files   map[string][]byte
	anchors map[string]bool
}

// Take reads a project.
func Take(ctx context.Context, p *vault.Project) (Snapshot, error) {
	s := Snapshot{map[string]*vault.Conclusion{}, map[string][]byte{}, map[string]bool{}}
	cat, err := catalog.Refresh(ctx, p)
	if err != nil {
		return s, err
	}
	defer cat.Close()
	for _, c := range cat.All() {
		s.conclusions[c.ID] = c
		s.files[c.ID], _ = os.ReadFile(c.Path)
	}
	for key, path := range otherFiles(p) {
		s.files[key], _ = os.ReadFile(p.Path(path))
	}
	for _, session := range p.Sessions() {
		for _, id := range p.AnchorIDs(session) {
			s.anchors[id] = true
		}
	}
	return s, nil
}

// otherFiles returns the paths of the concepts and work items, by a key that leaves a concept's name out.
func otherFiles(p *vault.Project) map[string]string {
	paths := map[string]string{}
	for _, folder := range []string{vault.ConceptsDir, vault.WorkDir} {
		for _, name := range disk.Names(p.Path(folder)) {
			id := strings.TrimSuffix(name[strings.LastIndex(name, "-")+1:], ".md")
			paths[folder+"-"+id] = filepath.Join(folder, name)
		}
	}
	return paths
}

func words(c *vault.Conclusion) string { return ident.Of(c.Wording(), c.Why, string(c.Scope)) }

// Save records how a project differs from a snapshot, and reports whether it does. It leaves
// out what a running session has added since the import started.
func Save(ctx context.Context, p *vault.Project, before Snapshot, id string, started vault.Time) (bool, error) {
	after, err := Take(ctx, p)
	if err != nil {
		return false, err
	}
	r := Record{id, started, map[string]Change{}, map[string]string{}, map[string][]string{}}
	replaced := map[string][]byte{}
	for key, data := range after.files {
		earlier, existed := before.files[key]
		rewritten := string(earlier) != string(data)
		c := after.conclusions[key]
		switch {
		case c == nil && rewritten:
			r.Files[key] = ident.Of(string(data))
		case c == nil:
		case !existed && (c.Origin == vault.ByImport || c.Created.Before(started.Time)):
			r.Conclusions[key] = Change{Status: c.Status, Words: words(c)}
		case existed && (rewritten || before.conclusions[key].Status != c.Status):
			r.Conclusions[key] = Change{Was: before.conclusions[key].Status, Status: c.Status, Words: words(c)}
		}
		if existed && rewritten {
			replaced[r.path(p, key+".md")] = earlier
		}
	}
	for _, session := range p.Sessions() {
		added := slices.DeleteFunc(p.AnchorIDs(session), func(id string) bool { return before.anchors[id] })
		if len(added) > 0 && !isRunning(p, session, added[len(added)-1], started) {
			r.Anchors[session] = added
		}
	}
	if len(r.Conclusions)+len(r.Files)+len(r.Anchors) == 0 {
		return false, nil
	}
	if err := disk.WriteAll(replaced); err != nil {
		return false, err
	}
	if err := disk.WriteJSON(r.path(p, recordFile), r); err != nil {
		return false, err
	}
	all := List(p)
	for _, old := range all[min(len(all), maxRecords):] {
		if err := os.RemoveAll(old.path(p, "")); err != nil {
			return true, err
		}
	}
	return true, nil
}

func isRunning(p *vault.Project, session, anchor string, since vault.Time) bool {
	a, err := p.Anchor(session, anchor)
	return err == nil && a.Time.After(since.Time) && a.Time.Before(a.Filed.Add(1))
}

func (r Record) path(p *vault.Project, name string) string {
	return p.Path("state", "imports", ident.Safe(r.ID), name)
}

// List returns a project's imports, newest first.
func List(p *vault.Project) (records []Record) {
	for _, id := range disk.Names(p.Path("state", "imports")) {
		r := Record{ID: id}
		if disk.ReadJSON(r.path(p, recordFile), &r) {
			records = append(records, r)
		}
	}
	slices.SortFunc(records, func(a, b Record) int { return b.Time.Compare(a.Time.Time) })
	return records
}

// Find returns the import whose id starts with prefix, or for "last" the newest.
func Find(p *vault.Project, prefix string) (Record, bool) {
	records := List(p)
	if prefix == "last" && len(records) > 0 {
		return records[0], true
	}
	records = slices.DeleteFunc(records, func(r Record) bool { return prefix == "" || !strings.HasPrefix(r.ID, prefix) })
	if len(records) != 1 {
		return Record{}, false
	}
	return records[0], true
}

// CountAnchors is the number of anchors that the import added.
func (r Record) CountAnchors() (count int) {
	for _, ids := range r.Anchors {
		count += len(ids)
	}
	return count
}
