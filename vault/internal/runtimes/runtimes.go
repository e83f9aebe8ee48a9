// Package runtimes finds the versions at which a project pins its languages, tools
// and images: in version files, manifests, Dockerfiles and Compose files.
package runtimes

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault/internal/code"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// Pin is one place where a project gives the version of a runtime.
type Pin struct {
	// Name is canonical: see the function Name.
	Name string
	// Version has one to three numbers. Unless it is a floor, one with fewer than
	// three stands for its whole series. It is empty if Written names no version,
	// as "latest" and a variable do not.
	Version string
	// Written is the version as the file has it.
	Written string
	File    string
	// Floor is true if Version is only the lowest that the file allows.
	Floor bool
}

// reader returns the pins in a file. It may leave out File, and the Name of a
// format that pins only one runtime.
type reader func(files *source.Files, file string) ([]Pin, error)

// readers has one for each of ecosystem.RuntimeFormats.
var readers = map[string]reader{
	"version":      fromText(versionFile),
	"rustup":       fromText(rustToolchain),
	"asdf":         fromText(toolVersions),
	"mise":         fromTree(mise),
	"sdkman":       fromText(sdkman),
	"runtime.txt":  fromText(runtimeTxt),
	"global.json":  fromTree(globalJSON),
	"go.mod":       fromText(goMod),
	"package.json": fromTree(packageJSON),
	"pyproject":    fromTree(pyproject),
	"Cargo":        fromTree(cargo),
	"Gemfile":      fromText(gemfile),
	"Composer":     fromTree(composer),
	"Maven":        maven,
	"Gradle":       fromText(gradle),
	"MSBuild":      fromText(msbuild),
	"Terraform":    fromText(terraform),
	"Dockerfile":   dockerfile,
	"Compose":      compose,
}

// fromText makes a reader of a function that takes a file's text without its comments.
func fromText(parse func(content string) []Pin) reader {
	return func(files *source.Files, file string) ([]Pin, error) {
		content, err := files.Text(file)
		return parse(code.Strip(file, content)), err
	}
}

// fromTree makes a reader of a function that takes a JSON or TOML document.
func fromTree(parse func(root any) []Pin) reader {
	return func(files *source.Files, file string) ([]Pin, error) {
		root, err := keyfile.Root(files, file)
		return parse(root), err
	}
}

// Pins lists the pins in the project's own files, nearest to the root first.
// within, if not empty, is the file, folder or glob to look in. With an error the
// list may be incomplete.
func Pins(files *source.Files, within string) ([]Pin, error) {
	names, problem := files.Find(within, ecosystem.RuntimeFiles())
	var all []Pin
	for _, file := range names {
		pins, err := read(files, file)
		problem = cmp.Or(problem, err)
		all = append(all, pins...)
	}
	return slices.DeleteFunc(all, func(p Pin) bool { return p.Name == "" }), problem
}

// Of is Pins for the runtime that a word names. A file that cannot be read is an
// error only if it could pin that runtime.
func Of(files *source.Files, within, word string) ([]Pin, error) {
	name := Name(word)
	names, problem := files.Find(within, ecosystem.RuntimeFiles())
	var found []Pin
	for _, file := range names {
		only := formatOf(file).Runtime
		if only != "" && only != name {
			continue
		}
		pins, err := read(files, file)
		if err != nil && (only != "" || mayMention(files, file, name)) {
			problem = cmp.Or(problem, err)
		}
		for _, pin := range pins {
			if pin.is(name) {
				found = append(found, pin)
			}
		}
	}
	return found, problem
}

func mayMention(files *source.Files, file, name string) bool {
	content, err := files.Text(file)
	content = strings.ToLower(content)
	return err != nil || slices.ContainsFunc(spellings(name), func(word string) bool { return strings.Contains(content, word) })
}

// NamesImages reports whether a file's name is that of a Dockerfile or a Compose file.
func NamesImages(file string) bool {
	format := formatOf(file).Name
	return format == "Dockerfile" || format == "Compose"
}

// HasUnnamedImage reports whether a file takes an image's name from a variable
// without a value, so that it could be any.
func HasUnnamedImage(files *source.Files, file string) bool {
	pins, _ := read(files, file)
	return slices.ContainsFunc(pins, func(p Pin) bool { return p.Name == "" })
}

func formatOf(file string) ecosystem.RuntimeFormat {
	// These stand beside a Dockerfile, under its name.
	if ext := path.Ext(file); ext == ".dockerignore" || ext == ".md" {
		return ecosystem.RuntimeFormat{}
	}
	for _, format := range ecosystem.RuntimeFormats {
		if ecosystem.Matches(format.Globs, file) {
			return format
		}
	}
	return ecosystem.RuntimeFormat{}
}

func read(files *source.Files, file string) ([]Pin, error) {
	return source.Memo(files, "pins", file, func() ([]Pin, error) {
		format := formatOf(file)
		if format.Name == "" {
			return nil, nil
		}
		if files.Late() {
			return nil, source.ErrNoTime
		}
		pins, err := readers[format.Name](files, file)
		if err != nil {
			return nil, err
		}
		var distinct []Pin
		for _, pin := range pins {
			pin.File = file
			pin.Name = cmp.Or(format.Runtime, pin.Name)
			pin.Version = canonicalVersion(pin)
			if !slices.Contains(distinct, pin) {
				distinct = append(distinct, pin)
			}
		}
		return distinct, nil
	})
}
