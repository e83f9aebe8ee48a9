package cli

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"fmt"
	"io"
	"os"

	"kedge/internal/disk"
	"kedge/vault"
)

// input is a file or standard input, known to be within a limit before any of it is used.
type input struct {
	io.Reader
	// name is for messages.
	name  string
	close func()
}

// openInput opens a file, or standard input for "-". advice is the next step if it is too large.
func openInput(path string, limit int64, advice string) (*input, error) {
	tooLarge := fmt.Errorf("the input is larger than the limit of %d MiB: %s", limit>>20, advice)
	if path == "-" {
		if isTerminal(os.Stdin) {
			return nil, usage("give a file, or pipe the input in")
		}
		return readAhead(os.Stdin, limit, tooLarge)
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%w: %s", err, notPlainWords)
	}
	if info.Size() > limit {
		return nil, fmt.Errorf("%s: %w", path, tooLarge)
	}
	if err := disk.Readable(info, limit); err != nil {
		return nil, fmt.Errorf("%s: %w: %s", path, err, notPlainWords)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &input{Reader: io.LimitReader(f, limit), name: path, close: func() { _ = f.Close() }}, nil
}

const notPlainWords = "give a file of JSON lines, or use `kedge mark` for plain words"

// readAhead reads a stream to its end, since only that shows its size. What is
// past the size of one note waits in a temporary file.
func readAhead(stream io.Reader, limit int64, tooLarge error) (*input, error) {
	head, err := io.ReadAll(io.LimitReader(stream, vault.MaxNote+1))
	if err != nil {
		return nil, err
	}
	if int64(len(head)) > limit {
		return nil, tooLarge
	}
	in := &input{Reader: bytes.NewReader(head), name: "stdin", close: func() {}}
	if len(head) <= vault.MaxNote {
		return in, nil
	}
	size, err := in.spool(io.LimitReader(io.MultiReader(in.Reader, stream), limit+1))
	if err != nil {
		in.close()
		return nil, fmt.Errorf("keeping the input in a temporary file: %w: give it as a file instead", err)
	}
	if size > limit {
		in.close()
		return nil, tooLarge
	}
	return in, nil
}

// spool copies a stream to a temporary file, and makes that the input. The text is
// not redacted yet, so it is encrypted with a key that only this process has.
func (in *input) spool(stream io.Reader) (size int64, err error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key)
	block, err := aes.NewCipher(key)
	if err != nil {
		return 0, err
	}
	f, err := os.CreateTemp("", "kedge-input")
	if err != nil {
		return 0, err
	}
	// Where an open file can be removed, not even a kill leaves it behind.
	_ = os.Remove(f.Name())
	in.close = func() {
		_ = f.Close()
		_ = os.Remove(f.Name())
	}
	iv := make([]byte, aes.BlockSize)
	size, err = io.Copy(f, cipher.StreamReader{S: cipher.NewCTR(block, iv), R: stream})
	in.Reader = cipher.StreamReader{S: cipher.NewCTR(block, iv), R: io.NewSectionReader(f, 0, size)}
	return size, err
}
