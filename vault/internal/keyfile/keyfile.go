// Package keyfile reads files of keys and values, such as JSON and YAML, into
// one kind of tree: mappings, lists and scalars, as encoding/json gives them.
package keyfile

import (
	"fmt"
	"path"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault/internal/source"
)

// format is one kind of file.
type format struct {
	name string
	// globs match a file's name, in lower case.
	globs []string
	// parse returns the documents in a file; only YAML has more than one.
	parse func(content string) ([]any, error)
}

var formats = []format{
	{"JSON", []string{"*.json", "*.jsonc", "bun.lock"}, parseJSON},
	{"YAML", []string{"*.yaml", "*.yml"}, parseYAML},
	{"TOML", []string{"*.toml", "cargo.lock", "poetry.lock", "uv.lock", "pdm.lock"}, parseTOML},
	{".env", []string{"*.env", ".env*"}, parseEnv},
	{"properties", []string{"*.properties"}, parseProperties},
}

func formatOf(name string) *format {
	base := strings.ToLower(path.Base(name))
	for i, format := range formats {
		if ecosystem.Matches(format.globs, base) {
			return &formats[i]
		}
	}
	return nil
}

// Reads reports whether a file's name is that of a known format.
func Reads(name string) bool { return formatOf(name) != nil }

// Documents returns the documents in a file.
func Documents(files *source.Files, name string) ([]any, error) {
	format := formatOf(name)
	if format == nil {
		return nil, fmt.Errorf("%s is not %s", name, formatNames())
	}
	return source.Parse(files, format.name, name, format.parse)
}

// Root returns the last document in a file, which for most is the only one.
func Root(files *source.Files, name string) (any, error) {
	documents, err := Documents(files, name)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	return documents[len(documents)-1], nil
}

func formatNames() string {
	var names []string
	for _, format := range formats {
		names = append(names, format.name)
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
