// Package keyfile reads files of keys and values, such as JSON and YAML, into
// one kind of tree: mappings, lists and scalars, much as encoding/json gives them.
// What a file leaves open, such as a repeated name or an expression, has a type
// of its own, so that a comparison can say that it does not know.
package keyfile

import (
	"path"
	"slices"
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
	parse  func(content string) ([]any, error)
	family family
	// secret is true where a long value may be a secret under any name.
	secret bool
}

// family stands for the rules by which a format's names and values are compared.
type family int

const (
	plainFamily family = iota
	yamlFamily
	iniFamily
	hclFamily
)

var (
	jsonFormat = format{name: "JSON", globs: []string{"*.json", "*.jsonc", "bun.lock"}, parse: parseJSON}
	yamlFormat = format{name: "YAML", globs: []string{"*.yaml", "*.yml"}, parse: parseYAML, family: yamlFamily}
	iniFormat  = format{name: "INI", globs: []string{"*.ini", "*.cfg"}, parse: anyINI.parse, family: iniFamily}
)

// The first format that matches a name is the file's.
var formats = []format{
	jsonFormat,
	yamlFormat,
	{name: "TOML", globs: []string{"*.toml", "pipfile", "cargo.lock", "poetry.lock", "uv.lock", "pdm.lock"}, parse: parseTOML},
	{name: "properties", globs: []string{"*.properties"}, parse: parseProperties},
	{name: "HCL", globs: []string{"*.tf", "*.tfvars", "*.tofu", "*.hcl"}, parse: parseHCL, family: hclFamily},
	{name: "Python INI", globs: pythonININames, parse: pythonINI.parse, family: iniFamily},
	{name: "git INI", globs: gitININames, parse: gitINI.parse, family: iniFamily},
	{name: "npmrc", globs: []string{".npmrc"}, parse: gitINI.parse, family: iniFamily, secret: true},
	iniFormat,
	{name: ".env", globs: []string{"*.env", ".env*", "env"}, parse: parseEnv, secret: true},
}

// A file with one of these endings has the format of its name without it.
var copyEndings = []string{
	".example", ".sample", ".dist", ".default", ".local", ".template", ".tmpl", ".tpl", ".tftpl", ".j2", ".erb", ".in",
}

func formatOf(base string) *format {
	for i, format := range formats {
		if ecosystem.Matches(format.globs, base) {
			return &formats[i]
		}
	}
	return nil
}

func baseOf(name string) string { return strings.ToLower(path.Base(name)) }

// Reads reports whether a file's name is that of a known format.
func Reads(name string) bool { return formatOf(baseOf(name)) != nil }

// File is a parsed file.
type File struct {
	files     *source.Files
	name      string
	format    *format
	documents []any
}

// Open parses a file in the format that its name, or else its text, shows.
func Open(files *source.Files, name string) (*File, error) {
	base := baseOf(name)
	for slices.Contains(copyEndings, path.Ext(base)) {
		base = strings.TrimSuffix(base, path.Ext(base))
	}
	format := formatOf(base)
	if format == nil {
		return sniff(files, name, base)
	}
	return openAs(files, name, format)
}

func openAs(files *source.Files, name string, format *format) (*File, error) {
	documents, err := source.Parse(files, format.name, name, format.parse)
	if err != nil {
		return nil, err
	}
	return &File{files: files, name: name, format: format, documents: documents}, nil
}

// Documents returns the documents in a file.
func Documents(files *source.Files, name string) ([]any, error) {
	file, err := Open(files, name)
	if err != nil {
		return nil, err
	}
	return file.documents, nil
}

// Root returns the last document in a file, which for most is the only one.
func Root(files *source.Files, name string) (any, error) {
	documents, err := Documents(files, name)
	if err != nil || len(documents) == 0 {
		return nil, err
	}
	return documents[len(documents)-1], nil
}
