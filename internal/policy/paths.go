package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/shell"
	"kedge/vault"
)

const (
	// A call with more text, or more changes of folder, is excluded without a look.
	maxCallText = 256 << 10
	maxFolders  = 32
	// Only this many of a call's words are looked up on disk, as links and wildcards.
	maxLookups = 64
	// A word with more wildcards could make a walk of the whole checkout.
	maxWildcards = 2

	// quotes end a name that may have spaces in it, and punctuation any other.
	quotes      = "\"'`\n"
	punctuation = quotes + " \t\r=<>|&;:,(){}[]@$"
)

// folderWords come before the folder that the rest of a command works in.
var folderWords = []string{"cd", "pushd", "-C", "--cwd", "--chdir", "--directory", "chdir"}

// ExcludesAny is false if no file is excluded.
func (p Policy) ExcludesAny() bool { return len(p.ExcludePaths)+len(p.ExcludeProjects) > 0 }

// From returns the policy with relative names starting from another folder.
func (p Policy) From(folder string) Policy {
	p.dir = from(p.dir, folder)
	return p
}

// ExcludesFile reports whether a file, or the folder that a call runs in, is under
// exclude_paths or exclude_projects. A relative name starts from the policy's folder.
func (p Policy) ExcludesFile(name string) bool {
	if !p.ExcludesAny() {
		return false
	}
	path := from(p.dir, name)
	return p.excludesAbsolute(path) || p.excludesAbsolute(git.Resolve(path))
}

// ExcludesText reports whether a command, code or a query names an excluded path.
// It does not parse them: any run of characters that could be a path is taken for one.
func (p Policy) ExcludesText(text string) bool {
	if !p.ExcludesAny() {
		return false
	}
	if len(text) > maxCallText {
		return true
	}
	folders := p.foldersOf(text)
	if len(folders) > maxFolders {
		return true
	}
	for i, name := range namesIn(text) {
		if !filepath.IsAbs(name) && p.ExcludesPath(name) {
			return true
		}
		for _, folder := range folders {
			path := from(folder, name)
			if p.excludesAbsolute(path) || i < maxLookups && p.excludesOnDisk(path) {
				return true
			}
		}
	}
	return false
}

// ExcludesOutput reports whether what a program printed has an excluded path in it. Most
// of its words are prose, so only those with a slash are taken for paths.
func (p Policy) ExcludesOutput(output string) bool {
	if !p.ExcludesAny() {
		return false
	}
	isProse := func(word string) bool { return !strings.ContainsAny(word, `/\`) }
	return p.ExcludesText(strings.Join(slices.DeleteFunc(split(output, punctuation), isProse), " "))
}

// foldersOf lists the folders that a command's relative paths may start from.
func (p Policy) foldersOf(text string) []string {
	folders := []string{p.dir}
	for _, words := range [][]string{slices.Concat(shell.Steps(text)...), split(text, punctuation)} {
		current := p.dir
		for i := 1; i < len(words) && len(folders) <= maxFolders; i++ {
			if slices.Contains(folderWords, words[i-1]) {
				current = from(current, words[i])
				// The folder before may have been left again, as by a subshell.
				folders = vault.Distinct(append(folders, current, from(p.dir, words[i])))
			}
		}
	}
	return folders
}

// namesIn lists what may be paths in a text.
func namesIn(text string) []string {
	// A backslash escapes a character in a shell, and ends a folder's name on Windows.
	const escapedSpace = "\x00"
	unescaped := strings.NewReplacer(`\ `, escapedSpace, `\`, "").Replace(text)
	names := slices.Concat(shell.Steps(unescaped)...)
	for _, spelling := range vault.Distinct([]string{unescaped, strings.ReplaceAll(text, `\`, "/")}) {
		// A phrase with an absolute path in it is a command, and its words are looked at by themselves.
		phrases := split(spelling, quotes+":=")
		phrases = slices.DeleteFunc(phrases, func(s string) bool { return strings.Contains(s, " /") })
		names = slices.Concat(names, split(spelling, punctuation), phrases)
	}
	for i, name := range names {
		names[i] = strings.ReplaceAll(name, escapedSpace, " ")
		if len(name) > len("-C") && name[0] == '-' && name[1] != '-' {
			// A flag of one letter may have its value joined to it.
			names = append(names, names[i][len("-C"):])
		}
	}
	return vault.Distinct(names)
}

func split(text, separators string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
}

// excludesOnDisk follows a path's wildcards or links.
func (p Policy) excludesOnDisk(path string) bool {
	wildcards := strings.Count(path, "*") + strings.Count(path, "?")
	if wildcards == 0 {
		target, err := filepath.EvalSymlinks(path)
		return err == nil && target != path && p.excludesAbsolute(target)
	}
	if wildcards > maxWildcards {
		return false
	}
	matches, _ := filepath.Glob(path)
	return slices.ContainsFunc(matches, p.excludesAbsolute)
}

// excludesAbsolute leaves the folders above the checkout out of the match, unless a pattern starts there.
func (p Policy) excludesAbsolute(path string) bool {
	// A word may only look like the name of an excluded folder.
	if excluded := p.inExcludedFolder(); excluded(path) && (excluded(filepath.Dir(path)) || disk.Exists(path)) {
		return true
	}
	rel, err := filepath.Rel(p.checkout.Root, path)
	inside := err == nil && filepath.IsLocal(rel)
	if inside && rel != "." && p.ExcludesPath(rel) {
		return true
	}
	return slices.ContainsFunc(p.ExcludePaths, func(pattern string) bool {
		pattern = expandHome(pattern)
		fromTop := filepath.IsAbs(pattern) && strings.HasPrefix(filepath.ToSlash(pattern), topFolder(path))
		return (!inside || fromTop) && lean.Capture{ExcludePaths: []string{pattern}}.ExcludesPath(path)
	})
}

// topFolder is an absolute path up to the slash after its first name.
func topFolder(path string) string {
	parts := strings.SplitAfterN(filepath.ToSlash(path), "/", 3)
	return strings.Join(parts[:min(2, len(parts))], "")
}

func from(folder, name string) string {
	name = expandHome(name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, name)
}

func expandHome(name string) string {
	rest, found := strings.CutPrefix(name, "~/")
	if !found {
		return name
	}
	home, _ := os.UserHomeDir()
	return filepath.ToSlash(filepath.Join(home, rest))
}
