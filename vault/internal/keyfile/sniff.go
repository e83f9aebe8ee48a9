package keyfile

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault/internal/source"
)

// Almost any text is YAML: a Makefile's "all: build" is, and so is "Note: this".
// So the files with these endings or names are never taken for it.
const proseAndCode = `.md .mdx .markdown .mdc .rst .txt .text .adoc .org .tex .html .htm .log .csv .tsv .patch .diff .feature
	.go .rs .c .h .cc .cpp .hpp .cs .fs .java .kt .kts .scala .groovy .gradle .swift .m .dart .zig .nim .s .asm
	.py .pyi .rb .php .pl .lua .r .jl .ex .exs .erl .hs .elm .ml .clj .sql .graphql .proto .cue .nix .cabal .dhall
	.js .jsx .mjs .cjs .ts .tsx .mts .cts .coffee .vue .svelte .astro .css .scss .sass .less .styl
	.sh .bash .zsh .fish .ps1 .bat .cmd .mk .mak .make .am .just .cmake .dockerfile
	makefile gnumakefile justfile .justfile dockerfile containerfile gemfile rakefile vagrantfile jenkinsfile
	readme license licence copying notice authors contributors maintainers changelog changes history news todo notes`

// Many other formats start with a name in brackets, so only these are taken for INI.
var mayBeINI = []string{"*.conf", "*rc", "config"}

// sniff opens a file whose name does not tell its format.
func sniff(files *source.Files, name, base string) (*File, error) {
	content, err := files.Text(name)
	if err != nil {
		return nil, err
	}
	first := firstLine(content)
	var format *format
	switch {
	case iniHeader().MatchString(first) && ecosystem.Matches(mayBeINI, base) && !strings.HasPrefix(first, "[{"):
		format = &iniFormat
	case strings.HasPrefix(first, "{"), strings.HasPrefix(first, "["), strings.HasPrefix(first, "/"):
		format = &jsonFormat
	case !isProseOrCode(base) && !strings.HasPrefix(content, "#!"):
		format = &yamlFormat
	default:
		return nil, unknownFormat(name)
	}
	file, err := openAs(files, name, format)
	switch {
	case errors.Is(err, source.ErrNoTime):
		return nil, err
	case err != nil, format == &yamlFormat && !isConfiguration(file.documents):
		return nil, unknownFormat(name)
	}
	return file, nil
}

func unknownFormat(name string) error {
	return fmt.Errorf("%s is not JSON, YAML, TOML, INI, properties, HCL or .env", name)
}

// firstLine is the first that is neither blank nor a comment of YAML or INI.
func firstLine(content string) string {
	for line := range strings.Lines(content) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && line[0] != ';' {
			return line
		}
	}
	return ""
}

func isProseOrCode(base string) bool {
	known := strings.Fields(proseAndCode)
	stem, _, _ := strings.Cut(base, ".")
	return slices.Contains(known, path.Ext(base)) || slices.Contains(known, stem)
}

// isConfiguration reports whether there are only mappings, or lists of them,
// and their names are single words.
func isConfiguration(nodes []any) bool {
	for _, node := range nodes {
		switch node := node.(type) {
		case []any:
			if !isConfiguration(node) {
				return false
			}
		case map[string]any:
			for name := range node {
				if strings.ContainsAny(name, " \t(=") {
					return false
				}
			}
		default:
			return false
		}
	}
	return len(nodes) > 0
}
