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
	"kedge/internal/text"
	"kedge/vault"
)

// Standing is a record's own status.
type Standing int

// The standings.
const (
	Proposed Standing = iota
	Accepted
	// Withdrawn held once, and Rejected never did.
	Withdrawn
	Rejected
)

func (s Standing) live() bool { return s == Proposed || s == Accepted }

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
	// Remarks are what a person should know of how it was read.
	Remarks []string
}

// ErrNotADocument means that a file is neither a record nor a note.
var ErrNotADocument = errors.New("it is no decision record (a title, and a decision, a status or a record's number) " +
	"and no auto-memory note")

// ErrTemplate means that a file is the form from which records are written.
var ErrTemplate = errors.New("it is a template")

var (
	template = regexp.MustCompile(`(?i)^((\w+-)?m?adr|decision|record|[\dnx]+|[_ .-])*` +
		`template([_ -](bare|minimal|full|short))*\.`)
	// numbered is the name of a record's file, whatever is in it.
	numbered     = regexp.MustCompile(`(?i)^0\d{2,4}[-_. ]|(^|[-_])adr[-_ ]?(\pL+-)?\d`)
	recordFolder = regexp.MustCompile(`(?i)^\.?(m?adrs?|(.*[-_ ])?(decisions|decision[-_ ]?(records?|log)))$`)
)

// IsRecordFolder is true for a name that teams give the folder of their decision records.
func IsRecordFolder(name string) bool { return recordFolder.MatchString(name) }

// Read reads a file. A list of notes gives several documents. inMemory says that
// a host keeps the file as a note, wherever that is.
func Read(path string, inMemory bool) ([]Document, error) {
	data, err := disk.Read(path, vault.MaxNote)
	if err != nil {
		return nil, err
	}
	found, err := parse(path, data, inMemory || isMemory(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return found, nil
}

func parse(path string, data []byte, inMemory bool) ([]Document, error) {
	head, body, err := splitHeader(text.Clean(front.Text(data)))
	if err != nil {
		return nil, err
	}
	if toMarkdown := formats[extension(path)]; toMarkdown != nil {
		body = toMarkdown(body)
	}
	for line := range strings.Lines(body) {
		if depth := len(line) - len(strings.TrimLeft(line, ">*-+[ ")); depth > 400 {
			return nil, errors.New("line 1: it is nested deeper than any document is")
		}
	}
	if tooMuchMarkup(body) {
		return nil, errors.New("line 1: its paragraphs have too many marks of emphasis and links: split them up")
	}
	all := sections(body)
	kind := strings.ToLower(head["type"])
	isNote := inMemory || slices.Contains([]string{"user", "feedback", "project", "reference"}, kind)
	if isNote && head["description"] != "" {
		return []Document{readNote(path, head["description"], kind, all)}, nil
	}
	if !inMemory && template.MatchString(filepath.Base(path)) {
		return nil, ErrTemplate
	}
	titled := withTitle(all, path, head)
	facts := fieldsOf(head, titled)
	switch {
	case isRecord(path, kind, facts, titled) && (!inMemory || facts[statusField] != "" && kind == ""):
		record := readRecord(path, facts, titled)
		record.Exported = export.SourceOf(body)
		return []Document{record}, nil
	case head["description"] != "" && (kind != "" || head["name"] != ""):
		return []Document{readNote(path, head["description"], kind, all)}, nil
	case inMemory:
		return readList(path, all)
	}
	return nil, fmt.Errorf("line 1: %w", ErrNotADocument)
}

// withTitle makes the second section the title. A record without such a heading
// has its title in a field or in its file's name.
func withTitle(all []*section, path string, head header) []*section {
	if len(all) > 1 && !all[1].isPart() && (head["title"] == "" || all[1].level == 1) {
		return all
	}
	all = slices.Insert(slices.Clone(all), 1, &section{})
	name := strings.NewReplacer("-", " ", "_", " ").Replace(stem(filepath.ToSlash(path)))
	all[1].title = cmp.Or(text.Line(fieldsOf(head, all)[titleField]), name)
	return all
}

func isRecord(path, kind string, facts fields, all []*section) bool {
	name := filepath.Base(path)
	if !slices.ContainsFunc(all, func(s *section) bool { return len(s.blocks) > 0 }) {
		return false
	}
	if outcomeOf(all, slices.Concat(decisionTitles, foreignDecisionTitles)).title != "" {
		isIndex := stem(name) == "readme" || stem(name) == "index"
		return !isIndex || facts[statusField] != ""
	}
	hasStatus := facts[statusField] != ""
	hasNumber := digits.MatchString(name[:1])
	return numbered.MatchString(name) || kind == "adr" || kind == "decision" ||
		IsRecordFolder(filepath.Base(filepath.Dir(path))) && (hasStatus || hasNumber) ||
		hasStatus && (hasNumber || find(all, contextTitles...).title != "")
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
