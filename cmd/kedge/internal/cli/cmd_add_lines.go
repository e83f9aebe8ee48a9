package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kedge/internal/text"
	"kedge/vault"
)

// lineReader reads add's input in bounded memory. A line ends at \n, \r or both.
type lineReader struct {
	source *bufio.Reader
	line   []byte
}

// proposalLines reads the input a line at a time, unless it is one object spread over several.
func proposalLines(in io.Reader) (*lineReader, error) {
	head, err := io.ReadAll(io.LimitReader(in, vault.MaxNote+1))
	if err != nil {
		return nil, err
	}
	source := transform.NewReader(io.MultiReader(bytes.NewReader(head), in), unicode.BOMOverride(transform.Nop))
	lines := &lineReader{source: bufio.NewReader(source)}
	content := text.Decode(head)
	startsObject := strings.HasPrefix(strings.TrimSpace(content), "{")
	if startsObject && len(head) <= vault.MaxNote && json.Valid([]byte(content)) {
		lines.source.Reset(strings.NewReader(strings.ReplaceAll(content, "\n", " ")))
	}
	return lines, nil
}

// next returns a line, which the next call overwrites, or io.EOF. Of one that
// is too long for a proposal, it keeps only enough to show that.
func (r *lineReader) next() ([]byte, error) {
	r.line = r.line[:0]
	for {
		b, err := r.source.ReadByte()
		switch {
		case errors.Is(err, io.EOF) && len(r.line) > 0:
			return r.line, nil
		case err != nil:
			return nil, err
		case b == '\r':
			if following, _ := r.source.Peek(1); string(following) != "\n" {
				return r.line, nil
			}
		case b == '\n':
			return r.line, nil
		case len(r.line) <= vault.MaxNote:
			r.line = append(r.line, b)
		}
	}
}
