package erase

import (
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/vault"
)

// maxFile is the size of the largest file that is searched.
const maxFile = 256 << 20

// kind says how a file may be changed.
type kind int

const (
	// strayFile is none of kedge's, or not where kedge would put it.
	strayFile kind = iota
	// noteFile is a conclusion, a concept or a work item.
	noteFile
	anchorFile
	// derivedFile is a trace or a handover.
	derivedFile
	// stateFile is kedge's own JSON, of which only some fields hold words.
	stateFile
	// cacheFile is never edited, since it is made again.
	cacheFile
	// hashFile holds only ids and hashes.
	hashFile
	// historyFolder is a git repository that the user keeps in the vault.
	historyFolder
)

var noteFolders = []string{vault.LiveDir, vault.RetiredDir, vault.ConceptsDir, vault.WorkDir}

// ownFolders are followed where the user has made one a link.
var ownFolders = append(
	[]string{"projects", "user", "anchors", "traces", "handovers", "state", "cache"}, noteFolders...)

// file is one file under the vault or the repository's shelf.
type file struct {
	// shelf is the folder of its project, of user scope, of the repository's notes, or else the vault.
	shelf string
	// steps lead from shelf to it.
	steps []string
	kind  kind
	// project is nil outside a project's folder.
	project *vault.Project
	shared  bool
	link    bool
	// err is set for a folder that cannot be listed.
	err error
}

func (f file) path() string { return filepath.Join(f.shelf, filepath.Join(f.steps...)) }

func (f file) name() string { return f.steps[len(f.steps)-1] }

func (f file) inUserScope() bool { return f.project == nil && filepath.Base(f.shelf) == "user" }

func (f file) mode() fs.FileMode {
	if f.shared {
		return disk.Public
	}
	return disk.Private
}

func (f file) read() ([]byte, error) {
	if f.err != nil {
		return nil, f.err
	}
	return disk.Read(f.path(), maxFile)
}

// files yields every file that the job covers.
func (j Job) files() iter.Seq[file] {
	return func(yield func(file) bool) {
		root := file{shelf: string(j.Project.Home)}
		if j.ThisProject {
			root = file{shelf: j.Project.Path(), project: j.Project}
		}
		if !j.walk(root, yield) || !j.Repository {
			return
		}
		if dir, err := j.Project.Shelf(vault.Shared).Path(); err == nil {
			j.walk(file{shelf: dir, shared: true}, yield)
		}
	}
}

// walk returns false once yield has.
func (j Job) walk(dir file, yield func(file) bool) bool {
	entries, err := os.ReadDir(dir.path())
	if err != nil && !os.IsNotExist(err) {
		dir.steps = append(dir.steps, ".")
		dir.err = err
		return yield(dir)
	}
	for _, entry := range entries {
		f := dir
		f.steps = append(slices.Clone(dir.steps), entry.Name())
		f.link = entry.Type()&fs.ModeSymlink != 0
		f.kind = kindOf(f.steps)
		info, err := os.Stat(f.path())
		more := true
		switch {
		case err != nil && os.IsNotExist(err), f.shared && (f.link || f.name() == "config.yaml"):
		case err != nil:
			f.err = err
			more = yield(f)
		case f.kind == historyFolder, info.Mode().IsRegular():
			more = yield(f)
		case info.IsDir() && (!f.link || slices.Contains(ownFolders, f.name()) || j.isProject(f)):
			more = j.walk(j.entered(f), yield)
		}
		if !more {
			return false
		}
	}
	return true
}

func (j Job) isProject(dir file) bool {
	return filepath.Dir(dir.path()) == j.Project.Home.Path("projects")
}

// entered makes a folder that is a shelf the start of the steps to its files.
func (j Job) entered(dir file) file {
	switch {
	case j.isProject(dir):
		return file{shelf: dir.path(), project: &vault.Project{Home: j.Project.Home, ID: dir.name()}}
	case dir.path() == j.Project.Home.Path("user"):
		return file{shelf: dir.path()}
	}
	return dir
}

func kindOf(steps []string) kind {
	top := steps[0]
	name := steps[len(steps)-1]
	markdown := strings.EqualFold(filepath.Ext(name), ".md")
	switch {
	case name == ".git":
		return historyFolder
	case top == "cache":
		return cacheFile
	case top == vault.LogDir && filepath.Ext(name) == ".jsonl", filepath.Ext(name) == ".lock",
		top == "state" && (slices.Contains(steps, "seen") || name == "handovers.revision"):
		return hashFile
	case markdown && len(steps) == 2 && slices.Contains(noteFolders, top):
		return noteFile
	case markdown && len(steps) == 3 && top == "anchors":
		return anchorFile
	case markdown && (top == "traces" || top == "handovers"):
		return derivedFile
	case slices.Contains([]string{"state", "verified", "queue", "aliases", "project.json"}, top),
		strings.HasPrefix(top, "usage.jsonl"), strings.HasPrefix(top, "trouble.jsonl"):
		return stateFile
	}
	return strayFile
}
