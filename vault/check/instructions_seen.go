package check

import (
	"context"
	"maps"

	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/instruction"
	"kedge/vault"
)

// seenLine is what kedge found on first seeing a line that was not committed.
// Git cannot tell it again, so it is state and not cache.
type seenLine struct {
	// File is a hash of its file's name.
	File      string           `json:"file,omitempty"`
	Citations []vault.Citation `json:"citations,omitempty"`
	// Root, Branch and Commit say where it was seen.
	Root   string `json:"root,omitempty"`
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// seenLines are a project's remembered lines during one pass, by id.
type seenLines struct {
	stored, added map[string]seenLine
	// present has the ids of the lines that the pass came across.
	present map[string]bool
	// unread has the names of the files that it could not check.
	unread map[string]bool
}

func seenLinesPath(p *vault.Project) string { return p.Path("state", "instructions.json") }

func readSeenLines(p *vault.Project) map[string]seenLine {
	var lines map[string]seenLine
	if !disk.ReadJSON(seenLinesPath(p), &lines) || lines == nil {
		return map[string]seenLine{}
	}
	return lines
}

func loadSeenLines(p *vault.Project) *seenLines {
	return &seenLines{stored: readSeenLines(p), added: map[string]seenLine{}, present: map[string]bool{}, unread: map[string]bool{}}
}

// seeNewLines looks up, in the working tree, the lines that are neither committed nor remembered.
func (p *instructionPass) seeNewLines(doc instructionText, written writtenLines, kind string) error {
	fresh := map[int]string{}
	for number, id := range doc.lines() {
		_, known := p.seen.stored[id]
		if !known && written.Commits[number] == "" {
			fresh[number] = id
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	cited, err := p.cite(doc, func(line int) (string, bool) { return "", fresh[line] != "" })
	if err != nil {
		return err
	}
	j := p.judge
	for number, id := range doc.lines() {
		if fresh[number] == "" || len(p.seen.added[id].Citations) > 0 {
			continue
		}
		line := seenLine{File: ident.Of(doc.name), Citations: cited[number], Root: j.project.Checkout.Root}
		if kind == instruction.UserKind {
			line.Citations = specificToProject(line.Citations)
		}
		if len(line.Citations) > 0 {
			line.Branch, line.Commit = j.Head()
			line.Branch = git.Alias(line.Branch, p.redactor.Text)
		}
		p.seen.added[id] = line
	}
	return nil
}

// use returns what was remembered of a line before this pass, and keeps it from
// being forgotten. What the pass has only just found cannot be outdated.
func (s *seenLines) use(id string) seenLine {
	s.present[id] = true
	return s.stored[id]
}

func (s *seenLines) hasNewCitations() bool {
	for _, line := range s.added {
		if len(line.Citations) > 0 {
			return true
		}
	}
	return false
}

// gone lists the remembered lines that have left their files. A line that was
// seen in another worktree may still be there.
func (s *seenLines) gone(root string) (ids []string) {
	unread := map[string]bool{}
	for name := range s.unread {
		unread[ident.Of(name)] = true
	}
	for id, line := range s.stored {
		if !s.present[id] && !unread[line.File] && (line.Root == root || !disk.Exists(line.Root)) {
			ids = append(ids, id)
		}
	}
	return ids
}

// save does nothing for a project that is not in the vault.
func (s *seenLines) save(ctx context.Context, p *vault.Project) error {
	gone := s.gone(p.Checkout.Root)
	if len(s.added)+len(gone) == 0 || !disk.Exists(p.Path()) {
		return nil
	}
	unlock, err := p.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	// What another process has stored meanwhile was seen first, so it wins.
	lines := maps.Clone(s.added)
	maps.Copy(lines, readSeenLines(p))
	for _, id := range gone {
		delete(lines, id)
	}
	return disk.WriteJSON(seenLinesPath(p), lines)
}
