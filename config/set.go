package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/redact"
	"kedge/internal/text"
)

// Set changes one setting in the user's file. It edits the YAML tree, because
// Viper's writer drops comments and would save a key from the environment.
func Set(key string, values ...string) error {
	scratch := defaults()
	field, err := lean.Find(lean.Fields(&scratch), strings.ToLower(key))
	if err != nil {
		return err
	}
	if field.Key == "distiller.api_key" {
		return errors.New("kedge never writes a key to disk: put it in a file of your own and set distiller.api_key_file")
	}
	for i, value := range values {
		if field.Key == "distiller.base_url" && redact.BuiltIn.Text(value) != value {
			return errors.New("that address holds a password or a key, and kedge never writes one to disk: give it without, and set distiller.api_key_file")
		}
		if field.Key == "capture.exclude_projects" && isRelativePath(value) {
			values[i] = git.Resolve(value)
		}
	}
	if err := field.Set(values...); err != nil {
		return err
	}
	if err := scratch.validate(); err != nil {
		return err
	}
	return save(field)
}

// isRelativePath tells a path from the current folder from a name or a glob.
func isRelativePath(value string) bool {
	return value == "." || value == ".." || text.HasAnyPrefix(filepath.ToSlash(value), "./", "../")
}

func save(field lean.Field) error {
	path := git.Resolve(lean.File())
	// A file that does not parse is refused with the same error as when it is loaded.
	if _, err := lean.Read(path); err != nil {
		return err
	}
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	edited, err := withValue(text.Decode(data), field)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return disk.Write(path, edited, disk.Private)
}

// withValue returns the YAML in source, with the field set.
func withValue(source string, field lean.Field) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return nil, err
	}
	out := &bytes.Buffer{}
	if len(document.Content) == 0 {
		// The parser drops a file that holds only comments.
		out.WriteString(source)
		if source != "" && !strings.HasSuffix(source, "\n") {
			out.WriteByte('\n')
		}
		document = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{}}}
	}
	section, name, _ := strings.Cut(field.Key, ".")
	target := child(child(document.Content[0], section), name)
	comment := target.LineComment
	if err := target.Encode(field.Value); err != nil {
		return nil, err
	}
	target.LineComment = comment
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := encoder.Encode(&document); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return out.Bytes(), err
}

// child returns the value of key in mapping, adding it when it is missing.
func child(mapping *yaml.Node, key string) *yaml.Node {
	if mapping.Kind != yaml.MappingNode {
		*mapping = yaml.Node{Kind: yaml.MappingNode}
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return mapping.Content[i+1]
		}
	}
	value := &yaml.Node{}
	mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, value)
	return value
}
