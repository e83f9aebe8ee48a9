package cite

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/code"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// Path is the kind of a citation of a file or a folder.
const Path = "path"

// ending lists the files and folders whose paths end in a written one.
func (t *Tree) ending(written string) (found []string) {
	t.list()
	name := strings.TrimSuffix(written, "/")
	for _, candidate := range t.byBase[path.Base(name)] {
		clean, isFolder := strings.CutSuffix(candidate, "/")
		fits := clean == name || strings.HasSuffix(clean, "/"+name)
		if fits && (isFolder || name == written) && !source.Missing(t.files.Stat(clean)) {
			found = append(found, clean)
		}
	}
	return found
}

// resolve returns the path that a written one means, and whether the text leaves
// no doubt of its folder.
func (s *subject) resolve(written string) (file string, placed bool) {
	if text.HasAnyPrefix(written, "./", "../", "/") {
		for _, dir := range []string{s.Dir, "."} {
			if whole := path.Join(".", dir, written); slices.Contains(s.ending(whole), whole) {
				return whole, true
			}
		}
		if !strings.HasPrefix(written, "./") {
			return "", false
		}
		written = written[2:]
	}
	matches := s.ending(written)
	for _, dir := range slices.Concat(s.folders, []string{s.Dir, "."}) {
		if whole := path.Join(dir, written); slices.Contains(matches, whole) {
			return whole, true
		}
	}
	if at := slices.IndexFunc(s.Files, func(file string) bool { return slices.Contains(matches, file) }); at >= 0 {
		return s.Files[at], false
	}
	if len(matches) != 1 {
		return "", false
	}
	return matches[0], false
}

// enter makes a written folder the innermost one in which paths are looked for.
func (s *subject) enter(written string) {
	if folder, _ := s.resolve(strings.TrimSuffix(written, "/") + "/"); folder != "" {
		s.folders = slices.Insert(s.folders, 0, folder)
	}
}

func isPathLike(m mention) bool {
	return strings.ContainsAny(m.text, "/.") && !placeholder().MatchString(m.text) || strings.HasSuffix(m.text, "file") && unicode.IsUpper(rune(m.text[0]))
}

// filesAbout lists the files that a passage is known to be about, and those that it names.
func (s *subject) filesAbout(mentions []mention) (about []string) {
	for _, m := range mentions {
		if isPathLike(m) {
			file, _ := s.resolve(m.text)
			about = append(about, file)
		}
	}
	return slices.DeleteFunc(vault.Distinct(append(about, s.Files...)), func(file string) bool { return classOf(file) > inTests })
}

func findPath(s *subject, m mention) (vault.Citation, bool) {
	if !isPathLike(m) {
		return vault.Citation{}, false
	}
	file, placed := s.resolve(m.text)
	// In prose, "client/server" is more often a pair of words than the end of a path.
	doubtful := !placed && !m.quoted && !isFileName(path.Base(m.text)) && !strings.HasSuffix(m.text, "/")
	// A folder that is named without a slash is a project or a package, wherever it lies.
	doubtful = doubtful || file != "" && !strings.Contains(m.text, "/") && s.files.IsFolder(file)
	if file == "" || file == "." || doubtful || vault.Covers(".kedge", file) {
		return vault.Citation{}, false
	}
	c := vault.Citation{Name: strings.TrimSuffix(m.text, "/"), File: file}
	if placed && s.Dir != "" {
		c.Name = file
	}
	if s.files.IsFolder(file) {
		s.folders = slices.Insert(s.folders, 0, file)
	}
	return c, true
}

func pathInPlace(files *source.Files, c vault.Citation) State {
	if err := files.Stat(c.File); err != nil {
		return unread(err)
	}
	return State{Standing: Stands}
}

// Names that many folders have, and so say nothing of where a file went.
const commonNames = "index main mod lib init __init__ readme src app test tests utils types config package page route layout"

// StillNames reports whether the code still spells out a file's path. Such a file is
// one that the program makes or reads, whether or not it is tracked.
func (t *Tree) StillNames(file string) bool {
	if !strings.Contains(file, "/") || code.Known(file) && !keyfile.Reads(file) || path.Ext(file) == "" {
		return false
	}
	for name, class := range t.candidates(file) {
		content, _ := codeOf(t.files, name)
		if class == inSource && !hasBareStrings(name) && strings.Contains(content, file) {
			return true
		}
	}
	return false
}

// searchPath takes a file of the same name for the one that moved. Git can tell
// better, and its caller asks it first.
func searchPath(t *Tree, c vault.Citation) State {
	if c.Name != c.File {
		if matches := t.ending(c.Name); len(matches) > 0 {
			return movedTo(matches[0])
		}
	}
	name := path.Base(c.File)
	if among(strings.ToLower(stemOf(name)), commonNames) {
		name = path.Join(path.Base(path.Dir(c.File)), name)
	}
	if matches := t.ending(name); len(matches) == 1 {
		return State{Moved, vault.Outdated{File: matches[0], Found: fmt.Sprintf("%s is gone, and may now be %s", c.File, matches[0])}}
	}
	return gone("%s is gone", c.File)
}
