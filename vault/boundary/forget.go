package boundary

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

const forgottenWords = vault.ForgottenWords

// Forget removes a conclusion, its trace and its quotes from every file, and
// logs fingerprints so that it is not drawn again.
func (w *Writer) Forget(c *vault.Conclusion) error {
	for _, each := range w.copies()[c.ID] {
		for _, e := range each.Evidence {
			w.tx.record(vault.OpForgotten, vault.Fingerprint(e.Quote), "", vault.InProject)
			if err := w.removeQuote(each, e); err != nil {
				return err
			}
		}
	}
	if c.Scope == vault.Shared {
		// Its author has a private original, which must not take its place.
		w.tx.record(vault.OpForgotten, c.ID, "", vault.Shared)
	}
	w.tx.purge(disk.Unfinished(w.project.Path()))
	return w.erase(c)
}

// copies reads every conclusion's files, by id. The catalog shows one of each,
// but a shared conclusion has a private original too, which names its anchors.
func (w *Writer) copies() map[string][]*vault.Conclusion {
	if w.onDisk == nil {
		w.onDisk = readCopies(w.project)
	}
	return w.onDisk
}

func readCopies(p *vault.Project) map[string][]*vault.Conclusion {
	copies := map[string][]*vault.Conclusion{}
	for _, shelf := range p.Shelves() {
		for _, folder := range []string{vault.LiveDir, vault.RetiredDir} {
			files, _ := shelf.Files(folder)
			for _, file := range files {
				if c, err := vault.ReadConclusion(file.Path); err == nil {
					copies[c.ID] = append(copies[c.ID], c)
				}
			}
		}
	}
	return copies
}

// Erased returns the conclusions that this writer has forgotten, those that went with their anchors included.
func (w *Writer) Erased() []*vault.Conclusion { return w.erased }

func (w *Writer) erase(c *vault.Conclusion) error {
	w.erased = append(w.erased, c)
	scopes := w.tx.logsOf(false, c)
	w.tx.record(vault.OpForgotten, c.ID, "", scopes...)
	w.tx.record(vault.OpForgotten, vault.Fingerprint(c.Claim), "", scopes...)
	w.tx.remove(w.project.TracePath(c.ID))
	w.tx.remove(w.project.CitationsPath(c.ID))
	w.forgetVerified(c)
	for _, each := range w.copies()[c.ID] {
		w.tx.remove(each.Path)
	}
	projects := []*vault.Project{w.project}
	if c.Scope == vault.InUser {
		projects = w.project.Home.Projects()
	}
	for _, p := range projects {
		if err := w.eraseRetellings(p, c); err != nil {
			return err
		}
	}
	return nil
}

// eraseRetellings removes what may say a conclusion in other words, in one project.
func (w *Writer) eraseRetellings(p *vault.Project, c *vault.Conclusion) error {
	w.forgetRefusals(p)
	// The caches of checks hold what it named.
	for _, name := range disk.Names(p.Path("cache")) {
		if text.HasAnyPrefix(name, "survey", "searches", "extents") {
			w.tx.purge([]string{p.Path("cache", name)})
		}
	}
	for _, each := range w.copies()[c.ID] {
		w.tx.purge(p.HandoverPaths(cmp.Or(each.Session, c.ID)))
	}
	return blankInjections(p, func(in vault.Injection) bool {
		return slices.Contains(in.Keys, c.ID) || strings.Contains(text.Letters(in.Text), text.Letters(c.Claim))
	})
}

// removeQuote takes a quote out of the anchor that it came from.
func (w *Writer) removeQuote(c *vault.Conclusion, e vault.Evidence) error {
	if e.Anchor == "" {
		return nil
	}
	a, err := w.project.Anchor(c.Session, e.Anchor)
	if err != nil {
		a = w.project.FindAnchor(e.Anchor)
		if a == nil {
			return nil
		}
	}
	if a.Mark {
		w.tx.remove(w.project.AnchorPath(a.Session, a.ID))
		return nil
	}
	for i := range a.Entries {
		for _, said := range []*string{&a.Entries[i].Text, &a.Entries[i].Detail} {
			for _, words := range []string{e.Quote, c.Claim} {
				if start, end := FindQuote(*said, words); end > 0 {
					*said = (*said)[:start] + forgottenWords + (*said)[end:]
				}
			}
		}
	}
	// Written at once, since the next quote may be in the same anchor.
	return w.project.WriteAnchor(a)
}

// ForgetAnchors removes anchors of one session, or with whole the session
// itself, and what nobody reviewed that was drawn from them. It returns the
// reviewed conclusions that were, which only lose their quotes.
func (w *Writer) ForgetAnchors(session string, anchors []*vault.Anchor, whole bool) ([]*vault.Conclusion, error) {
	gone := map[string]bool{}
	for _, a := range anchors {
		ids := []string{a.ID}
		for _, e := range a.Entries {
			if !a.Mark {
				ids = append(ids, e.Record)
			}
		}
		for _, id := range vault.Distinct(ids) {
			gone[id] = true
			w.tx.record(vault.OpForgotten, id, "", vault.InProject)
		}
		w.forgetTasks(session, a)
		w.tx.remove(w.project.AnchorPath(session, a.ID))
		if err := w.project.ClearPending(session, a.ID); err != nil {
			return nil, err
		}
	}
	if len(anchors) > 0 {
		w.tx.record(vault.OpForgotten, vault.GapID(session), "", vault.InProject)
	}
	w.tx.purge(w.project.HandoverPaths(session))
	w.tx.purge(disk.Unfinished(w.project.Path()))
	w.forgetRefusals(w.project)
	if whole {
		if err := w.forgetSession(session); err != nil {
			return nil, err
		}
	}
	if err := w.forgetExchanges(session, gone); err != nil {
		return nil, err
	}
	if err := w.FinishErasing(); err != nil {
		return nil, err
	}
	spared, err := w.forgetQuotesFrom(gone)
	if err != nil {
		return nil, err
	}
	// Any pack may have quoted them.
	return spared, blankInjections(w.project, func(vault.Injection) bool { return true })
}

