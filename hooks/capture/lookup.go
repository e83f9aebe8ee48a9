package capture

import (
	"path/filepath"
	"slices"
	"strings"

	"kedge/hooks"
	"kedge/hooks/internal/hosts"
	"kedge/internal/disk"
	"kedge/internal/ecosystem"
	"kedge/internal/shell"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// maxNamed is how many of the files that a command names are looked up.
const maxNamed = 8

// dependencyVerbs are the words with which a package manager is told to change
// what a project depends on.
var dependencyVerbs = []string{
	"get", "mod", "work", "add", "install", "i", "require", "remove", "rm", "uninstall", "un", "update", "upgrade", "up",
	"lock", "sync", "dedupe", "compile", "restore", "fix", "generate-lockfile", "--write-locks", "--update-locks",
}

// Found is the conclusions that bear on a tool call.
type Found struct {
	// About are on the files that it touched. Checked have a premise that it could
	// have broken, or a citation that it could have outdated.
	About, Checked []string
	// Fixes are gotchas with its error as their symptom.
	Fixes []string
}

// Lookup finds a tool call in the catalog's tables.
func Lookup(payload *hooks.Payload, cat *catalog.Catalog) Found {
	h := hosts.Named(payload.Host)
	use := h.Decode(payload.Raw)
	action := h.Action(use.Tool, use.Input)
	l := lookup{catalog: cat, dir: use.WorkDir}
	for _, file := range action.Files {
		l.file(file, action.Class == vault.ToolEdit)
	}
	if action.Class == vault.ToolShell {
		l.command(text.Head(action.Target, editHead))
	}
	switch {
	case !cat.KnowsErrors():
	case payload.Event == hooks.PostToolUseFailure:
		l.Fixes = cat.OnError(text.Head(use.Error, outputSpan))
	case use.QuietError != nil:
		l.Fixes = cat.OnError(use.QuietError())
	}
	l.Fixes = slices.DeleteFunc(l.Fixes, func(id string) bool { return forAnotherHost(cat.Get(id), action.Target) })
	return l.Found
}

// forAnotherHost is true for a route to a host that a call does not name. Every
// host refuses in the same words, so the error alone does not tell.
func forAnotherHost(c *vault.Conclusion, target string) bool {
	if c == nil || c.Origin != vault.ByTools || !slices.Contains(c.Tags, catalog.RouteTag) {
		return false
	}
	named := func(tag string) bool {
		return tag != catalog.RouteTag && strings.Contains(strings.ToLower(target), tag)
	}
	return !slices.ContainsFunc(c.Tags, named)
}

// lookup gathers what is found for one tool call.
type lookup struct {
	Found
	catalog *catalog.Catalog
	// dir is the folder that relative paths start from.
	dir string
}

func (l *lookup) absolute(file string) string {
	if filepath.IsAbs(file) {
		return file
	}
	return filepath.Join(l.dir, file)
}

func (l *lookup) file(file string, writes bool) {
	rel, inside := l.catalog.Project.Checkout.Relative(l.absolute(file))
	if !inside {
		return
	}
	about, checked := l.catalog.OnFile(rel)
	l.About = append(l.About, about...)
	if writes {
		l.Checked = append(l.Checked, checked...)
	}
}

func (l *lookup) command(line string) {
	named := 0
	for _, step := range shell.Steps(line) {
		program := shell.Program(step)
		// The payload's folder may be the one before the call, or after it.
		if program[0] == "cd" && len(program) == 2 && disk.Exists(l.absolute(program[1])) {
			l.dir = l.absolute(program[1])
		}
		for _, word := range program[1:] {
			word = strings.TrimLeft(word, ">")
			if looksLikePath(word) && named < maxNamed {
				l.file(word, !shell.Looks(step))
				named++
			}
		}
		if changesDependencies(program) {
			l.Checked = append(l.Checked, l.catalog.OnDependencies()...)
		}
	}
}

func looksLikePath(word string) bool {
	if strings.ContainsAny(word, ":*") {
		return false
	}
	return strings.ContainsAny(word, "./") || strings.HasSuffix(word, "file")
}

// changesDependencies looks at every word, since options and group names come
// before the verb: pnpm --filter web add, dotnet package add.
func changesDependencies(program []string) bool {
	isVerb := func(word string) bool {
		// The goals of Maven's versions plugin rewrite the POM.
		return slices.Contains(dependencyVerbs, word) || strings.HasPrefix(word, "versions:")
	}
	tool := filepath.Base(program[0])
	return tool == "pip-compile" || ecosystem.IsTool(tool) && slices.ContainsFunc(program[1:], isVerb)
}
