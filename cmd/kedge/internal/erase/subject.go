package erase

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/mask"
	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/lazy"
	"kedge/internal/policy"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

// minNamedID is the length from which an id in a file's name is no accident.
const minNamedID = 12

// Subject is what is being forgotten by id, and what it said. A nil Subject is nothing.
type Subject struct {
	ids   map[string]bool
	words []string
	// quotes has the words that were quoted from each transcript record.
	quotes map[string][]string
	// session is set for anchors. What another session said is its own, even in the same words.
	session string
	// exact has the whole text of each entry, for those that are too short to be known by a sentence.
	exact map[string]bool
	// inUserScope is true if it is in the caches of every project.
	inUserScope bool
	// copiesOnly keeps the files that have its ids.
	copiesOnly bool
}

// NewSubject returns a subject with no words yet.
func NewSubject() *Subject {
	return &Subject{ids: map[string]bool{}, quotes: map[string][]string{}, exact: map[string]bool{}}
}

// Add adds anything that has an id.
func (s *Subject) Add(id string, words ...string) {
	s.ids[id] = true
	s.words = append(s.words, words...)
}

// AddConclusion adds one of the files of a conclusion.
func (s *Subject) AddConclusion(c *vault.Conclusion) {
	s.Add(c.ID, c.Claim, c.Why, c.Fix, c.Surprise)
	s.inUserScope = s.inUserScope || c.Scope == vault.InUser
	if s.session != "" {
		// It only follows its anchor, and its further quotes are of turns that stay.
		return
	}
	for _, e := range c.Evidence {
		s.words = append(s.words, e.Quote)
		if e.Record != "" {
			s.quotes[e.Record] = append(s.quotes[e.Record], e.Quote, c.Claim)
		}
		if e.Speaker == string(vault.RoleMark) && e.Anchor != "" {
			s.ids[e.Anchor] = true
		}
	}
}

// AddAnchors adds some anchors of a session.
func (s *Subject) AddAnchors(session string, anchors []*vault.Anchor) {
	s.session = session
	for _, a := range anchors {
		s.Add(a.ID)
		for _, e := range a.Entries {
			// The rest of a mark is a copy of a turn that stays.
			if a.Mark && e.Role != vault.RoleMark {
				continue
			}
			s.exact[e.Text] = true
			if e.Role != vault.RoleTool {
				s.words = append(s.words, e.Text)
			}
		}
	}
}

// Forget erases a subject from the whole vault. remove takes its own files out through
// the write boundary, and may add to the subject what went with them.
//
// The copies go first, because only the originals say what to look for after a crash.
func Forget(ctx context.Context, p *vault.Project, s *Subject, remove func() error) (Remains, error) {
	job := Job{Project: p, Mask: mask.Sentences(s.words), Subject: s, Repository: true}
	s.copiesOnly = true
	// What fails here is tried again below.
	early, _ := job.Rewrite(ctx)
	s.copiesOnly = false
	if err := remove(); err != nil {
		return Remains{}, err
	}
	job.Mask = mask.Sentences(s.words)
	job.AllCaches = s.inUserScope
	late, err := job.Rewrite(ctx)
	err = errors.Join(err, s.forgetRules(p), job.rebuildCaches(ctx, append(early, late...)))
	return job.Search(), err
}

// forgetRules removes the patterns of a forgotten session. They stay for a project that may still file it.
func (s *Subject) forgetRules(p *vault.Project) (err error) {
	for id := range s.ids {
		forgottenIn := func(dir string) bool {
			there, _ := p.Home.Find(dir)
			return there.Forgotten()[id] || !disk.Exists(dir) && p.Forgotten()[id]
		}
		err = errors.Join(err, policy.ForgetRules(p.Home, id, forgottenIn))
	}
	return err
}

var idLine = lazy.Regexp(`(?im)^id:[ \t]*["']?([\w-]+)`)

