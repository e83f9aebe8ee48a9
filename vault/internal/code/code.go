// Package code tells the code of a source file from its comments.
//
// It is no parser. It knows just enough of each language to step over the string
// literals, and takes whatever it cannot make sense of for code.
package code

import (
	"path"
	"strings"
)

// Strip replaces the comments of a source file with spaces. Byte offsets, line
// ends and string literals stay as they are. The content of a file in a language
// that is not known is returned unchanged.
func Strip(name, content string) string {
	lang := byName(name)
	if lang == nil && path.Ext(name) == "" {
		lang = byShebang(content)
	}
	if lang == nil {
		return content
	}
	s := &scanner{lang: lang, src: content, out: []byte(content)}
	if lang.begin != nil {
		lang.begin(s)
	}
	s.code(0, 0)
	return string(s.out)
}

// Known reports whether a file's name tells its language. Strip also knows a
// script without an extension by its shebang line.
func Known(name string) bool { return byName(name) != nil }

func byName(name string) *language {
	base := strings.ToLower(path.Base(name))
	known := languages()
	for _, key := range []string{base, path.Ext(base)} {
		if known[key] != nil {
			return known[key]
		}
	}
	// Dockerfile.dev and .env.local are variants, but Dockerfile.md is prose.
	stem := strings.TrimSuffix(base, path.Ext(base))
	if stem == "" || path.Ext(base) == ".md" {
		return nil
	}
	first, _, _ := strings.Cut(stem[1:], ".")
	return known[stem[:1]+first+".*"]
}

func byShebang(content string) *language {
	line, _, _ := strings.Cut(content, "\n")
	command, isScript := strings.CutPrefix(line, "#!")
	if !isScript {
		return nil
	}
	for word := range strings.FieldsSeq(command) {
		program := strings.TrimRight(path.Base(word), "0123456789.")
		lang := languages()["!"+program]
		if lang != nil {
			return lang
		}
	}
	return nil
}
