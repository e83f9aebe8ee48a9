package transcript

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// maxLine is the size limit of one line. Pasted images make the longest.
const maxLine = 32 << 20

// ErrLong means that a line is past maxLine. It has been skipped.
var ErrLong = fmt.Errorf("longer than the limit of %d MiB", maxLine>>20)

// Lines reads a transcript a line at a time, in memory bounded by maxLine.
type Lines struct{ reader *bufio.Reader }

// NewLines reads from r's present position.
func NewLines(r io.Reader) Lines { return Lines{bufio.NewReaderSize(r, 256<<10)} }

// Next returns a line and how many bytes it took. With io.EOF it returns what
// follows the last newline, which the host may still be writing.
func (l Lines) Next() (line string, size int64, err error) {
	var whole strings.Builder
	for {
		piece, err := l.reader.ReadSlice('\n')
		if size += int64(len(piece)); size <= maxLine {
			whole.Write(piece)
		} else {
			whole.Reset()
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err == nil && size > maxLine {
			err = ErrLong
		}
		return whole.String(), size, err
	}
}

// ErrNotAFile means that a path can never be read as a transcript.
var ErrNotAFile = errors.New("not a regular file")

// Open opens a transcript, unless it is something that could block a reader.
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

const sniffLines = 500

// Sniff returns the first record of a conversation in a file, which is empty if
// the session never began, or says why the file is no transcript.
func Sniff(path string) (Record, error) {
	f, _, err := Open(path)
	if err != nil {
		return Record{}, err
	}
	defer f.Close()
	var first error
	known := false
	for lines, number := NewLines(f), 1; number <= sniffLines; number++ {
		line, _, end := lines.Next()
		records, err := Parse(line)
		for _, record := range records {
			if known = true; record.Conversation {
				return record, nil
			}
		}
		if first == nil && err != nil {
			first = fmt.Errorf("line %d: %w", number, err)
		}
		if end != nil && !errors.Is(end, ErrLong) {
			break
		}
	}
	if known || first == nil {
		return Record{}, nil
	}
	return Record{}, fmt.Errorf("%s: %w, so this is no Claude Code transcript: those are the .jsonl files under ~/.claude/projects", path, first)
}
