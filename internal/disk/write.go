// Package disk holds the file operations that crash safety rests on: atomic
// writes, whole-line appends, bounded reads and OS locks.
package disk

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	// Private is the mode of a file that only its owner may read.
	Private fs.FileMode = 0o600
	// Public is the mode of a file that belongs to a repository.
	Public fs.FileMode = 0o644

	// TempPrefix starts the name of a file whose write has not finished.
	TempPrefix = ".tmp-"

	// The file system merges concurrent syncs into one journal commit.
	parallelWrites = 16
)

// Write replaces path with data, so that after a crash or a power cut the file
// is either whole or as it was. Missing folders are created.
func Write(path string, data []byte, mode fs.FileMode) error {
	if err := replace(path, data, mode, true, randomTemp); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

// WriteCache is Write without the wait for the disk, for a private file that
// can be rebuilt.
func WriteCache(path string, data []byte) error {
	return replace(path, data, Private, false, randomTemp)
}

// WriteJSON writes v to a private file.
func WriteJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return Write(path, data, Private)
}

// WriteAll is Write for many private files, keyed by path. The caller holds a
// lock on them, so that a replay can reuse the temporary files that a crash left.
func WriteAll(files map[string][]byte) error {
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	dirs := map[string]bool{}
	for path, data := range files {
		dirs[filepath.Dir(path)] = true
		group.Go(func() error { return replace(path, data, Private, true, fixedTemp) })
	}
	err := group.Wait()
	for dir := range dirs {
		syncDir(dir)
	}
	return err
}

func randomTemp(path string) (*os.File, error) { return os.CreateTemp(filepath.Dir(path), TempPrefix) }

func fixedTemp(path string) (*os.File, error) {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return os.OpenFile(filepath.Join(filepath.Dir(path), TempPrefix+name), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, Private)
}

// Unfinished lists the temporary files below a folder.
func Unfinished(dir string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasPrefix(filepath.Base(path), TempPrefix) {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func replace(path string, data []byte, mode fs.FileMode, durable bool, create func(path string) (*os.File, error)) error {
	temp, err := create(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeDirs(filepath.Dir(path), mode); err == nil {
			temp, err = create(path)
		}
	}
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	if err == nil && mode != Private {
		err = temp.Chmod(mode)
	}
	if err == nil && durable {
		err = temp.Sync()
	}
	if err = errors.Join(err, temp.Close()); err == nil {
		err = rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// makeDirs lets everyone enter a folder who may read the files in it.
func makeDirs(dir string, fileMode fs.FileMode) error {
	if fileMode&0o044 == 0 {
		return os.MkdirAll(dir, 0o700)
	}
	return os.MkdirAll(dir, 0o755)
}

// syncDir is best effort: Windows and some network file systems cannot do it.
func syncDir(dir string) {
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// Move renames a file, creating the folder that it moves to.
func Move(from, to string, mode fs.FileMode) error {
	if err := makeDirs(filepath.Dir(to), mode); err != nil {
		return err
	}
	return rename(from, to)
}

// Remove deletes a file that may be gone already.
func Remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Append durably adds newline-terminated lines to path. A line torn by an
// earlier crash is closed first, so that it cannot take a good one with it.
func Append(path string, lines []byte, mode fs.FileMode) error {
	return appendLines(path, lines, mode, true)
}

// AppendJSON adds v as one line to a private file, without waiting for the disk.
func AppendJSON(path string, v any) error {
	line, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return appendLines(path, append(line, '\n'), Private, false)
}

func appendLines(path string, lines []byte, mode fs.FileMode, durable bool) error {
	f, err := Open(path, os.O_RDWR|os.O_APPEND, mode)
	if err != nil {
		return err
	}
	if info, err := f.Stat(); err == nil && info.Size() > 0 {
		last := make([]byte, 1)
		if _, err := f.ReadAt(last, info.Size()-1); err == nil && last[0] != '\n' {
			lines = append([]byte{'\n'}, lines...)
		}
	}
	if _, err = f.Write(lines); err == nil && durable {
		err = f.Sync()
	}
	return errors.Join(err, f.Close())
}

// Open opens path with flag, creating it and its folders when they are missing.
func Open(path string, flag int, mode fs.FileMode) (*os.File, error) {
	f, err := os.OpenFile(path, flag|os.O_CREATE, mode)
	if errors.Is(err, fs.ErrNotExist) {
		if err = makeDirs(filepath.Dir(path), mode); err == nil {
			f, err = os.OpenFile(path, flag|os.O_CREATE, mode)
		}
	}
	return f, err
}
