package documents

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/boundary"
)

// Outcome is what became of a document.
type Outcome struct {
	Path string `json:"path"`
	// ID and Status are those of its conclusion. Without them it was left out, and Remarks say why.
	ID      string       `json:"id,omitempty"`
	Status  vault.Status `json:"status,omitempty"`
	New     bool         `json:"new,omitempty"`
	Remarks []string     `json:"remarks,omitempty"`
}

// source names a document: from the project's root, or else by its folder and file.
func (d Document) source(checkout git.Checkout) string {
	if rel, inside := checkout.Relative(d.Path); inside {
		return rel
	}
	return filepath.Base(filepath.Dir(d.Path)) + "/" + filepath.Base(d.Path)
}

// File stores documents, and says what became of each. An accepted record has
// been approved by people already, so it is kept; notes are left for review.
// A document that is refused does not stop the others.
func File(w *boundary.Writer, checkout git.Checkout, all []Document) ([]Outcome, error) {
	f := filing{Writer: w, checkout: checkout, ids: w.Imported()}
	outcomes := make([]Outcome, len(all))
	for i, d := range all {
		outcomes[i] = f.store(d)
	}
	for i, d := range all {
		f.supersede(d, &outcomes[i])
	}
	// Withdrawn records are retired last. One that says only "superseded" may have
	// been linked to its successor above.
	for i, d := range all {
		if !d.Standing.live() {
			f.retire(outcomes[i].ID, "")
		}
	}
	for i, outcome := range outcomes {
		if outcome.ID == "" {
			continue
		}
		if c, err := w.Resolve(outcome.ID); err == nil {
			outcomes[i].Status = c.Status
		}
	}
	return outcomes, errors.Join(f.problems...)
}

type filing struct {
	*boundary.Writer
	checkout git.Checkout
	ids      filed
	problems []error
}

func (f *filing) store(d Document) Outcome {
	source := d.source(f.checkout)
	outcome := Outcome{Path: strings.Split(source, "#")[0], Remarks: slices.Clone(d.Remarks)}
	if d.Exported != "" {
		if _, err := f.Resolve(d.Exported); err == nil {
			outcome.Remarks = []string{"it was exported from a conclusion that is here already"}
			return outcome
		}
	}
	for _, reference := range d.Amends {
		if id, found := f.ids.find(source, reference); found {
			d.Proposal.Links = append(d.Proposal.Links, vault.Link{Rel: vault.Extends, To: id})
		}
	}
	d.Proposal.Refs = append(d.Proposal.Refs, outcome.Path)
	from := boundary.Source{Origin: vault.ByImport, Document: source, Date: d.Date, Keep: d.Standing == Accepted}
	result, err := f.Propose(d.Proposal, from)
	switch {
	case err == nil:
		f.ids[source] = result.ID
		outcome.ID = result.ID
		outcome.New = result.New
	case errors.Is(err, boundary.ErrUnwanted):
		outcome.Remarks = []string{"what it says was forgotten here"}
	default:
		outcome.Remarks = []string{err.Error()}
		f.problems = append(f.problems, fmt.Errorf("%s: %w", d.Path, err))
	}
	return outcome
}

func (f *filing) supersede(d Document, outcome *Outcome) {
	if outcome.ID == "" {
		return
	}
	for _, successor := range f.named(d, d.SupersededBy, outcome) {
		f.retire(outcome.ID, successor)
	}
	if d.Standing == Proposed || d.Standing == Rejected {
		return
	}
	for _, old := range f.named(d, d.Supersedes, outcome) {
		f.retire(old, outcome.ID)
	}
}

// named returns the conclusions of the records that are named, and remarks on those that it cannot find.
func (f *filing) named(d Document, references []string, outcome *Outcome) (ids []string) {
	for _, reference := range references {
		id, found := f.ids.find(d.source(f.checkout), reference)
		if found {
			ids = append(ids, id)
		} else {
			remark := fmt.Sprintf("it names %s, which fits no record or several", reference)
			outcome.Remarks = append(outcome.Remarks, remark)
		}
	}
	return ids
}

func (f *filing) retire(id, successor string) {
	f.problems = append(f.problems, f.Retire(id, successor))
}
