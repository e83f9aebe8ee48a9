package boundary

import (
	"cmp"
	"os"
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

func (w *Writer) erase(c *vault.Conclusion) error {
	scopes := w.tx.logsOf(false, c)
	w.tx.record(vault.OpForgotten, c.ID, "", scopes...)
	w.tx.record(vault.OpForgotten, vault.Fingerprint(c.Claim), "", scopes...)
	w.tx.remove(w.project.TracePath(c.ID))
	w.forgetVerified(c)
	w.forgetRefusals()
	// The caches of checks hold what it named.
	for _, name := range disk.Names(w.project.Path("cache")) {
		if text.HasAnyPrefix(name, "survey", "searches", "extents") {
			w.tx.purge([]string{w.project.Path("cache", name)})
		}
	}
	w.tx.remove(w.project.CitationsPath(c.ID))
	for _, each := range w.copies()[c.ID] {
		w.tx.remove(each.Path)
		w.tx.purge(w.project.HandoverPaths(cmp.Or(each.Session, c.ID)))
	}
	return w.blankInjections(func(in vault.Injection) bool {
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
		gone[a.ID] = true
		ids := []string{a.ID}
		for _, e := range a.Entries {
			if !a.Mark {
				ids = append(ids, e.Record)
			}
		}
		for _, id := range vault.Distinct(ids) {
			w.tx.record(vault.OpForgotten, id, "", vault.InProject)
		}
		w.tx.remove(w.project.AnchorPath(session, a.ID))
		if err := w.project.ClearPending(session, a.ID); err != nil {
			return nil, err
		}
	}
	w.tx.purge(w.project.HandoverPaths(session))
	w.tx.purge(disk.Unfinished(w.project.Path()))
	w.forgetRefusals()
	if whole {
		w.forgetSession(session)
	}
	spared, err := w.forgetQuotesFrom(gone)
	if err != nil {
		return nil, err
	}
	// Any pack may have quoted them.
	return spared, w.blankInjections(func(vault.Injection) bool { return true })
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

func (w *Writer) forgetSession(session string) {
	w.tx.record(vault.OpForgotten, ident.Safe(session), "", vault.InProject)
	for _, name := range disk.Names(w.project.CursorDir()) {
		if strings.HasPrefix(name, ident.Safe(session)+".") && filepath.Ext(name) == ".json" {
			w.tx.remove(filepath.Join(w.project.CursorDir(), name))
		}
	}
	files, _ := w.project.Shelf(vault.InProject).Files(vault.WorkDir)
	for _, file := range files {
		if item, err := vault.ReadWorkItem(file.Path); err == nil && item.Session == session {
			w.tx.remove(file.Path)
		}
	}
}

// blankInjections takes the text out of the records of what sessions were shown.
func (w *Writer) blankInjections(holds func(vault.Injection) bool) error {
	needsBlanking := func(in vault.Injection) bool { return in.Text != "" && in.Text != forgottenWords && holds(in) }
	for _, name := range disk.Names(w.project.InjectionsDir()) {
		session := strings.TrimSuffix(name, ".jsonl")
		injections := w.project.Injections(session)
		if !slices.ContainsFunc(injections, needsBlanking) {
			continue
		}
		path := w.project.InjectionsPath(session)
		if err := os.Remove(path); err != nil {
			return err
		}
		for _, in := range injections {
			if needsBlanking(in) {
				in.Text = forgottenWords
			}
			if err := disk.AppendJSON(path, in); err != nil {
				return err
			}
		}
	}
	return nil
}
