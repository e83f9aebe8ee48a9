package check

import (
	"os"
	"path"
	"path/filepath"
	"slices"

	"kedge/internal/diff"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/internal/source"
	"kedge/vault/internal/verified"
)

// baseline is the version of its files that a note was written for.
type baseline struct {
	branch, commit string
	record         verified.Record
}

// accepted is true for an edit that the note is known to be true under.
func (b baseline) accepted(edit string) bool {
	return b.record.Judged[edit] || slices.Contains(b.record.Own, edit)
}

// comparable is true for a note whose files can be compared with their past here.
func (j *Judge) comparable(c *vault.Conclusion) bool {
	return !j.past && !j.fromAnotherProject(c) && j.history.Head != "" && c.Status.Live() && len(c.Paths()) > 0
}

func (j *Judge) baselineOf(c *vault.Conclusion) baseline {
	b := baseline{branch: c.Branch, commit: c.Commit, record: verified.ReadRecord(j.project, c)}
	if b.record.Commit != "" {
		b.branch = b.record.Branch
		b.commit = b.record.Commit
	}
	if c.Scope != vault.Shared {
		return b
	}
	// A shared note arrives with its work, so it needs no branch.
	b.branch = ""
	if j.verification.added == nil {
		j.verification.added = j.project.Checkout.AddedIn(j.ctx, path.Join(".kedge", vault.LiveDir))
	}
	b.commit = j.verification.added[filepath.Base(c.Path)]
	if b.commit == "" {
		b.commit = j.history.Head
	} else {
		b.record.Blobs = nil
	}
	return b
}

// hasWorkOf reports whether this checkout has the work that a branch had at a commit.
func (j *Judge) hasWorkOf(branch, commit string) bool {
	h := j.history
	switch {
	case commit == h.Head || h.MergeBase(commit) == commit:
		return true
	case h.Behind(commit):
		return false
	case h.IsOn(branch):
		// It was amended or rebased.
		return branch != ""
	}
	trunk, _ := j.project.Checkout.Trunk()
	return branch != "" && branch != trunk && h.Merged(branch, commit)
}

// version is a file as it is on disk. One that is gone is empty.
type version struct {
	data []byte
	gone bool
}

// onDisk reads a file that may be compared. It follows no link, since one could
// lead to a file that may not.
func (j *Judge) onDisk(name string) (version, bool) {
	if source.Missing(j.files.Stat(name)) {
		return version{gone: true}, true
	}
	file := filepath.Join(j.project.Checkout.Root, name)
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) || git.Resolve(file) != file {
		return version{}, false
	}
	data, err := disk.Read(file, verified.MaxFile)
	return version{data: data}, err == nil
}

// compare returns the changes from old content to a file on disk, or nil if either
// is not source text. was is empty for a new file.
func (j *Judge) compare(was, name string, old []byte) *diff.File {
	if was != "" && old == nil || !verified.Eligible(was) || !verified.Eligible(name) {
		return nil
	}
	now, readable := j.onDisk(name)
	before, wasSource := verified.Source(old)
	after, isSource := verified.Source(now.data)
	if !readable || !wasSource || !isSource {
		return nil
	}
	if now.gone {
		name = ""
	}
	return diff.Compare(was, name, before, after)
}

// namedFiles lists the files that a note names one by one, and that may be compared.
func (j *Judge) namedFiles(c *vault.Conclusion) []string {
	return slices.DeleteFunc(c.Paths(), func(name string) bool {
		// A name with brackets may be a file's, as in pages/[id].ts.
		return !verified.Eligible(name) || vault.IsGlob(name) && j.files.Stat(name) != nil
	})
}

// Baselines returns, by id, a record of how the files of some notes differ from
// HEAD just now. A note is mostly written before its work is committed, and that
// work is no change to it. This is for the write boundary.
func (j *Judge) Baselines(notes []*vault.Conclusion) map[string]verified.Record {
	head := j.history.Head
	var names []string
	for _, c := range notes {
		for _, name := range j.namedFiles(c) {
			names = append(names, head+":"+name)
		}
	}
	committed, err := j.project.Checkout.ReadAll(j.ctx, names, verified.MaxFile)
	records := map[string]verified.Record{}
	if err != nil || head == "" {
		return records
	}
	compared := map[string]*diff.File{}
	for _, c := range notes {
		record := verified.Record{Blobs: map[string]string{}}
		for _, name := range j.namedFiles(c) {
			file, known := compared[name]
			if !known {
				old, tracked := committed[head+":"+name]
				was := ""
				if tracked {
					was = name
				}
				file = j.compare(was, name, old)
				compared[name] = file
			}
			if file == nil || len(file.Edits()) == 0 {
				continue
			}
			record.Own = append(record.Own, file.Edits()...)
			if now, readable := j.onDisk(name); readable && !now.gone {
				record.Blobs[name] = git.BlobHash(now.data, head)
			}
		}
		records[c.ID] = record
	}
	return records
}
