package export

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"kedge/cmd/kedge/internal/mask"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

// MaxSize is the size limit of an export that is read back.
const MaxSize = 1 << 30

// Archive is one project as `kedge export` writes it. The first release wrote no project, log or anchors.
type Archive struct {
	Format      int                 `json:"format"`
	Project     Project             `json:"project"`
	Conclusions []*vault.Conclusion `json:"conclusions"`
	Concepts    []*vault.Concept    `json:"concepts"`
	Work        []*vault.WorkItem   `json:"work"`
	Log         []vault.Event       `json:"log"`
	Anchors     []Anchor            `json:"anchors,omitempty"`
}

// Project says where an archive is from.
type Project struct {
	ID     string `json:"id"`
	Root   string `json:"root"`
	Remote string `json:"remote,omitempty"`
}

// Anchor adds what `show` leaves out of one.
type Anchor struct {
	vault.Anchor
	Classes map[vault.ToolClass][]string `json:"tool_classes,omitempty"`
	// Pending is true if it has not been distilled.
	Pending bool `json:"pending,omitempty"`
}

// Backup is an export of every project.
type Backup struct {
	Format   int       `json:"format"`
	Projects []Archive `json:"projects"`
}

// ForMerge returns the archive as the write boundary takes it.
func (a Archive) ForMerge() boundary.Export {
	e := boundary.Export{
		Project:     a.Project.ID,
		Conclusions: a.Conclusions,
		Concepts:    a.Concepts,
		Work:        a.Work,
		Log:         a.Log,
	}
	for _, anchor := range a.Anchors {
		anchor.ToolClasses = anchor.Classes
		e.Anchors = append(e.Anchors, &anchor.Anchor)
		if anchor.Pending {
			e.Pending = append(e.Pending, anchor.ID)
		}
	}
	return e
}

// IsArchive reports whether a file starts as an export does, even if it is damaged further on.
func IsArchive(path string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, vault.MaxNote))
	content := text.Decode(head)
	// An export that failed leaves an empty file.
	isEmpty := content == "" && strings.EqualFold(filepath.Ext(path), ".json")
	return isEmpty || indentedStart.MatchString(content) || hasArchiveKey(content)
}

// indentedStart knows an export by its layout, where it does not parse.
var indentedStart = regexp.MustCompile(`(?m)^ {2}"format": .*,\n {2}"(project|projects|conclusions)": `)

func hasArchiveKey(content string) bool {
	decoder := json.NewDecoder(strings.NewReader(content))
	if opening, _ := decoder.Token(); opening != json.Delim('{') {
		return false
	}
	for {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		if slices.Contains([]string{"conclusions", "concepts", "projects"}, strings.ToLower(key)) {
			return true
		}
		if !isKey || decoder.Decode(&json.RawMessage{}) != nil {
			return false
		}
	}
}

// Parse reads an export, and reports whether it is a backup of several projects.
func Parse(data []byte) (archives []Archive, isBackup bool, err error) {
	content := text.Decode(data)
	if jsonscan.TooDeep(content) {
		return nil, false, jsonscan.ErrDeep
	}
	if strings.TrimSpace(content) == "" {
		return nil, false, errors.New("it is empty: run `kedge export` again")
	}
	if json.Valid([]byte(content)) {
		content = string(mask.Strings([]byte(content), plainDate))
	}
	var file struct {
		Archive
		Projects []Archive `json:"projects"`
	}
	err = json.Unmarshal([]byte(content), &file)
	switch {
	case file.Format > vault.Format:
		return nil, false, fmt.Errorf("format %d is newer than this kedge reads: upgrade kedge", file.Format)
	case err != nil:
		return nil, false, fmt.Errorf("%s: run `kedge export` again, and copy the whole file", cause(content, err))
	case file.Projects != nil:
		return file.Projects, true, nil
	case file.Conclusions == nil && file.Concepts == nil:
		return nil, false, errors.New("it has no list of conclusions: give what `kedge export` wrote")
	}
	return []Archive{file.Archive}, false, nil
}

// plainDate respells a date as the decoder wants it, since other tools rewrite them.
func plainDate(_ mask.Object, key, value string) string {
	if !slices.Contains([]string{"created", "time", "filed", "forked_at"}, key) {
		return value
	}
	date, err := text.ParseDate(value)
	if err != nil {
		return value
	}
	return date.Format(time.RFC3339Nano)
}

// cause words an error of the decoder, with its line if it has one.
func cause(content string, err error) string {
	line := func(offset int64) int { return 1 + strings.Count(content[:min(int(offset), len(content))], "\n") }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Sprintf("line %d: %v", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := mismatch.Field[strings.LastIndex(mismatch.Field, ".")+1:]
		return fmt.Sprintf("line %d: %q cannot be a JSON %s", line(mismatch.Offset), field, mismatch.Value)
	}
	return text.Clip(err.Error(), 200)
}
