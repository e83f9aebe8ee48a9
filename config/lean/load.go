package lean

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/text"
)

const maxFile = 256 << 10

// Field is one setting: its dotted key and a pointer to its value.
type Field struct {
	Key   string
	Value any
}

// Fields lists the settings in a struct of sections.
func Fields(sections any) []Field { return fields(reflect.ValueOf(sections).Elem(), "") }

func fields(v reflect.Value, prefix string) (found []Field) {
	for i := range v.NumField() {
		field := v.Type().Field(i)
		key := prefix + field.Tag.Get("yaml")
		switch {
		case field.Anonymous:
			found = append(found, fields(v.Field(i), prefix)...)
		case field.Type.Kind() == reflect.Struct:
			found = append(found, fields(v.Field(i), key+".")...)
		default:
			found = append(found, Field{key, v.Field(i).Addr().Interface()})
		}
	}
	return found
}

// Find returns the field with a key, or an error that suggests one.
func Find(known []Field, key string) (Field, error) {
	var keys []string
	for _, field := range known {
		if field.Key == key {
			return field, nil
		}
		keys = append(keys, field.Key)
	}
	if nearest := text.Nearest(key, keys); nearest != "" {
		return Field{}, fmt.Errorf("unknown setting %q: did you mean %s?", key, nearest)
	}
	return Field{}, fmt.Errorf("unknown setting %q: `kedge config` lists them all", key)
}

// variable is the name of the environment variable that overrides the field.
func (f Field) variable() string {
	return "KEDGE_" + strings.ToUpper(strings.ReplaceAll(f.Key, ".", "_"))
}

// Set parses a value as it is written in a file, a variable or an argument.
func (f Field) Set(values ...string) error {
	one := strings.TrimSpace(strings.Join(values, " "))
	switch target := f.Value.(type) {
	case *[]string:
		*target = values
	case *string:
		*target = one
	case *int:
		number, err := strconv.Atoi(strings.NewReplacer("_", "", ",", "", " ", "").Replace(one))
		if err != nil {
			return &Invalid{f.Key, fmt.Sprintf("%q is not a whole number", one)}
		}
		*target = number
	case *bool:
		at := slices.Index([]string{"false", "true", "no", "yes", "off", "on", "0", "1", "n", "y"}, strings.ToLower(one))
		if at < 0 {
			return &Invalid{f.Key, fmt.Sprintf("%q is neither true nor false", one)}
		}
		*target = at%2 == 1
	}
	return nil
}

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
	} else if err != nil {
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
		entry, value := Entry{Key: prefix + pair[0].Value, Line: pair[0].Line}, pair[1]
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
		field, err := Find(known, entry.Key)
		if err == nil {
			err = field.Set(entry.Values...)
		}
		if err == nil {
			err = validate()
		}
		if err != nil {
			return fmt.Errorf("%s: line %d: %w", path, entry.Line, err)
		}
	}
	return nil
}

// Override sets the field from its environment variable, if that is set. A list
// is separated by commas, but a regular expression has commas of its own.
func (f Field) Override() (set bool, err error) {
	value := os.Getenv(f.variable())
	if value == "" {
		return false, nil
	}
	values := []string{value}
	if _, isList := f.Value.(*[]string); isList && f.Key != "capture.redact" {
		values = strings.Split(value, ",")
	}
	if err := f.Set(values...); err != nil {
		return false, fmt.Errorf("%s: %w", f.variable(), err)
	}
	return true, nil
}

// Load returns the user's settings: the file, then the environment.
func Load() (Settings, error) {
	settings := Default()
	known := Fields(&settings)
	found, err := Read(File())
	if err != nil {
		return settings, err
	}
	found = slices.DeleteFunc(found, func(e Entry) bool { return strings.HasPrefix(e.Key, "distiller.") })
	if err := Apply(File(), found, known, settings.Validate); err != nil {
		return settings, err
	}
	for _, field := range known {
		if _, err := field.Override(); err != nil {
			return settings, err
		}
	}
	return settings, settings.Validate()
}

// In returns the settings for the checkout at root. Its .kedge/config.yaml is
// untrusted, so it can only make kedge capture and recall less; whatever else
// it says is ignored, and listed.
func (s Settings) In(root string) (narrowed Settings, ignored []string, err error) {
	path := filepath.Join(root, ".kedge", "config.yaml")
	found, err := Read(path)
	if len(found) == 0 {
		return s, nil, err
	}
	wanted := s
	wanted.Capture.ExcludePaths, wanted.Capture.Redact = nil, nil
	found = slices.DeleteFunc(found, func(e Entry) bool {
		// A misspelt capture setting is an error, since it may be meant to keep something out.
		_, unknown := Find(Fields(&wanted), e.Key)
		foreign := text.HasAnyPrefix(e.Key, "watcher.", "capture.exclude_projects") || unknown != nil && !strings.HasPrefix(e.Key, "capture.")
		if foreign {
			ignored = append(ignored, fmt.Sprintf("%s: line %d: %s is ignored: a repository may only narrow capture and recall", path, e.Line, e.Key))
		}
		return foreign
	})
	if err := Apply(path, found, Fields(&wanted), func() error { return nil }); err != nil {
		return s, ignored, err
	}
	s.Capture.Paused = s.Capture.Paused || wanted.Capture.Paused
	s.Capture.ExcludePaths = slices.Concat(s.Capture.ExcludePaths, wanted.Capture.ExcludePaths)
	s.Capture.Redact = slices.Concat(s.Capture.Redact, wanted.Capture.Redact)
	s.Recall = Recall{
		Unreviewed:    s.Recall.Unreviewed && wanted.Recall.Unreviewed,
		StartBudget:   min(s.Recall.StartBudget, wanted.Recall.StartBudget),
		CompactBudget: min(s.Recall.CompactBudget, wanted.Recall.CompactBudget),
		PromptBudget:  min(s.Recall.PromptBudget, wanted.Recall.PromptBudget),
		ToolBudget:    min(s.Recall.ToolBudget, wanted.Recall.ToolBudget),
	}
	if err := s.Validate(); err != nil {
		return s, ignored, fmt.Errorf("%s: %w", path, err)
	}
	return s, ignored, nil
}
