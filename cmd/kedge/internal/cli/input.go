package cli

import (
	"fmt"
	"io"
	"os"

	"kedge/internal/disk"
	"kedge/internal/text"
)

const maxInput = 256 << 20

// readInput reads a file, or standard input for "-". It also returns a name for messages.
func readInput(path string) (name, content string, err error) {
	if path == "-" {
		content, err = readStdin()
		return "stdin", content, err
	}
	data, err := disk.Read(path, maxInput)
	if err != nil {
		return "", "", fmt.Errorf("%w: give a file of JSON lines, or use `kedge mark` for plain words", err)
	}
	return path, text.Decode(data), nil
}

func readStdin() (string, error) {
	if isTerminal(os.Stdin) {
		return "", usage("give a file, or pipe proposals in")
	}
	data, err := io.ReadAll(io.LimitReader(os.Stdin, maxInput+1))
	if len(data) > maxInput {
		return "", fmt.Errorf("the input is larger than the limit of %d MiB: add it in parts", maxInput>>20)
	}
	return text.Decode(data), err
}
