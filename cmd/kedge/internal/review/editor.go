package review

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/shell"
	"kedge/vault"
	"kedge/vault/boundary"
)

// Draft is a copy of a conclusion's file for a person's editor. The vault gets
// it only through the write boundary.
type Draft struct {
	id, path string
	original []byte
	seen     boundary.Version
}

// OpenForEdit returns a conclusion's file, and the version that an edit of it must name. That leaves
// out the verdicts, which may well change while a person edits, and which an edit does not act on.
func OpenForEdit(p *vault.Project, c *vault.Conclusion) ([]byte, boundary.Version, error) {
	file, err := disk.Read(c.Path, vault.MaxNote)
	version := boundary.Version{Status: c.Status, Scope: c.Scope, File: ident.Of(string(file))}
	if c.Scope == vault.Shared {
		version = version.On(p)
	}
	return file, version, err
}

// claimFirst moves a file's heading above its front matter.
func claimFirst(file []byte) []byte {
	head, body, found := strings.Cut(front.Text(file), "\n---\n\n# ")
	if !found || strings.Contains(head, "\n---\n") {
		return file
	}
	claim, reason, _ := strings.Cut(body, "\n")
	return []byte("# " + claim + "\n\n" + head + "\n---\n" + reason)
}

// claimInPlace is the inverse of claimFirst. What was written under the heading joins the reason.
func claimInPlace(draft []byte) []byte {
	top, rest, opened := strings.Cut("\n"+front.Text(draft), "\n---\n")
	head, reason, closed := strings.Cut(rest+"\n", "\n---\n")
	top = strings.TrimSpace(top)
	if top == "" || !opened || !closed {
		return draft
	}
	return []byte("---\n" + head + "\n---\n\n" + top + "\n\n" + strings.TrimLeft(reason, "\n"))
}

// NewDraft copies a conclusion to a temporary file, with its claim first.
func NewDraft(p *vault.Project, c *vault.Conclusion) (*Draft, error) {
	file, seen, err := OpenForEdit(p, c)
	if err != nil {
		return nil, err
	}
	original := claimFirst(file)
	f, err := os.CreateTemp("", "kedge-"+c.ID+"-*.md")
	if err != nil {
		return nil, err
	}
	_, err = f.Write(original)
	closeErr := f.Close()
	return &Draft{c.ID, f.Name(), original, seen}, errors.Join(err, closeErr)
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
		err = do(Action{Verb: Edit, ID: d.id, Seen: d.seen, Markdown: claimInPlace(edited)})
	}
	if err != nil {
		return fmt.Errorf("%w (your text is in %s)", err, d.path)
	}
	return os.Remove(d.path)
}
