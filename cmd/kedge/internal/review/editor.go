package review

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"kedge/internal/disk"
	"kedge/internal/shell"
	"kedge/vault"
)

// Draft is a copy of a conclusion's file for a person's editor. The vault gets
// it only through the write boundary.
type Draft struct {
	id, path string
	original []byte
}

// NewDraft copies a conclusion to a temporary file.
func NewDraft(c *vault.Conclusion) (*Draft, error) {
	original, err := disk.Read(c.Path, vault.MaxNote)
	if err != nil {
		return nil, err
	}
	f, err := os.CreateTemp("", "kedge-"+c.ID+"-*.md")
	if err != nil {
		return nil, err
	}
	_, err = f.Write(original)
	closeErr := f.Close()
	return &Draft{c.ID, f.Name(), original}, errors.Join(err, closeErr)
}

// Editor is the command that opens the draft in $VISUAL or $EDITOR.
func (d *Draft) Editor() *exec.Cmd {
	words := []string{"vi"}
	if runtime.GOOS == "windows" {
		words = []string{"notepad"}
	}
	chosen := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if steps := shell.Steps(chosen); len(steps) > 0 {
		words = steps[0]
	}
	words = append(words, d.path)
	return exec.Command(words[0], words[1:]...)
}

// Finish hands the edited draft to do, and deletes it. A draft that is refused
// is left where it is, so that the person's words are not lost.
func (d *Draft) Finish(do func(Action) error) error {
	edited, err := disk.Read(d.path, vault.MaxNote)
	if err == nil && bytes.Equal(edited, d.original) {
		err = os.Remove(d.path)
		return errors.Join(errors.New("nothing was changed"), err)
	}
	if err == nil {
		err = do(Action{Verb: Edit, ID: d.id, Markdown: edited})
	}
	if err != nil {
		return fmt.Errorf("%w (your text is in %s)", err, d.path)
	}
	return os.Remove(d.path)
}