// idIn finds a note's id without parsing the note.
func idIn(content string) string {
	head, _, _ := strings.Cut(strings.TrimSpace(content), "\n---")
	if match := idLine().FindStringSubmatch(head); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}

// is reports whether a file is the subject's own, or a copy of one.
func (s *Subject) is(f file, content string) bool {
	if s == nil {
		return false
	}
	if f.kind == stateFile && f.project == nil {
		// Pauses and signals are named for sessions, and hold none of their words.
		return false
	}
	if id := idIn(content); id != "" && f.kind != stateFile {
		if s.ids[id] || f.kind == noteFile {
			return s.ids[id]
		}
	}
	if f.steps[0] == "anchors" && len(f.steps) > 2 && s.ids[f.steps[1]] {
		return true
	}
	for _, step := range f.steps {
		for id := range s.ids {
			if len(id) >= minNamedID && strings.Contains(step, id) {
				return true
			}
		}
	}
	return false
}

// mayBeIn is a quick test that saves parsing most files.
func (s *Subject) mayBeIn(f file, content string, sentences *mask.Mask) bool {
	if f.kind == anchorFile && f.steps[1] == ident.Safe(s.session) || f.kind == stateFile || f.kind == strayFile {
		return true
	}
	for record := range s.quotes {
		if strings.Contains(content, record) {
			return true
		}
	}
	return holds(sentences, content)
}

func (s *Subject) cachedIn(f file) bool {
	data, _ := f.read()
	for id := range s.ids {
		if bytes.Contains(data, []byte(id)) {
			return true
		}
	}
	return false
}

func (s *Subject) sparesSession(session string) bool {
	return s != nil && s.session != "" && s.session != session
}

// saidExactly reports whether a value in its session's state is the whole of one of the subject's entries.
func (s *Subject) saidExactly(f file, value string) bool {
	return s != nil && value != "" && s.exact[value] && strings.HasPrefix(f.name(), ident.Safe(s.session)+".")
}

// removeFrom takes out of an entry what is known to be the subject's, however short it is.
func (s *Subject) removeFrom(e *vault.Entry) {
	if s == nil {
		return
	}
	if e.Role == vault.RoleTask && s.exact[e.Text] {
		e.Text = vault.ForgottenWords
	}
	quotes := slices.DeleteFunc(slices.Clone(s.quotes[e.Record]), func(quote string) bool {
		return strings.Contains(text.Letters(vault.ForgottenWords), text.Letters(quote))
	})
	for _, said := range []*string{&e.Text, &e.Detail} {
		for _, quote := range quotes {
			if start, end := boundary.FindQuote(*said, quote); end > 0 {
				*said = (*said)[:start] + vault.ForgottenWords + (*said)[end:]
			}
		}
	}
}

// Damaged is a note or an anchor whose file no longer parses.
type Damaged struct {
	ID, Path string
	// Session is set for an anchor.
	Session string
	Body    string
}

// FindDamaged returns the files that a project reads whose ids start with prefix, without parsing them.
func FindDamaged(p *vault.Project, prefix string) (found []Damaged) {
	for f := range (Job{Project: p, Repository: true}).files() {
		if f.kind != noteFile && f.kind != anchorFile || f.project != nil && f.project.ID != p.ID {
			continue
		}
		data, _ := f.read()
		content := text.Decode(data)
		d := Damaged{ID: idIn(content), Path: f.path()}
		if stem := strings.TrimSuffix(f.name(), ".md"); d.ID == "" {
			d.ID = stem[strings.LastIndex(stem, "-")+1:]
		}
		if f.kind == anchorFile {
			d.Session = f.steps[1]
		}
		if strings.HasPrefix(d.ID, prefix) && (idIn(content) != "" || mask.IsID(d.ID)) {
			_, d.Body, _ = strings.Cut(content, "\n---")
			found = append(found, d)
		}
	}
	return found
}
