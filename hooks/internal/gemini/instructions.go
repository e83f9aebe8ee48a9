package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/text"
)

const (
	mainFile    = "GEMINI.md"
	importDepth = 5
)

// Instructions implements host.Files.
func (Host) Instructions(checkout git.Checkout) host.Instructions {
	// A repository's settings may not pick a file in the user's folder.
	own := append(chosenNames(clientDir()), mainFile)
	names := slices.Concat(own, chosenNames(filepath.Join(checkout.Root, ".gemini")))
	inFolder := func(dir string) []host.InstructionFile { return filesIn(dir, names, host.ProjectFile) }
	outside := filesIn(clientDir(), own, host.UserFile)
	if name := projects().Get(gjson.Escape(checkout.Root)).Str; filepath.IsLocal(name) {
		memory := filepath.Join(historiesDir(), name, "memory")
		outside = append(outside, filesIn(memory, []string{"MEMORY.md", mainFile}, host.MemoryFile)...)
	}
	return host.Instructions{InFolder: inFolder, Outside: outside, Imports: imports, ImportDepth: importDepth}
}

func filesIn(dir string, names []string, kind string) (files []host.InstructionFile) {
	for _, name := range names {
		files = append(files, host.InstructionFile{Path: filepath.Join(dir, name), Kind: kind})
	}
	return files
}

// chosenNames lists the further instruction files that the settings in a folder name.
func chosenNames(dir string) (names []string) {
	data, _ := disk.Read(filepath.Join(dir, "settings.json"), maxConfig)
	for _, name := range gjson.Get(withoutComments(text.Decode(data)), "context.fileName").Array() {
		if filepath.IsLocal(name.Str) {
			names = append(names, name.Str)
		}
	}
	return names
}

// withoutComments turns a settings file into JSON. The library for that is too large for a hook to link.
func withoutComments(s string) string {
	var kept strings.Builder
	inString := false
	for s != "" {
		size := 1
		switch {
		case inString && s[0] == '\\':
			size = min(2, len(s))
		case s[0] == '"':
			inString = !inString
		case !inString && strings.HasPrefix(s, "//"):
			_, s, _ = strings.Cut(s, "\n")
			continue
		case !inString && strings.HasPrefix(s, "/*"):
			_, s, _ = strings.Cut(s[2:], "*/")
			continue
		}
		kept.WriteString(s[:size])
		s = s[size:]
	}
	return kept.String()
}

// imports lists the targets of each "@path" outside code. A relative one starts at the file's folder.
func imports(path, content string) (targets []string) {
	for word := range strings.FieldsSeq(withoutCode(content)) {
		target, found := strings.CutPrefix(word, "@")
		if !found || target == "" {
			continue
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		targets = append(targets, target)
	}
	return targets
}

// withoutCode removes what the client takes for code: all from a run of backticks to the next like it.
func withoutCode(markdown string) string {
	var kept strings.Builder
	for {
		at := strings.IndexByte(markdown, '`')
		if at < 0 {
			return kept.String() + markdown
		}
		kept.WriteString(markdown[:at] + " ")
		rest := strings.TrimLeft(markdown[at:], "`")
		fence := markdown[at : len(markdown)-len(rest)]
		markdown = rest
		if _, after, closed := strings.Cut(rest, fence); closed {
			markdown = after
		}
	}
}
