package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/documents"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/git"
)

// isSkipped is true for a folder that is not searched, unless the user names it.
func isSkipped(folder string) bool {
	skipped := []string{".git", "node_modules", ".kedge"}
	for _, host := range hooks.Hosts() {
		skipped = append(skipped, host.ScratchFolders...)
	}
	return slices.Contains(skipped, folder)
}

// isScratch is true for a file that a host keeps among its transcripts, and that is none.
func isScratch(path string) bool {
	return slices.ContainsFunc(hooks.Hosts(), func(host hooks.Host) bool {
		return slices.Contains(host.ScratchFiles, filepath.Base(path))
	})
}

// isOlderTranscript is true for a file that is named as a host once named its transcripts.
func isOlderTranscript(path string) bool {
	return slices.ContainsFunc(hooks.Hosts(), func(host hooks.Host) bool {
		matches, _ := filepath.Match(host.OlderTranscripts, filepath.Base(path))
		return matches
	})
}

// importSources collects what the paths given to import hold.
type importSources struct {
	warn func(format string, args ...any)

	transcripts []capture.Target
	// taken has the paths of the transcripts and documents.
	taken map[string]bool
	// bytes is the size of all the transcripts.
	bytes     int64
	documents []documents.Document
	// refused has an error for each file that should have been importable and was not.
	refused []error
	// memory has the files and folders in which a host keeps its notes.
	memory []string
	// leftOut has the reason for each file that is not filed, and others the files of no known kind.
	leftOut map[string]string
	others  []string
}

func (s *importSources) count() int { return len(s.transcripts) + len(s.documents) + len(s.refused) }

// add takes a file or a folder.
func (s *importSources) add(root string) {
	if isMemoryName(root) || holdsMemory(root) {
		s.memory = append(s.memory, git.Resolve(root))
	}
	root = git.Resolve(root)
	before := s.count()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		named := path == root
		if !named && holdsMemory(path) {
			s.memory = append(s.memory, git.Resolve(path))
		}
		if !entry.IsDir() {
			s.addFile(path, named)
		} else if !named && isSkipped(entry.Name()) {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		s.refused = append(s.refused, fmt.Errorf("%w: check the path", err))
	} else if s.count() == before && !s.inMemory(root) {
		s.warn("%s holds no transcript, decision record or note", root)
	}
}

// addFile refuses a file that the user named and that cannot be imported. One
// that was only found in a folder is skipped if it is plainly something else.
func (s *importSources) addFile(path string, named bool) {
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case documents.Readable(path):
		s.addDocument(path, named)
	case !named && isFolder(path):
		s.addLinked(path)
	case named:
		if err := s.addTranscript(path); err != nil {
			s.refused = append(s.refused, err)
		}
	case extension == ".jsonl" && !isScratch(path), isOlderTranscript(path):
		if err := s.addTranscript(path); err != nil {
			s.warn("skipped %v", err)
		}
	default:
		s.others = append(s.others, path)
	}
}

func (s *importSources) addTranscript(path string) error {
	parent, err := capture.TargetOf(path)
	if err != nil {
		return err
	}
	for _, target := range parent.WithSubagents() {
		if s.taken[target.Transcript] {
			continue
		}
		info, err := os.Stat(target.Transcript)
		if err != nil {
			continue
		}
		s.transcripts = append(s.transcripts, target)
		s.taken[target.Transcript] = true
		s.bytes += info.Size()
	}
	return nil
}
