package deps

import (
	"path"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/pelletier/go-toml/v2"

	"kedge/internal/jsonscan"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// eachEntry visits the members of the mappings at some dotted paths.
func eachEntry(root any, paths []string, visit func(name string, value any)) {
	for _, dotted := range paths {
		for _, table := range keyfile.At(root, dotted) {
			keyfile.Each(table, visit)
		}
	}
}

// textsAt returns the strings at some dotted paths.
func textsAt(root any, paths ...string) (texts []string) {
	for _, dotted := range paths {
		for _, node := range keyfile.At(root, dotted) {
			if text, ok := node.(string); ok {
				texts = append(texts, text)
			}
		}
	}
	return texts
}

func hasKey(root any, dotted string) bool { return len(keyfile.At(root, dotted)) > 0 }

// optionalRoot parses a file that need not exist, and is nil if it does not.
func optionalRoot(files *source.Files, name string) (any, error) {
	root, err := keyfile.Root(files, name)
	if source.Missing(err) {
		return nil, nil
	}
	return root, err
}

func decodeTOML(content string, into any) error {
	if strings.Contains(content, strings.Repeat("[", jsonscan.MaxDepth)) {
		return jsonscan.ErrDeep
	}
	return toml.Unmarshal([]byte(content), into)
}

// listsFolder reports whether a workspace's globs take in a folder. One that
// starts with ! leaves it out.
func listsFolder(globs []string, folder string) (listed bool) {
	for _, glob := range globs {
		glob, negated := strings.CutPrefix(glob, "!")
		matches := doublestar.MatchUnvalidated(path.Clean(glob), folder)
		if matches && negated {
			return false
		}
		listed = listed || matches
	}
	return listed
}

func sameIgnoringSeparators(a, b string) bool { return plainName(a) == plainName(b) }

// plainName is the one spelling of a name in which case and separators do not count.
func plainName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' })
	return strings.Join(words, "-")
}
