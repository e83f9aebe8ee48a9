package vault

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"kedge/internal/disk"
)

// Scope says whose a conclusion is.
type Scope string

// The scopes.
const (
	InProject Scope = "project"
	Shared    Scope = "shared"
	InUser    Scope = "user"
)

// The folders of a shelf.
const (
	LiveDir     = "conclusions"
	RetiredDir  = "retired"
	ConceptsDir = "concepts"
	WorkDir     = "work"
	LogDir      = "log"
)

// Shelf is a folder of conclusions, concepts and work items, with their log.
type Shelf struct {
	Scope Scope
	Dir   string
}

// Shelf returns the project's shelf of one scope.
func (p *Project) Shelf(scope Scope) Shelf {
	switch scope {
	case Shared:
		return Shelf{scope, filepath.Join(p.Checkout.Root, ".kedge")}
	case InUser:
		return Shelf{scope, p.Home.Path("user")}
	}
	return Shelf{InProject, p.Path()}
}

// Shelves returns all three. Where an id is on several, the later one wins.
func (p *Project) Shelves() []Shelf {
	return []Shelf{p.Shelf(InProject), p.Shelf(InUser), p.Shelf(Shared)}
}

// Mode is the mode of the shelf's files.
func (s Shelf) Mode() fs.FileMode {
	if s.Scope == Shared {
		return disk.Public
	}
	return disk.Private
}

// Path returns a path on the shelf. A repository is untrusted, so on the shared
// shelf no step of the path may be a link.
func (s Shelf) Path(names ...string) (string, error) {
	path := s.Dir
	for i := 0; ; i++ {
		if s.Scope == Shared {
			if info, err := os.Lstat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
				return "", fmt.Errorf("%s is a link, which kedge does not follow in a repository: replace it with the real thing", path)
			}
		}
		if i == len(names) {
			return path, nil
		}
		path = filepath.Join(path, names[i])
	}
}

// File is a note or a log, and its size and time.
type File struct{ Path, Stamp string }

// Files lists the files in one of the shelf's folders, in order of name.
func (s Shelf) Files(folder string) (files []File, problems []error) {
	dir, err := s.Path(folder)
	if err != nil {
		return nil, []error{err}
	}
	extension := ".md"
	if folder == LogDir {
		extension = ".jsonl"
	}
	for _, info := range disk.Infos(dir) {
		if name := info.Name(); !strings.EqualFold(filepath.Ext(name), extension) || name[0] == '.' || strings.EqualFold(name, "README.md") {
			continue
		}
		path := dir + string(filepath.Separator) + info.Name()
		// The user's own links are followed.
		if s.Scope != Shared && !info.Mode().IsRegular() {
			if target, err := os.Stat(path); err == nil {
				info = target
			}
		}
		if info.Mode().IsRegular() {
			files = append(files, File{path, disk.StampOf(info)})
		} else {
			problems = append(problems, fmt.Errorf("%s is not a regular file, so it is not read", path))
		}
	}
	return files, problems
}
