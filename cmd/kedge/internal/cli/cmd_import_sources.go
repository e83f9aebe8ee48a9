package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/documents"
	"kedge/hooks/capture"
	"kedge/hooks/transcript"
	"kedge/internal/git"
	"kedge/internal/ident"
)

// skippedFolders are not searched, unless the user names one.
var skippedFolders = []string{".git", "node_modules", "tool-results", ".kedge"}

// importSources collects what the paths given to import hold.
type importSources struct {
	warn func(format string, args ...any)

	transcripts []capture.Target
	// bytes is the size of all the transcripts.
	bytes     int64
	documents []documents.Document
	// refused has an error for each file that should have been importable and was not.
	refused []error
}

func (s *importSources) count() int { return len(s.transcripts) + len(s.documents) + len(s.refused) }

// add takes a file or a folder.
func (s *importSources) add(root string) {
	root = git.Resolve(root)
	before := s.count()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		named := path == root
		if !entry.IsDir() {
			s.addFile(path, named)
		} else if !named && slices.Contains(skippedFolders, entry.Name()) {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		s.refused = append(s.refused, fmt.Errorf("%w: check the path", err))
	} else if s.count() == before {
		s.warn("%s holds no transcript, decision record or note", root)
	}
}

// addFile refuses a file that the user named and that cannot be imported. One
// that was only found in a folder is skipped if it is plainly something else.
func (s *importSources) addFile(path string, named bool) {
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case extension == ".md" || extension == ".markdown":
		found, err := documents.Read(path)
		s.documents = append(s.documents, found...)
		if err != nil && (named || !errors.Is(err, documents.ErrNotADocument)) {
			s.refused = append(s.refused, err)
		}
	case named:
		if err := s.addTranscript(path); err != nil {
			s.refused = append(s.refused, err)
		}
	case extension == ".jsonl":
		if err := s.addTranscript(path); err != nil {
			s.warn("skipped %v", err)
		}
	}
}

func (s *importSources) addTranscript(path string) error {
	first, err := transcript.Sniff(path)
	if err != nil {
		return err
	}
	// A file is named for its session; its first records may be copied from another.
	session := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if len(session) != len("00000000-0000-0000-0000-000000000000") || strings.Count(session, "-") != 4 {
		session = cmp.Or(first.Session, session)
	}
	parent := capture.Target{Transcript: path, Session: ident.Safe(session)}
	for _, target := range parent.WithSubagents() {
		if slices.ContainsFunc(s.transcripts, func(t capture.Target) bool { return t.Transcript == target.Transcript }) {
			continue
		}
		info, err := os.Stat(target.Transcript)
		if err != nil {
			continue
		}
		s.transcripts = append(s.transcripts, target)
		s.bytes += info.Size()
	}
	return nil
}
