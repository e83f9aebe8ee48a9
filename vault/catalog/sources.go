package catalog

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/vault"
)

// citationsFolder stands for the folder of citations that are kept apart from their notes.
const citationsFolder = "citations"

// folders are in the order in which they win, where one id is in several.
var folders = []string{vault.LogDir, vault.ConceptsDir, vault.RetiredDir, vault.LiveDir}

// source is a file that the catalog is built from.
type source struct {
	vault.File
	scope  vault.Scope
	folder string
	// rank orders the files that have one id. The highest wins.
	rank int
}

// String is a source as a listing counts it, and as a record keeps it.
func (s source) String() string { return s.Stamp + " " + s.Path }

// sourceAt says what kind of source a path is, if any. Its stamp is empty if there is no such file.
func sourceAt(p *vault.Project, path string) (s source, ok bool) {
	dir := filepath.Dir(path)
	s.Path = path
	if dir == p.CitationsPath("") {
		s.folder = citationsFolder
	}
	for i, shelf := range p.Shelves() {
		at := slices.Index(folders, filepath.Base(dir))
		if at >= 0 && filepath.Dir(dir) == shelf.Dir {
			s.scope = shelf.Scope
			s.folder = folders[at]
			s.rank = i*len(folders) + at
		}
	}
	if s.folder == "" || strings.HasPrefix(filepath.Base(path), ".") {
		return s, false
	}
	// A link in a repository could lead anywhere.
	if s.scope == vault.Shared {
		if _, err := p.Shelf(s.scope).Path(s.folder, filepath.Base(path)); err != nil {
			return s, true
		}
	}
	s.Stamp = disk.Stamp(path)
	return s, true
}

// fingerprint hashes the sizes and times that are cheap to read. A file that is added, removed or
// replaced shows in its folder's time. Git may change a shared file in place, so each of those is looked at.
func fingerprint(p *vault.Project) string {
	stamps := []string{disk.Stamp(p.CitationsPath(""))}
	for _, shelf := range p.Shelves() {
		if !disk.Exists(shelf.Dir) {
			continue
		}
		for _, folder := range folders {
			if shelf.Scope != vault.Shared && folder != vault.LogDir {
				stamps = append(stamps, folder+disk.Stamp(filepath.Join(shelf.Dir, folder)))
				continue
			}
			files, _ := shelf.Files(folder)
			for _, file := range files {
				stamps = append(stamps, file.Path+file.Stamp)
			}
		}
	}
	return fmt.Sprint(sumOf(stamps))
}

// listSources returns every source as its String, and the files that are passed over.
func listSources(p *vault.Project) (sources []string, problems []error) {
	for _, shelf := range p.Shelves() {
		for _, folder := range folders {
			files, skipped := shelf.Files(folder)
			problems = append(problems, skipped...)
			for _, file := range files {
				sources = append(sources, source{File: file}.String())
			}
		}
	}
	for _, name := range disk.Names(p.CitationsPath("")) {
		s, _ := sourceAt(p, filepath.Join(p.CitationsPath(""), name))
		sources = append(sources, s.String())
	}
	return sources, problems
}

// listingOf is the part of Summary.Listing that some paths and the logs make up.
func listingOf(p *vault.Project, paths []string) uint64 {
	var sources []string
	for _, path := range paths {
		if s, ok := sourceAt(p, path); ok && s.Stamp != "" && s.folder != vault.LogDir {
			sources = append(sources, s.String())
		}
	}
	for _, shelf := range p.Shelves() {
		logs, _ := shelf.Files(vault.LogDir)
		for _, file := range logs {
			sources = append(sources, source{File: file}.String())
		}
	}
	return sumOf(sources)
}

func pathOf(source string) string {
	_, path, _ := strings.Cut(source, " ")
	return path
}

// newest keeps the most recently written sources.
func newest(sources []string, limit int) []string {
	written := func(s string) string { return s[strings.IndexByte(s, '.')+1:] }
	slices.SortFunc(sources, func(a, b string) int { return strings.Compare(written(b), written(a)) })
	return sources[:limit]
}

func messages(problems []error) (list []string) {
	for _, problem := range problems {
		list = append(list, problem.Error())
	}
	return list
}
