// Package index keeps a project's conclusions and passages in Bleve.
//
// A Bleve writer locks out every reader in other processes, so the index is
// never changed in place. A writer copies the current generation, whose segment
// files are immutable and can be linked, updates the copy, and publishes it by
// renaming one small file. Readers therefore never wait, and a crash leaves
// nothing but a folder to delete.
package index

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"

	"kedge/internal/disk"
	"kedge/internal/guard"
	"kedge/vault"
)

const (
	// Raise version when terms, passages or stored fields change.
	version = 4

	// Each kind of document has its words in fields of its own, so that a search for
	// one kind reads no postings of another. An aside is a passage that was not said live.
	titleField = "title"
	textField  = "text"
	saidField  = "said"
	asideField = "aside"

	tagsField   = "tags"
	storedField = "passage"
)

// Bleve reports through the standard logger, which would reach a session.
func init() { log.SetOutput(io.Discard) }

// generation describes one published, immutable copy of the index.
type generation struct {
	Version int
	Name    string
	// Listing is the catalog's stamp at the time.
	Listing string
	// Made is when that catalog had last changed, and Anchors a stamp of all the sessions' folders.
	Made        int64
	Anchors     string
	Documents   int
	TotalLength int
	Files       map[string]checksum
}

// checksum is a file's size and CRC-32 at the time that it was published.
type checksum struct {
	Size int64
	Sum  uint32
}

// LockPath is the lock that the index's one writer holds.
func LockPath(p *vault.Project) string { return p.Path("state", "index.lock") }

func indexPath(p *vault.Project, names ...string) string {
	return p.Path("cache", "index", filepath.Join(names...))
}

// ErrAbsent means that there is no index yet.
var ErrAbsent = errors.New("the search index has not been built")

// current returns the published generation if its files have their sizes, and
// with thorough, their checksums. Bleve may panic on a damaged file, or quietly
// open an older state.
func current(p *vault.Project, thorough bool) (*generation, error) {
	g := &generation{}
	if !disk.ReadJSON(indexPath(p, "current.json"), g) || g.Version != version || !filepath.IsLocal(g.Name) {
		return nil, ErrAbsent
	}
	for name, want := range g.Files {
		if !want.matches(indexPath(p, g.Name, name), thorough) {
			return nil, fmt.Errorf("the search index is damaged in %s", name)
		}
	}
	return g, nil
}

// Verify says what is wrong with a project's index, if anything.
func Verify(p *vault.Project) error {
	_, err := current(p, true)
	return err
}

// matches compares a file's size, and with thorough, its content too.
func (c checksum) matches(path string, thorough bool) bool {
	if thorough {
		got, err := checksumOf(path)
		return err == nil && got == c
	}
	info, err := os.Stat(path)
	return err == nil && info.Size() == c.Size
}

func checksumOf(path string) (checksum, error) {
	f, err := os.Open(path)
	if err != nil {
		return checksum{}, err
	}
	defer f.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, f)
	return checksum{Size: size, Sum: sum.Sum32()}, err
}

// copyTo links the files that are never changed in place, and copies the files that a writer changes.
func (g *generation) copyTo(p *vault.Project, dir string) error {
	names := slices.Collect(maps.Keys(g.Files))
	for _, name := range disk.Names(indexPath(p, g.Name)) {
		if filepath.Ext(name) == ledgerExtension {
			names = append(names, name)
		}
	}
	for _, name := range names {
		from := indexPath(p, g.Name, name)
		to := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
			return err
		}
		if filepath.Ext(name) == ".zap" || filepath.Ext(name) == ledgerExtension {
			// A file system without hard links gets a copy.
			if err := os.Link(from, to); err == nil {
				continue
			}
		}
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		if err := os.WriteFile(to, data, disk.Private); err != nil {
			return err
		}
	}
	return nil
}

// publish records a generation's checksums, makes it the current one and deletes the others.
// A segment that it has from base has the checksum that it had there.
func (g *generation) publish(p *vault.Project, base *generation) error {
	dir := indexPath(p, g.Name)
	g.Files = map[string]checksum{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) == ledgerExtension {
			return err
		}
		name := path[len(dir)+1:]
		if base != nil && filepath.Ext(name) == ".zap" && sameFile(path, indexPath(p, base.Name, name)) {
			g.Files[name] = base.Files[name]
			return nil
		}
		if err := os.Chmod(path, disk.Private); err != nil {
			return err
		}
		g.Files[name], err = checksumOf(path)
		return err
	})
	if err != nil {
		return err
	}
	if err := disk.WriteJSON(indexPath(p, "current.json"), g); err != nil {
		return err
	}
	sweep(p, g.Name)
	return nil
}

func sameFile(a, b string) bool {
	one, err := os.Stat(a)
	other, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(one, other)
}

// sweep deletes every generation but one. It ignores errors, since Windows keeps
// a generation while a reader has it open.
func sweep(p *vault.Project, keep string) {
	for _, name := range disk.Names(indexPath(p)) {
		if name != keep && name != "current.json" {
			_ = os.RemoveAll(indexPath(p, name))
		}
	}
}

// guarded turns a panic, or a fault in a mapped file, into an error.
func guarded(work func() error) error {
	previous := debug.SetPanicOnFault(true)
	defer debug.SetPanicOnFault(previous)
	err := guard.Run(work)
	if caught, ok := errors.AsType[*guard.PanicError](err); ok {
		return fmt.Errorf("the search index is damaged: %v", caught.Value)
	}
	return err
}
