// Package verified keeps what is known of a note from reading the changes to its
// files, and says which files may be read for that.
package verified

import (
	"strings"
	"time"

	"kedge/internal/diff"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
)

const (
	folder    = "verified"
	findings  = "findings"
	extension = ".json"
)

// Record says what a note's files are compared with, and which changes have been
// judged. It holds only names and hashes.
type Record struct {
	Format int `json:"format"`
	// Branch and Commit are set if they replace the note's own, because a person
	// confirmed it there.
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Blobs name the content of the files that were not as committed at that time.
	Blobs map[string]string `json:"blobs,omitempty"`
	// Own are the edits that were already there.
	Own []string `json:"own,omitempty"`
	// Words is a hash of the words that were judged. Judged has the edits that were,
	// and true for those under which the note stayed true.
	Words  string          `json:"words,omitempty"`
	Judged map[string]bool `json:"judged,omitempty"`
}

// Findings are the changes that were found to go against a note. They have their
// own folder, so that a hook learns from one listing which notes have any.
type Findings struct {
	Format int       `json:"format"`
	Words  string    `json:"words"`
	List   []Finding `json:"findings"`
}

// Finding is one such change. It counts only in a checkout that has it.
type Finding struct {
	File  string    `json:"file"`
	Mark  diff.Mark `json:"mark"`
	Found string    `json:"found"`
	// Branch and Commit are those of the version that the file was compared with.
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// Words is a hash of what a note says. A result is void once that is edited.
func Words(c *vault.Conclusion) string { return ident.Of(c.Claim, c.Why) }

// RecordPath is the file of a note's record.
func RecordPath(p *vault.Project, id string) string { return p.Path(folder, id+extension) }

// RecordedSince lists the notes whose records were written after a time.
func RecordedSince(p *vault.Project, t time.Time) (ids []string) {
	for _, info := range disk.Infos(p.Path(folder)) {
		if id, isRecord := strings.CutSuffix(info.Name(), extension); isRecord && info.ModTime().After(t) {
			ids = append(ids, id)
		}
	}
	return ids
}

// FindingsPath is the file of a note's findings.
func FindingsPath(p *vault.Project, id string) string { return p.Path(folder, findings, id+extension) }

// ReadRecord returns a note's record, which is empty if it has none.
func ReadRecord(p *vault.Project, c *vault.Conclusion) Record {
	var r Record
	if !disk.ReadJSON(RecordPath(p, c.ID), &r) {
		r = Record{}
	}
	r.Format = vault.Format
	if r.Words != Words(c) || r.Judged == nil {
		r.Words = Words(c)
		r.Judged = map[string]bool{}
	}
	return r
}

// ReadFindings returns the findings about a note as it is now worded.
func ReadFindings(p *vault.Project, c *vault.Conclusion) Findings {
	var f Findings
	if !disk.ReadJSON(FindingsPath(p, c.ID), &f) || f.Words != Words(c) {
		return Findings{Format: vault.Format, Words: Words(c)}
	}
	return f
}

// WithFindings lists the ids of the notes that have findings, in order.
func WithFindings(p *vault.Project) (ids []string) {
	for _, name := range disk.Names(p.Path(folder, findings)) {
		if id, isFindings := strings.CutSuffix(name, extension); isFindings {
			ids = append(ids, id)
		}
	}
	return ids
}