// FinishErasing erases the private conclusions that a killed run logged as forgotten and did not remove.
func (w *Writer) FinishErasing() error {
	forgotten := w.project.Forgotten()
	for id, copies := range w.copies() {
		c := copies[0]
		if !forgotten[id] || len(copies) > 1 || filepath.Dir(filepath.Dir(c.Path)) != w.project.Path() {
			continue
		}
		if err := w.erase(c); err != nil {
			return err
		}
	}
	return nil
}

// forgetQuotesFrom erases the unreviewed conclusions whose main quote is from one
// of the anchors. Any other that quotes them loses those quotes, and is returned.
func (w *Writer) forgetQuotesFrom(anchors map[string]bool) (spared []*vault.Conclusion, err error) {
	quoted := func(e vault.Evidence) bool { return anchors[e.Anchor] }
	quotesThem := func(c *vault.Conclusion) bool { return slices.ContainsFunc(c.Evidence, quoted) }
	for _, c := range w.tx.Stored() {
		copies := w.copies()[c.ID]
		at := slices.IndexFunc(copies, quotesThem)
		if at < 0 {
			continue
		}
		original := copies[at]
		if c.Status == vault.Kept || c.Scope == vault.Shared || !quoted(original.Evidence[0]) {
			spared = append(spared, c)
			original.Evidence = slices.DeleteFunc(original.Evidence, quoted)
			err = w.tx.save(original)
		} else {
			err = w.erase(c)
		}
		if err != nil {
			return nil, err
		}
	}
	return spared, nil
}

func (w *Writer) forgetSession(session string) error {
	w.tx.record(vault.OpForgotten, ident.Safe(session), "", vault.InProject)
	for _, name := range disk.Names(w.project.CursorDir()) {
		if strings.HasPrefix(name, ident.Safe(session)+".") && filepath.Ext(name) != ".lock" {
			w.tx.remove(filepath.Join(w.project.CursorDir(), name))
		}
	}
	files, _ := w.project.Shelf(vault.InProject).Files(vault.WorkDir)
	for _, file := range files {
		if item, err := vault.ReadWorkItem(file.Path); err == nil && item.Session == session {
			w.tx.remove(file.Path)
		}
	}
	// What an agent proposed may quote no anchor.
	quotesAnAnchor := func(e vault.Evidence) bool { return e.Anchor != "" }
	for _, c := range w.tx.Stored() {
		unreviewed := c.Status != vault.Kept && c.Scope != vault.Shared
		if c.Session == session && unreviewed && !slices.ContainsFunc(c.Evidence, quotesAnAnchor) {
			if err := w.erase(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// forgetTasks removes the work items that were made of an anchor's tasks.
func (w *Writer) forgetTasks(session string, a *vault.Anchor) {
	for _, e := range a.Entries {
		id := vault.TaskID(session, e.Text)
		if e.Role == vault.RoleTask && !w.tx.State(id).Forgotten {
			w.tx.record(vault.OpForgotten, id, "", vault.InProject)
			w.tx.remove(w.project.Path(vault.WorkDir, id+".md"))
		}
	}
}

// forgetExchanges takes the entries of some records out of the marks that copied them.
func (w *Writer) forgetExchanges(session string, gone map[string]bool) error {
	copied := func(e vault.Entry) bool { return gone[e.Record] }
	// A file that does not parse is searched by its words afterwards.
	anchors, _ := w.project.Anchors(session)
	for _, a := range anchors {
		if !a.Mark || gone[a.ID] || !slices.ContainsFunc(a.Entries, copied) {
			continue
		}
		a.Entries = slices.DeleteFunc(a.Entries, copied)
		data, err := a.Markdown()
		if err != nil {
			return err
		}
		w.tx.put(w.project.AnchorPath(session, a.ID), data)
	}
	return nil
}

// blankInjections takes the text out of the records of what sessions were shown.
func blankInjections(p *vault.Project, holds func(vault.Injection) bool) error {
	needsBlanking := func(in vault.Injection) bool { return in.Text != "" && in.Text != forgottenWords && holds(in) }
	for _, name := range disk.Names(p.InjectionsDir()) {
		session := strings.TrimSuffix(name, ".jsonl")
		injections := p.Injections(session)
		if !slices.ContainsFunc(injections, needsBlanking) {
			continue
		}
		var lines bytes.Buffer
		for _, in := range injections {
			if needsBlanking(in) {
				in.Text = forgottenWords
			}
			if err := json.NewEncoder(&lines).Encode(in); err != nil {
				return err
			}
		}
		if err := disk.WriteCache(p.InjectionsPath(session), lines.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
