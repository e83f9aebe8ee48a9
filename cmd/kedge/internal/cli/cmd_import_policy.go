package cli

import (
	"cmp"
	"path/filepath"
	"slices"

	"kedge/cmd/kedge/internal/documents"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/git"
	"kedge/internal/text"
)

// dropWithheld takes out the sessions that began in a folder that is excluded or paused,
// with their subagents and the notes that their host keeps beside them.
func (s *importSources) dropWithheld(w *workspace.Workspace) error {
	withheld := map[string]bool{}
	var memories []string
	for _, target := range s.transcripts {
		there, err := w.Policy.In(cmp.Or(target.Dir(), w.Project.Checkout.Root))
		if err != nil {
			return err
		}
		if there.Refusal() == nil || s.isSubagent(target) {
			continue
		}
		withheld[target.Session] = true
		for _, host := range hooks.Hosts() {
			if host.MemoryFolder != "" {
				folder := filepath.Join(filepath.Dir(target.Transcript), host.MemoryFolder)
				memories = append(memories, git.Resolve(folder)+string(filepath.Separator))
			}
		}
	}
	s.transcripts = slices.DeleteFunc(s.transcripts, func(t capture.Target) bool { return withheld[t.Session] })
	s.documents = slices.DeleteFunc(s.documents, func(d documents.Document) bool {
		path := git.Resolve(d.Path)
		isWithheld := text.HasAnyPrefix(path, memories...) || w.Policy.Excludes(filepath.Dir(path))
		if isWithheld {
			s.leaveOut(path, "its folder is excluded or paused")
		}
		return isWithheld
	})
	if len(withheld) > 0 {
		s.warn("left out %s from folders that are excluded or paused", text.Count(len(withheld), "session"))
	}
	return nil
}

// isSubagent is true if another of the transcripts started this one.
func (s *importSources) isSubagent(target capture.Target) bool {
	return slices.ContainsFunc(s.transcripts, func(other capture.Target) bool {
		return other != target && other.Session == target.Session && slices.Contains(other.WithSubagents(), target)
	})
}
