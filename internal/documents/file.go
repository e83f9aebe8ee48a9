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

// is reports whether a reference in another record means d.
func (d Document) is(reference string, from Document) bool {
	name := filepath.Base(d.Path)
	number := strings.TrimLeft(name, "adrADR-_0")
	number = number[:len(number)-len(strings.TrimLeft(number, "0123456789"))]
	return d.Path != from.Path && filepath.Dir(d.Path) == filepath.Dir(from.Path) &&
		(strings.EqualFold(name, reference) || number != "" && number == strings.TrimLeft(reference, "0"))
}

// File stores documents, and returns how many were new. An accepted record has
// been approved by people already, so it is kept; notes are left for review.
// A document that is refused does not stop the others.
func File(w *boundary.Writer, checkout git.Checkout, all []Document) (added int, refused error) {
	ids := map[string]string{}
	var problems []error
	for _, d := range all {
		source := boundary.Source{Origin: vault.ByImport, Document: filepath.Base(d.Path), Date: d.Date, Keep: d.Standing == Accepted}
		if rel, inside := checkout.Relative(d.Path); inside {
			source.Document = rel
		} else {
			source.Document = filepath.Base(filepath.Dir(d.Path)) + "/" + source.Document
		}
		for _, other := range all {
			if ids[other.Path] != "" && slices.ContainsFunc(d.Amends, func(ref string) bool { return other.is(ref, d) }) {
				d.Proposal.Links = append(d.Proposal.Links, vault.Link{Rel: vault.Extends, To: ids[other.Path]})
			}
		}
		d.Proposal.Refs = append(d.Proposal.Refs, strings.Split(source.Document, "#")[0])
		result, err := w.Propose(d.Proposal, source)
		if err != nil && !errors.Is(err, boundary.ErrUnwanted) {
			problems = append(problems, fmt.Errorf("%s: %w", d.Path, err))
		}
		if ids[d.Path] = result.ID; result.New {
			added++
		}
	}
	for _, old := range all {
		successor := slices.IndexFunc(all, func(d Document) bool {
			return ids[d.Path] != "" && (slices.ContainsFunc(old.SupersededBy, func(ref string) bool { return d.is(ref, old) }) ||
				d.Standing != Proposed && slices.ContainsFunc(d.Supersedes, func(ref string) bool { return old.is(ref, d) }))
		})
		if successor >= 0 {
			problems = append(problems, w.Retire(ids[old.Path], ids[all[successor].Path]))
		} else if old.Standing == Withdrawn {
			problems = append(problems, w.Retire(ids[old.Path], ""))
		}
	}
	return added, errors.Join(problems...)
}
