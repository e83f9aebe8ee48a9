package boundary

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"kedge/internal/diff"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/check"
	"kedge/vault/internal/verified"
)

// opVerified says that a model has judged a change to a note's files. It alters no status.
const opVerified vault.Op = "verified"

const (
	reasonLength = 200
	quoteLength  = 120
	// Only the latest findings about a note are kept.
	maxFindings = 10
)

var errNoteChanged = errors.New("the note was edited or retired meanwhile")

// Verify records that a model has read a change, and either found the note still
// true or could not tell. It is not asked about the same edits again.
func (w *Writer) Verify(change check.Change, stillTrue bool) error {
	c, err := w.stillAsJudged(change.Note)
	if err != nil {
		return err
	}
	record := verified.ReadRecord(w.project, c)
	for _, edit := range change.Edits {
		record.Judged[edit] = stillTrue
	}
	return w.logVerified(c, verified.RecordPath(w.project, c.ID), record)
}

// Outdate records that a model has found a change to go against a note, and returns
// the finding in words. It is refused unless quote is of one of the changed lines.
func (w *Writer) Outdate(change check.Change, quote, reason string) (found string, err error) {
	c, err := w.stillAsJudged(change.Note)
	if err != nil {
		return "", err
	}
	quoted, err := diff.FindQuote(change.Hunks, quote)
	if err != nil {
		return "", err
	}
	mark, distinct := quoted.File.Mark(quoted.Line)
	if !distinct {
		return "", diff.ErrScrap
	}
	verb := "now has"
	if mark.Sign == diff.Removed {
		verb = "no longer has"
	}
	found = fmt.Sprintf("%s %s `%s`", quoted.File.Path(), verb, text.Clip(quoted.Words, quoteLength))
	reason = strings.TrimRight(text.Clip(text.Line(w.redactor.Text(reason)), reasonLength), ". ")
	if reason != "" {
		found += ": " + reason
	}
	found = text.Line(w.redactor.Text(found))

	findings := verified.ReadFindings(w.project, c)
	finding := verified.Finding{File: quoted.File.Path(), Mark: mark, Found: found, Commit: change.Commit}
	finding.Branch = git.Alias(change.Branch, w.redactor.Text)
	others := slices.DeleteFunc(findings.List, func(f verified.Finding) bool { return f.File == finding.File && f.Mark == mark })
	findings.List = slices.Concat(others[max(0, len(others)-maxFindings+1):], []verified.Finding{finding})
	return found, w.logVerified(c, verified.FindingsPath(w.project, c.ID), findings)
}

// stillAsJudged returns a note unless something happened to it while the model read it.
func (w *Writer) stillAsJudged(judged *vault.Conclusion) (*vault.Conclusion, error) {
	c := w.tx.Get(judged.ID)
	if c == nil || !c.Status.Live() || verified.Words(c) != verified.Words(judged) {
		return nil, errNoteChanged
	}
	return c, nil
}

func (w *Writer) logVerified(c *vault.Conclusion, path string, result any) error {
	if err := w.putJSON(path, result); err != nil {
		return err
	}
	w.tx.record(opVerified, c.ID, "", w.tx.logsOf(false, c)...)
	return nil
}

func (w *Writer) putJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return err
	}
	w.tx.put(path, append(data, '\n'))
	return nil
}

// saveBaselines records the uncommitted work that each new note was written with.
func (w *Writer) saveBaselines() error {
	_, head := w.judge.Head()
	var added []*vault.Conclusion
	for id, c := range w.tx.changed {
		_, staged := w.tx.private[verified.RecordPath(w.project, id)]
		if !staged && c.Commit == head && w.tx.catalog.Get(id) == nil {
			added = append(added, c)
		}
	}
	for id, record := range w.judge.Baselines(added) {
		if len(record.Own) == 0 {
			continue
		}
		record.Format = vault.Format
		if err := w.putJSON(verified.RecordPath(w.project, id), record); err != nil {
			return err
		}
	}
	return nil
}

// resetBaseline takes a person's word that a note is true of its files as they are now.
func (w *Writer) resetBaseline(c *vault.Conclusion) error {
	w.tx.remove(verified.FindingsPath(w.project, c.ID))
	record, inGit := w.judge.Baselines([]*vault.Conclusion{c})[c.ID]
	if !inGit || len(c.Paths()) == 0 {
		return nil
	}
	record.Format = vault.Format
	record.Branch, record.Commit = w.head()
	return w.putJSON(verified.RecordPath(w.project, c.ID), record)
}

// forgetVerified removes what was recorded about a note's files.
func (w *Writer) forgetVerified(c *vault.Conclusion) {
	projects := []*vault.Project{w.project}
	if c.Scope == vault.InUser {
		projects = w.project.Home.Projects()
	}
	for _, p := range projects {
		for _, path := range []string{verified.RecordPath(p, c.ID), verified.FindingsPath(p, c.ID)} {
			if disk.Exists(path) {
				w.tx.remove(path)
			}
		}
	}
}
