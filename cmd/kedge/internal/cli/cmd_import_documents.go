package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/documents"
	"kedge/hooks"
	"kedge/internal/git"
)

// addDocument reads a record or a note, once however many paths lead to it.
func (s *importSources) addDocument(path string, named bool) {
	target := git.Resolve(path)
	if s.taken[target] {
		return
	}
	s.taken[target] = true
	found, err := documents.Read(path, s.inMemory(path))
	s.documents = append(s.documents, found...)
	if err == nil {
		return
	}
	s.leaveOut(path, strings.TrimPrefix(strings.TrimPrefix(err.Error(), path+": "), "line 1: "))
	isOther := errors.Is(err, documents.ErrNotADocument) || errors.Is(err, documents.ErrTemplate)
	if !errors.Is(err, documents.ErrNoNotes) && (named || !isOther) {
		s.refused = append(s.refused, err)
	}
}

// addLinked follows a link to a folder only among a host's notes: a repository's links are untrusted.
func (s *importSources) addLinked(link string) {
	target := git.Resolve(link)
	switch {
	case s.taken[target]:
	case s.inMemory(link) || s.inMemory(target):
		s.taken[target] = true
		s.memory = append(s.memory, target)
		s.add(target)
	default:
		s.leaveOut(link, "it is a link to a folder: name it to import it")
	}
}

func (s *importSources) leaveOut(path, reason string) {
	if s.leftOut == nil {
		s.leftOut = map[string]string{}
	}
	file, _, _ := strings.Cut(path, "#")
	s.leftOut[file] = reason
}

func (s *importSources) inMemory(path string) bool {
	return slices.ContainsFunc(s.memory, func(memory string) bool {
		return path == memory || strings.HasPrefix(path, memory+string(filepath.Separator))
	})
}

func isMemoryName(path string) bool {
	return slices.ContainsFunc(hooks.Hosts(), func(host hooks.Host) bool {
		return filepath.Base(path) == host.MemoryFolder
	})
}

// holdsMemory is true for the folder of notes that a host keeps among its sessions.
func holdsMemory(path string) bool {
	return isMemoryName(path) && slices.ContainsFunc(hooks.Hosts(), func(host hooks.Host) bool {
		histories := git.Resolve(host.Histories) + string(filepath.Separator)
		return host.MemoryFolder != "" && strings.HasPrefix(path, histories)
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func resolved(paths []string) []string {
	for i, path := range paths {
		paths[i] = git.Resolve(path)
	}
	return paths
}
