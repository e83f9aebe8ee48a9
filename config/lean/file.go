package lean

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"go.yaml.in/yaml/v3"

	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/text"
)

const (
	maxFile = 256 << 10
	// No setting has a longer key. Cutting one keeps it from being copied whole for each key below it.
	maxKey = 200
)

// Entry is a setting as a file gives it.
type Entry struct {
	Key    string
	Values []string
	Line   int
}

// Read returns the entries of a settings file; a missing file has none.
func Read(path string) ([]Entry, error) {
	data, err := disk.Read(path, maxFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	root, err := front.YAML(front.Text(data))
	if err != nil {
		return nil, fmt.Errorf("%s: %w: mend the YAML there", path, err)
	}
	if root == nil {
		return nil, nil
	}
	return entries(root, ""), nil
}

func entries(mapping *yaml.Node, prefix string) (found []Entry) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		entry := Entry{Key: text.Clip(prefix+pair[0].Value, maxKey), Line: pair[0].Line}
		value := pair[1]
		switch {
		case value.Tag == "!!null":
			continue
		case value.Kind == yaml.MappingNode:
			found = append(found, entries(value, entry.Key+".")...)
			continue
		case value.Kind == yaml.SequenceNode:
			entry.Values = []string{}
			for _, item := range value.Content {
				entry.Values = append(entry.Values, item.Value)
			}
		default:
			entry.Values = []string{value.Value}
		}
		found = append(found, entry)
	}
	return found
}

// Apply sets the known fields from a file's entries, checking after each, so
// that an error can name its line.
func Apply(path string, entries []Entry, known []Field, validate func() error) error {
	for _, entry := range entries {
		if err := entry.apply(known, validate); err != nil {
			return fmt.Errorf("%s: line %d: %w", path, entry.Line, err)
		}
	}
	return nil
}

func (e Entry) apply(known []Field, validate func() error) error {
	field, err := Find(known, e.Key)
	if err != nil {
		return err
	}
	if err := field.Set(e.Values...); err != nil {
		return err
	}
	return validate()
}
