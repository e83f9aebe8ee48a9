package hooks

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/graph"
	"kedge/internal/text"
)

const (
	// A larger instruction file is listed, but not searched for imports.
	maxInstructions = 4 << 20
	// A project without git may be a whole home folder, so its walk is bounded.
	maxFoldersWithoutGit = 2000
)

// InstructionFile is a file that a host loads by itself.
type InstructionFile = host.InstructionFile

// Instructions lists the existing files that any coding agent loads by itself in
// the checkout of dir, each once however many names it has. It walks the checkout
// and runs git, so it is too slow for a hook. If ctx ends, the list is partial.
//
// A repository is untrusted, so its links and imports are not followed out of it.
func Instructions(ctx context.Context, dir string) []InstructionFile {
	list := instructionList{checkout: git.Find(dir), seen: map[string]bool{}}
	folders := foldersOf(ctx, list.checkout)
	for _, h := range hosts.All {
		rules := h.Instructions(list.checkout)
		var direct []InstructionFile
		for _, folder := range folders {
			for _, file := range rules.InFolder(folder) {
				file.Nested = folder != list.checkout.Root
				direct = append(direct, file)
			}
		}
		direct = append(direct, rules.Outside...)
		// A file that is both loaded and imported is listed as loaded.
		direct = slices.DeleteFunc(direct, func(file InstructionFile) bool { return !list.allows(file, file.Path) })
		for _, file := range direct {
			list.add(file)
		}
		for _, file := range direct {
			list.addImports(rules, file)
		}
	}
	return list.files
}

// MemoryNotes lists the files of the notes that hosts keep by themselves for the checkout of dir.
func MemoryNotes(dir string) (paths []string) {
	checkout := git.Find(dir)
	for _, h := range hosts.All {
		for _, file := range h.Instructions(checkout).Outside {
			if file.Kind == host.MemoryFile && disk.Exists(file.Path) {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}

// foldersOf lists a checkout's root and subfolders. It leaves out those that git
// ignores, installed packages, and other checkouts within it.
func foldersOf(ctx context.Context, checkout git.Checkout) (folders []string) {
	ignored := map[string]bool{}
	names, _ := checkout.IgnoredFolders(ctx)
	for _, name := range names {
		ignored[filepath.Join(checkout.Root, name)] = true
	}
	_ = filepath.WalkDir(checkout.Root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case !entry.IsDir():
			return nil
		case path == checkout.Root:
		case ignored[path], entry.Name() == ".git", entry.Name() == "node_modules", entry.Name() == "vendor":
			return fs.SkipDir
		case checkout.Common == "" && len(folders) >= maxFoldersWithoutGit:
			return fs.SkipAll
		case disk.Exists(filepath.Join(path, ".git")):
			return fs.SkipDir
		}
		folders = append(folders, path)
		return ctx.Err()
	})
	return folders
}

type instructionList struct {
	checkout git.Checkout
	files    []InstructionFile
	// seen has the listed paths, with their links resolved.
	seen map[string]bool
}

func (l *instructionList) add(file InstructionFile) {
	resolved := git.Resolve(file.Path)
	if !l.seen[resolved] {
		l.seen[resolved] = true
		l.files = append(l.files, file)
	}
}

// allows reports whether path is a regular file that origin may lead to.
func (l *instructionList) allows(origin InstructionFile, path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if origin.Kind == host.UserFile || origin.Kind == host.MemoryFile {
		return true
	}
	_, inside := l.checkout.Relative(git.Resolve(path))
	return inside
}

func (l *instructionList) addImports(rules host.Instructions, origin InstructionFile) {
	if rules.Imports == nil {
		return
	}
	imports := map[string][]string{}
	importsOf := func(path string) []string {
		if _, read := imports[path]; !read {
			data, _ := disk.Read(path, maxInstructions)
			targets := rules.Imports(path, text.Decode(data))
			imports[path] = slices.DeleteFunc(targets, func(target string) bool { return !l.allows(origin, target) })
		}
		return imports[path]
	}
	for step := range graph.Walk(importsOf, origin.Path) {
		if step.Depth > rules.ImportDepth {
			return
		}
		file := origin
		file.Path = step.Node
		file.ImportedBy = step.Parent
		l.add(file)
		if leadsBack(importsOf, step.Node, rules.ImportDepth) {
			l.markLoop(step.Node)
		}
	}
}

// leadsBack reports whether a file imports itself, through at most depth others.
func leadsBack(importsOf func(string) []string, path string, depth int) bool {
	for step := range graph.Walk(importsOf, importsOf(path)...) {
		if step.Node == path || step.Depth >= depth {
			return step.Node == path
		}
	}
	return false
}

func (l *instructionList) markLoop(path string) {
	at := slices.IndexFunc(l.files, func(file InstructionFile) bool { return file.Path == path })
	if at >= 0 {
		l.files[at].InLoop = true
	}
}
