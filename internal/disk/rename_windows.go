package disk

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// rename retries for a moment: Windows refuses to replace a file while a
// reader, an indexer or a virus scanner has it open.
func rename(from, to string) error {
	for wait := time.Millisecond; ; wait *= 2 {
		err := os.Rename(from, to)
		inUse := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !inUse || wait > 300*time.Millisecond {
			return err
		}
		time.Sleep(wait)
	}
}
