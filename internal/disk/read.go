package disk

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"kedge/internal/ident"
)

// Read returns a regular file of at most limit bytes. It refuses anything
// else unopened, because opening a pipe would wait for ever.
func Read(path string, limit int64) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if err := Readable(info, limit); err != nil {
		return nil, &fs.PathError{Op: "read", Path: path, Err: err}
	}
	return os.ReadFile(path)
}

// Readable says why a file is not one that Read would return.
func Readable(info fs.FileInfo, limit int64) error {
	switch {
	case !info.Mode().IsRegular():
		return fmt.Errorf("not a regular file")
	case info.Size() > limit:
		return fmt.Errorf("larger than the limit of %d KiB", limit>>10)
	}
	return nil
}

// ReadJSON fills v from a file that kedge wrote, and reports whether it could.
// State that is missing and state that is damaged both mean starting afresh.
func ReadJSON(path string, v any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, v) == nil
}

// ReadLines returns the lines of a JSON Lines file that parse as T.
func ReadLines[T any](path string) []T {
	data, _ := os.ReadFile(path)
	var values []T
	for line := range bytes.Lines(data) {
		var v T
		if json.Unmarshal(line, &v) == nil {
			values = append(values, v)
		}
	}
	return values
}

// Names lists a folder in order, without hidden and half-written files. A
// folder that cannot be read is empty.
func Names(dir string) []string {
	entries, _ := os.ReadDir(dir)
	names := make([]string, 0, len(entries))
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Infos describes what is in a folder, in order of name, without following
// links. It is quicker than a look at each path.
func Infos(dir string) []fs.FileInfo {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	infos, _ := f.Readdir(-1)
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return infos
}

// Exists reports whether there is anything at path.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Modified is when a file was last written, or zero if it is missing.
func Modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Stamp is a file's size and time, or empty when it is missing.
func Stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return StampOf(info)
}

// StampOf is Stamp for a file that was already looked at.
func StampOf(info fs.FileInfo) string {
	return strconv.FormatInt(info.Size(), 36) + "." + strconv.FormatInt(info.ModTime().UnixNano(), 36)
}

// Tail is a hash of the last bytes before an offset. It tells a file that has only grown from one that was replaced.
func Tail(f io.ReaderAt, offset int64) string {
	tail := make([]byte, min(offset, 512))
	n, _ := f.ReadAt(tail, offset-int64(len(tail)))
	return ident.Of(string(tail[:n]))
}
