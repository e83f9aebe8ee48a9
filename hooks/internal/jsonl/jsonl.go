// Package jsonl reads the lines of a transcript that may still be growing.
package jsonl

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

const (
	// maxLine is the size limit of one line. Pasted images make the longest.
	maxLine = 32 << 20
	// maxObjects limits a line too, since a small object takes many times its size once it is decoded.
	maxObjects = 200_000
)

var (
	// ErrLong means that a line is past a limit. It has been skipped.
	ErrLong = fmt.Errorf("longer than the limit of %d MiB or %d objects", maxLine>>20, maxObjects)
	// ErrNotAFile means that a path can never be read as a transcript.
	ErrNotAFile = errors.New("not a regular file")
)

// Open returns a file and its size. It refuses a pipe or a device, which could block a reader.
func Open(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s is %w", path, ErrNotAFile)
	}
	f, err := os.Open(path)
	return f, info.Size(), err
}

// Reader reads a line at a time, in memory bounded by maxLine.
type Reader struct {
	buffered *bufio.Reader
	document bool
}

// NewReader reads from r's present position.
func NewReader(r io.Reader) Reader { return Reader{buffered: bufio.NewReaderSize(r, 256<<10)} }

// NewDocumentReader takes all of r as one line that may still be being written.
func NewDocumentReader(r io.Reader) Reader {
	return Reader{buffered: bufio.NewReaderSize(r, 256<<10), document: true}
}

// Next returns a line and how many bytes it took. With io.EOF it returns what
// follows the last newline, which the host may still be writing.
func (r Reader) Next() (line string, size int64, err error) {
	// Joined once, since a buffer that grows would leave several times a long line as garbage.
	var pieces []string
	for {
		piece, err := r.buffered.ReadSlice('\n')
		size += int64(len(piece))
		if size <= maxLine {
			pieces = append(pieces, string(piece))
		} else {
			pieces = nil
		}
		if errors.Is(err, bufio.ErrBufferFull) || err == nil && r.document {
			continue
		}
		line = strings.Join(pieces, "")
		if size <= maxLine && !isCrowded(line) {
			return line, size, err
		}
		if err == nil || r.document && errors.Is(err, io.EOF) {
			err = ErrLong
		}
		return "", size, err
	}
}

// isCrowded counts objects as the hosts write them. In a string, a quote would have a backslash before it.
func isCrowded(line string) bool {
	return len(line) > maxObjects && strings.Count(line, `{"`)+strings.Count(line, `{},`) > maxObjects
}
