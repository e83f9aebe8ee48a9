package vault

import (
	"os"
	"time"

	"kedge/internal/disk"
	"kedge/internal/redact"
	"kedge/internal/text"
)

const (
	troubleFile = "trouble.jsonl"
	maxTrouble  = 256 << 10
)

// Trouble is an error that had nobody to be shown to.
type Trouble struct {
	Time    time.Time `json:"time"`
	Source  string    `json:"source"`
	Message string    `json:"message"`
}

// Report logs an error of a hook or the watcher, for `kedge status` to show.
func (h Home) Report(source string, err error) {
	if err == nil {
		return
	}
	message := text.Clip(redact.BuiltIn.Text(err.Error()), 2000)
	// Where even this fails there is nowhere left to say so; `kedge doctor` finds the cause.
	_ = appendRotating(h.Path(troubleFile), Trouble{time.Now().UTC(), source, message}, maxTrouble)
}

// LastTrouble returns the latest logged error, or nil.
func (h Home) LastTrouble() *Trouble {
	all := disk.ReadLines[Trouble](h.Path(troubleFile))
	if len(all) == 0 {
		return nil
	}
	return &all[len(all)-1]
}

// appendRotating keeps a file and one predecessor, each of about limit bytes.
func appendRotating(path string, v any, limit int64) error {
	if info, err := os.Stat(path); err == nil && info.Size() > limit {
		_ = disk.Move(path, path+".1", disk.Private)
	}
	return disk.AppendJSON(path, v)
}

func readRotated[T any](path string) []T {
	return append(disk.ReadLines[T](path+".1"), disk.ReadLines[T](path)...)
}

// SetTroubleAside starts the log afresh, and keeps the old one beside it.
func (h Home) SetTroubleAside() error {
	return disk.Move(h.Path(troubleFile), h.Path(troubleFile+".1"), disk.Private)
}
