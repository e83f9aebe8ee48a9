// Package transcript opens a host's transcripts and reads their lines.
//
// Its other names read Claude Code's format. They are deprecated: package
// capture files the transcripts of any host.
package transcript

import (
	"io"
	"os"

	"kedge/hooks/internal/jsonl"
)

var (
	// ErrLong means that a line is past the size limit. It has been skipped.
	ErrLong = jsonl.ErrLong
	// ErrNotAFile means that a path can never be read as a transcript.
	ErrNotAFile = jsonl.ErrNotAFile
)

// Open opens a transcript, unless it is something that could block a reader.
func Open(path string) (*os.File, int64, error) { return jsonl.Open(path) }

// Lines reads a transcript a line at a time, in bounded memory.
type Lines struct{ reader jsonl.Reader }

// NewLines reads from r's present position.
func NewLines(r io.Reader) Lines { return Lines{jsonl.NewReader(r)} }

// Next returns a line and how many bytes it took. With io.EOF it returns what
// follows the last newline, which the host may still be writing.
func (l Lines) Next() (line string, size int64, err error) { return l.reader.Next() }
