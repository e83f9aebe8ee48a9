package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
)

const maxFile = 8 << 20

// places lists where a record about a session may be: in the vault, or beside
// the settings if the vault could not be written.
func places(home vault.Home, names ...string) []string {
	name := filepath.Join(names...)
	return []string{home.Path("state", name), filepath.Join(filepath.Dir(lean.File()), "state", name)}
}

// save writes a record in the first place that takes it. If it is there already, it is only touched.
func save(paths []string, record any) error {
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	var problems []error
	for _, path := range paths {
		if saved, _ := disk.Read(path, maxFile); bytes.Equal(saved, data) {
			// The time only says that the session is still in use.
			_ = os.Chtimes(path, time.Now(), time.Now())
			return nil
		}
		err := disk.Write(path, data, disk.Private)
		if err == nil {
			return nil
		}
		problems = append(problems, err)
	}
	return fmt.Errorf("nothing is filed, since this session's policy cannot be recorded: %w", errors.Join(problems...))
}

// readJSON takes an empty file for the zero value.
func readJSON(path string, into any) error {
	data, err := disk.Read(path, maxFile)
	if err == nil && len(data) > 0 {
		err = json.Unmarshal([]byte(text.Decode(data)), into)
	}
	if err != nil {
		return unusable(path, err)
	}
	return nil
}

func unusable(path string, cause error) error {
	return fmt.Errorf("%s: %w: it says what to keep out, so nothing is filed until you mend or delete it", path, cause)
}

// absent is true for an error that shows that there is no such record.
func absent(err error) bool {
	return errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func touchedSince(path string, t time.Time) bool { return disk.Modified(path).After(t) }
