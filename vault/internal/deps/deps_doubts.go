package deps

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/internal/text"
	"kedge/vault/internal/source"
)

var errNotRead = errors.New("kedge does not read dependencies from")

func notRead(file string) Dependency {
	return Dependency{Manifest: file, Err: fmt.Errorf("%w %s", errNotRead, file)}
}

// Lookup returns what the project declares of one package at or below a path,
// and as doubts, the files that cannot be read and may declare it too.
func Lookup(files *source.Files, within, name string) (found, doubts []Dependency) {
	found, unreadable := Find(files, within, Named(name))
	for _, d := range unreadable {
		// A manifest that is half written may have lost the name for the moment. But
		// a template that never parses must not hide what another manifest says.
		halfRead := len(found) == 0 && !errors.Is(d.Err, errNotRead)
		if d.Manifest == "" || halfRead || mentions(files, d.Manifest, name) {
			doubts = append(doubts, d)
		}
	}
	if len(found) == 0 && len(doubts) == 0 {
		doubts = doubtsOfRemoval(files, within, name)
	}
	return Deciding(found), doubts
}

// doubtsOfRemoval lists the reasons not to call a package gone that no manifest has.
func doubtsOfRemoval(files *source.Files, within, name string) (doubts []Dependency) {
	if ecosystem.OfVersionFile(within) != nil {
		if !source.Missing(files.Stat(within)) && mentions(files, within, name) {
			return []Dependency{{Err: fmt.Errorf("%s names %s, but no manifest that kedge reads takes it from there", within, name)}}
		}
		return nil
	}
	// Find has reported any error of these two.
	manifests, _ := files.Find(within, ecosystem.Manifests())
	places, _ := files.Match(path.Clean(within))
	if !slices.ContainsFunc(manifests, isRead) {
		for _, file := range slices.Concat(manifests, slices.DeleteFunc(slices.Clone(places), files.IsFolder)) {
			doubts = append(doubts, notRead(file))
		}
	}
	if ecosystem.OfManifest(within) == nil {
		return doubts
	}
	// It may have moved from the manifest that the check names to one beside it.
	entries, _ := files.List(path.Dir(within))
	for _, entry := range entries {
		file := path.Join(path.Dir(within), entry)
		if ecosystem.OfManifest(file) != nil && !isRead(file) && mentions(files, file, name) {
			doubts = append(doubts, notRead(file))
		}
	}
	return doubts
}

func isRead(manifest string) bool { return readers[ecosystem.OfManifest(manifest).Name] != nil }

// mentions reports whether a file may name a package, in any spelling.
func mentions(files *source.Files, file, name string) bool {
	letters := func(s string) string { return strings.ReplaceAll(text.Letters(s), "_", "") }
	// A build script may give the group apart from the artifact.
	artifact := name[strings.LastIndexByte(name, ':')+1:]
	content, err := source.Memo(files, "letters", file, func() (string, error) {
		content, err := files.Text(file)
		return letters(content), err
	})
	return err != nil || strings.Contains(content, letters(artifact))
}
