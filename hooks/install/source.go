package install

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"kedge/internal/disk"
	"kedge/internal/git"
)

const (
	maxSettings  = 64 << 20
	backupSuffix = ".kedge-backup"
)

// editor changes a settings file, and keeps every byte that is not kedge's.
type editor interface {
	// lookup returns the value at a path as Go data, or nil.
	lookup(path ...string) any
	// merge sets fields of the table at a path, which it makes if need be.
	merge(fields map[string]any, path ...string) error
	remove(path ...string)
	bytes() []byte
	save(backUp bool) error
	// restore writes the file once kedge's parts have been removed.
	restore() error
}

// source is a settings file as it was read.
type source struct {
	path string
	// original is nil if the file does not exist.
	original []byte
}

func readSource(path string) (source, error) {
	data, err := disk.Read(path, maxSettings)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return source{path, data}, err
}

func (s source) unparsed(cause error) error {
	return fmt.Errorf("%s does not parse (%w): it was left alone; mend it, and run this again", s.path, cause)
}

// write follows a link, and keeps the file's mode.
func (s source) write(data []byte) error {
	path := git.Resolve(s.path)
	mode := disk.Private
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	return disk.Write(path, data, mode)
}

// store writes the file. With backUp, the first time, it copies the old one aside.
func (s source) store(data []byte, backUp bool) error {
	backup := s.path + backupSuffix
	if backUp && s.original != nil && !disk.Exists(backup) {
		if err := disk.Write(backup, s.original, disk.Private); err != nil {
			return err
		}
	}
	return s.write(data)
}
