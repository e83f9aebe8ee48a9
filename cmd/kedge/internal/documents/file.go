package documents

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/boundary"
)

// source names a document: from the project's root, or else by its folder and file.
func (d Document) source(checkout git.Checkout) string {
	if rel, inside := checkout.Relative(d.Path); inside {
		return rel
	}
	return filepath.Base(filepath.Dir(d.Path)) + "/" + filepath.Base(d.Path)
}

// filed maps the source of each document, of this import or an earlier one, to its conclusion.
type filed map[string]string

// named returns the conclusions of the records that one names, by file or by number.
func (f filed) named(from string, references []string) (ids []string) {
	if len(references) == 0 {
		return nil
	}
	for _, source := range slices.Sorted(maps.Keys(f)) {
		name := path.Base(source)
		number := strings.TrimLeft(name, "adrADR-_0")
		number = number[:len(number)-len(strings.TrimLeft(number, "0123456789"))]
		meant := func(reference string) bool {
			return strings.EqualFold(name, reference) || number != "" && number == strings.TrimLeft(reference, "0")
		}
		if f[source] != f[from] && path.Dir(source) == path.Dir(from) && slices.ContainsFunc(references, meant) {
			ids = append(ids, f[source])
		}
	}
	return ids
}

// File stores documents, and returns how many were new. An accepted record has
// been approved by people already, so it is kept; notes are left for review.
// A document that is refused does not stop the others.
func File(w *boundary.Writer, checkout git.Checkout, all []Document) (added int, refused error) {
	// A record that was exported from a conclusion in this vault adds nothing to it.
	all = slices.DeleteFunc(slices.Clone(all), func(d Document) bool {
		if d.Exported == "" {
			return false
		}
		_, err := w.Resolve(d.Exported)
		return err == nil
	})
	ids := filed(w.Imported())
	var problems []error
	for _, d := range all {
		source := d.source(checkout)
		for _, id := range ids.named(source, d.Amends) {
			d.Proposal.Links = append(d.Proposal.Links, vault.Link{Rel: vault.Extends, To: id})
		}
		d.Proposal.Refs = append(d.Proposal.Refs, strings.Split(source, "#")[0])
		from := boundary.Source{Origin: vault.ByImport, Document: source, Date: d.Date, Keep: d.Standing == Accepted}
		result, err := w.Propose(d.Proposal, from)
		if err == nil {
			ids[source] = result.ID
		} else if !errors.Is(err, boundary.ErrUnwanted) {
			problems = append(problems, fmt.Errorf("%s: %w", d.Path, err))
		}
		if result.New {
			added++
		}
	}
	for _, d := range all {
		source := d.source(checkout)
		for _, successor := range ids.named(source, d.SupersededBy) {
			problems = append(problems, w.Retire(ids[source], successor))
		}
		for _, old := range ids.named(source, d.Supersedes) {
			if d.Standing != Proposed && ids[source] != "" {
				problems = append(problems, w.Retire(old, ids[source]))
			}
		}
	}
	// Withdrawn records are retired last. One that says only "superseded" may have
	// been linked to its successor above.
	for _, d := range all {
		if d.Standing == Withdrawn {
			problems = append(problems, w.Retire(ids[d.source(checkout)], ""))
		}
	}
	return added, errors.Join(problems...)
}
