package documents

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

// maxNoteWhy is within what a conclusion may hold.
const maxNoteWhy = 19_000

// ErrNoNotes means that a memory file has nothing of its own to file.
var ErrNoNotes = errors.New("it has no note of its own, only headings, pointers to other files or a few words")

var (
	whyLabel = regexp.MustCompile(`(?i)^why ?: *`)
	fixLabel = regexp.MustCompile(`(?i)how to apply ?: *`)
)

// readNote reads one memory file, whose body may have "Why:" and "How to apply:" parts.
func readNote(path, description, kind string, all []*section) Document {
	p := vault.Proposal{
		Kind:        vault.Convention,
		Claim:       description,
		Tags:        []string{"auto-memory"},
		Operational: kind == "user",
		Basis:       vault.Observed,
	}
	switch kind {
	case "project":
		p.Kind = vault.Decision
	case "feedback", "user":
		p.Basis = vault.Stated
	}
	var reasons, fixes []string
	if len(description) > 3*maxClaim {
		p.Claim = text.Clip(description, maxClaim)
		reasons = append(reasons, description)
	}
	for _, s := range all {
		for _, block := range slices.Concat([]string{s.title}, s.whole) {
			parts := fixLabel.Split(block, 2)
			reasons = append(reasons, strings.TrimSpace(whyLabel.ReplaceAllString(parts[0], "")))
			fixes = append(fixes, parts[1:]...)
		}
	}
	p.Fix = strings.TrimSpace(strings.Join(fixes, " "))
	d := Document{Path: path, Proposal: p}
	d.setWhy(vault.Distinct(reasons))
	return d
}

func (d *Document) setWhy(blocks []string) {
	why := strings.Join(blocks, "\n\n")
	d.Proposal.Why = text.Clip(why, maxNoteWhy)
	if len([]rune(why)) > maxNoteWhy {
		d.remark("only its first %d characters are filed: split it", maxNoteWhy)
	}
}

// readList takes each bullet and paragraph of a free-form memory file as a note.
func readList(path string, all []*section) (found []Document, err error) {
	var short []string
	for _, s := range all {
		for _, item := range s.notes {
			if len(prose.Subject(item.words)) < 3 {
				short = append(short, item.words)
				continue
			}
			kind := vault.Convention
			if prose.CuesIn(item.words).Has(prose.Warns | prose.Diagnoses) {
				kind = vault.Gotcha
			}
			d := Document{Path: path + "#" + vault.Fingerprint(item.words), Proposal: vault.Proposal{
				Kind:  kind,
				Claim: text.Clip(item.words, maxClaim),
				Tags:  []string{"auto-memory"},
				Cues:  []string{s.title},
				Basis: vault.Observed,
			}}
			if d.Proposal.Claim != item.words {
				item.code = slices.Insert(item.code, 0, item.words)
			}
			d.setWhy(item.code)
			found = append(found, d)
		}
	}
	if len(found) == 0 {
		return nil, ErrNoNotes
	}
	if len(short) > 0 {
		found[0].remark("too short to stand alone, and left out: %q", short)
	}
	return found, nil
}
