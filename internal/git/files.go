package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
)

var errNoCommit = errors.New("no such commit")

// Present lists the tracked files, and the untracked ones that git does not ignore.
func (c Checkout) Present(ctx context.Context) ([]string, error) {
	names, err := c.list(ctx, "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	// Another checkout within this one is listed as a folder.
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "/") }), err
}

// IgnoredFolders lists the outermost folders that git ignores, each ending in a slash.
func (c Checkout) IgnoredFolders(ctx context.Context) ([]string, error) {
	names, err := c.list(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasSuffix(name, "/") }), err
}

// Sparse lists the tracked files that a sparse checkout leaves off the disk.
func (c Checkout) Sparse(ctx context.Context) (names []string, err error) {
	if c.own == "" || !disk.Exists(filepath.Join(c.own, "info", "sparse-checkout")) {
		return nil, nil
	}
	tagged, err := c.list(ctx, "ls-files", "-z", "-t")
	for _, entry := range tagged {
		if name, skipped := strings.CutPrefix(entry, "S "); skipped {
			names = append(names, name)
		}
	}
	return names, err
}

// Submodules lists the folders of the submodules.
func (c Checkout) Submodules() (folders []string) {
	for _, setting := range readConfig(filepath.Join(c.Root, ".gitmodules")) {
		if setting.key == "path" && filepath.IsLocal(setting.value) && path.Clean(setting.value) != "." {
			folders = append(folders, path.Clean(setting.value))
		}
	}
	return folders
}

// Submodule returns the checkout in a submodule's folder, and whether there is one.
func (c Checkout) Submodule(folder string) (Checkout, bool) {
	dir := filepath.Join(c.Root, folder)
	inner := Find(dir)
	return inner, inner.Root == dir
}

// Gitlink is the commit of a submodule that a commit records, or empty.
func (c Checkout) Gitlink(ctx context.Context, commit, folder string) string {
	if hashOrNothing(commit) == "" {
		return ""
	}
	entry := strings.Fields(c.line(ctx, "ls-tree", commit, "--", folder))
	if len(entry) < 3 || entry[1] != "commit" {
		return ""
	}
	return entry[2]
}

// Object is a file or a folder as it is in a commit.
type Object struct {
	Folder bool
	Data   []byte
	// Entries are a folder's; those that are folders end in a slash.
	Entries []string
}

// Object returns what is at a path in a commit, or nil if there is nothing.
func (c Checkout) Object(ctx context.Context, commit, name string) (*Object, error) {
	if hashOrNothing(commit) == "" || strings.ContainsAny(name, "\n\r") {
		return nil, errNoCommit
	}
	if name == "." {
		name = ""
	}
	out, err := c.feed(ctx, commit+":"+name+"\n", "cat-file", "--batch")
	if err != nil {
		return nil, err
	}
	header, body, _ := strings.Cut(strings.TrimSuffix(out, "\n"), "\n")
	hash, kind, _ := strings.Cut(header, " ")
	switch {
	case strings.HasSuffix(header, " missing"):
		// So is a commit that this clone lacks, or a file that a partial clone has not fetched.
		listed, err := c.list(ctx, "ls-tree", "-z", commit, "--", cmp.Or(name, "."))
		if err == nil && len(listed) > 0 {
			err = fmt.Errorf("this clone has not fetched %s", name)
		}
		return nil, err
	case strings.HasPrefix(kind, "tree"):
		return &Object{Folder: true, Entries: treeEntries(body, len(hash)/2)}, nil
	}
	return &Object{Data: []byte(body)}, nil
}

// treeEntries reads a tree object: for each entry a mode, a space, a name, a NUL and a hash.
func treeEntries(tree string, hashSize int) (entries []string) {
	for {
		entry, rest, found := strings.Cut(tree, "\x00")
		if !found || len(rest) < hashSize {
			return entries
		}
		mode, name, _ := strings.Cut(entry, " ")
		// The second is the mode of a submodule.
		if mode == "40000" || mode == "160000" {
			name += "/"
		}
		entries = append(entries, name)
		tree = rest[hashSize:]
	}
}

// Paths lists the files below a folder of a commit that match one of the globs.
// The globs and the answer are relative to that folder.
func (c Checkout) Paths(ctx context.Context, commit, dir string, globs []string) ([]string, error) {
	if hashOrNothing(commit) == "" {
		return nil, errNoCommit
	}
	prefix := strings.TrimPrefix(dir+"/", "./")
	// Only a diff takes globs, so the commit is compared with nothing.
	args := []string{"diff-tree", "-r", "-z", "--name-only", emptyTree(commit), commit, "--"}
	for _, glob := range globs {
		args = append(args, ":(glob)"+globEscaper.Replace(prefix)+glob)
	}
	names, err := c.list(ctx, args...)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, prefix)
	}
	return names, err
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "*", `\*`, "?", `\?`)

// emptyTree is the hash of a tree without entries, of the same kind as another hash.
func emptyTree(like string) string {
	if len(like) == 64 {
		return "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"
	}
	return "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
}

// Tracked lists the files in the index.
func (c Checkout) Tracked(ctx context.Context) ([]string, error) {
	return c.list(ctx, "ls-files", "-z")
}
