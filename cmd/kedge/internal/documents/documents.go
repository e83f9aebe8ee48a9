// Package documents reads what a project has already written down into
// proposals: architecture decision records, and a host's auto-memory notes.
package documents

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/export"
	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
)

// Standing is a record's own status.
type Standing int

// The standings.
const (
	Proposed Standing = iota
	Accepted
	Withdrawn
)

// Document is one record or note.
type Document struct {
	Path     string
	Proposal vault.Proposal
	Date     vault.Time
	Standing Standing
	// Exported is the id of the conclusion that kedge wrote the record from, if it did.
	Exported string
	// Supersedes, SupersededBy and Amends name other records, by file name or number.
	Supersedes, SupersededBy, Amends []string
}

// ErrNotADocument means that a Markdown file is neither a record nor a note.
var ErrNotADocument = errors.New("it is no decision record (a title and a Decision section) and no auto-memory note")

var (
	// plainValue finds a line of front matter whose words hold a colon, as a model writes them and YAML forbids.
	plainValue = regexp.MustCompile(`(?m)^((?:description|name|title):) +([^\s"'>|].*: .*)$`)
	template   = regexp.MustCompile(`(?i)^(adr|[\dnx]+|[_ -])*template\.`)
)

// header is the front matter of either kind. Any other key is ignored.
type header struct {
	Title, Name, Description, Type string
	Status, Date                   vault.Loose
	Metadata                       struct{ Type string }
}

// Read reads a Markdown file. A list of notes gives several documents.
func Read(path string) ([]Document, error) {
	data, err := disk.Read(path, vault.MaxNote)
	if err != nil {
		return nil, err
	}
	found, err := Parse(path, data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return found, nil
}

// Parse is Read for a file's content.
func Parse(path string, data []byte) ([]Document, error) {
	var head header
	body, err := front.Parse(data, &head)
	if errors.Is(err, front.ErrNone) {
		body = front.Text(data)
		err = nil
	} else if err != nil {
		mended := plainValue.ReplaceAllString(front.Text(data), "$1 >-\n  $2")
		body, err = front.Parse([]byte(mended), &head)
	}
	if err != nil {
		return nil, err
	}
	for line := range strings.Lines(body) {
		if depth := len(line) - len(strings.TrimLeft(line, ">*-+[ ")); depth > 400 {
			return nil, errors.New("line 1: it is nested deeper than any document is")
		}
	}
	if tooMuchMarkup(body) {
		return nil, errors.New("line 1: its paragraphs have too many marks of emphasis and links: split them up")
	}
	if head.Title != "" && !strings.HasPrefix(body, "# ") {
		body = "# " + head.Title + "\n\n" + body
	}
	all := sections(body)
	kind := strings.ToLower(cmp.Or(head.Type, head.Metadata.Type))
	switch {
	case template.MatchString(filepath.Base(path)):
	case len(all) > 2 && find(all, decisionTitles...).title != "" && kind == "":
		record, err := readRecord(path, head, all)
		record.Exported = export.SourceOf(body)
		return []Document{record}, err
	case head.Description != "" && (kind != "" || head.Name != ""):
		return []Document{readNote(path, head.Description, kind, all)}, nil
	case isMemory(path):
		return readList(path, all), nil
	}
	return nil, fmt.Errorf("line 1: %w", ErrNotADocument)
}

// tooMuchMarkup bounds the Markdown parser's work, which is for each mark of
// emphasis or a link at worst a search of the mark's whole paragraph.
func tooMuchMarkup(body string) bool {
	const maxWork = 1 << 30
	work := int64(0)
	for paragraph := range strings.SplitSeq(body, "\n\n") {
		for item := range strings.SplitSeq(paragraph, "\n- ") {
			for _, mark := range []string{"*", "_", "[", "`", "<"} {
				work += int64(strings.Count(item, mark)) * int64(len(item))
			}
		}
	}
	return work > maxWork
}

// isMemory is true for a file among the notes that a host keeps by itself.
func isMemory(path string) bool {
	return slices.ContainsFunc(hooks.Hosts(), func(host hooks.Host) bool {
		isIndex := strings.EqualFold(filepath.Base(path), host.MemoryIndex)
		return isIndex || filepath.Base(filepath.Dir(path)) == host.MemoryFolder
	})
}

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
	var rest []string
	for _, s := range all {
		for _, block := range s.blocks {
			block, fix, hasFix := strings.Cut(block, "How to apply:")
			rest = append(rest, strings.TrimSpace(strings.TrimPrefix(block, "Why:")))
			if hasFix {
				p.Fix = strings.TrimSpace(fix)
			}
		}
	}
	p.Why = text.Clip(strings.Join(vault.Distinct(rest), "\n\n"), maxWhy)
	return Document{Path: path, Proposal: p}
}

// readList takes each bullet and paragraph of a free-form memory file as a note.
func readList(path string, all []*section) (found []Document) {
	for _, s := range all {
		for _, item := range s.notes {
			if len(prose.Subject(item)) < 3 {
				continue
			}
			kind := vault.Convention
			if prose.CuesIn(item).Has(prose.Warns | prose.Diagnoses) {
				kind = vault.Gotcha
			}
			proposal := vault.Proposal{
				Kind:  kind,
				Claim: text.Clip(item, maxClaim),
				Tags:  []string{"auto-memory"},
				Cues:  []string{s.title},
				Basis: vault.Observed,
			}
			found = append(found, Document{Path: path + "#" + vault.Fingerprint(item), Proposal: proposal})
		}
	}
	return found
}
