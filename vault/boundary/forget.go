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

const forgottenWords = "[forgotten]"

// Forget removes a conclusion, its trace and its quotes from every file, and
// logs fingerprints so that it is not drawn again.
func (w *Writer) Forget(c *vault.Conclusion) error {
	for _, each := range w.copies()[c.ID] {
		for _, e := range each.Evidence {
			w.record(vault.OpForgotten, vault.Fingerprint(e.Quote), "", vault.InProject)
			if err := w.unsay(each, e); err != nil {
				return err
			}
		}
	}
	if c.Scope == vault.Shared {
		// Its author has a private original, which must not take its place.
		w.record(vault.OpForgotten, c.ID, "", vault.Shared)
	}
	w.removals = append(w.removals, disk.Unfinished(w.project.Path())...)
	return w.erase(c)
}

// copies reads every conclusion's files, by id. The catalog shows one of each,
// but a shared conclusion has a private original too, which names its anchors.
func (w *Writer) copies() map[string][]*vault.Conclusion {
	if w.onDisk == nil {
		w.onDisk = map[string][]*vault.Conclusion{}
		for _, shelf := range w.project.Shelves() {
			for _, folder := range []string{vault.LiveDir, vault.RetiredDir} {
				files, _ := shelf.Files(folder)
				for _, file := range files {
					if c, err := vault.ReadConclusion(file.Path); err == nil {
						w.onDisk[c.ID] = append(w.onDisk[c.ID], c)
					}
				}
			}
		}
	}
	return w.onDisk
}

func (w *Writer) erase(c *vault.Conclusion) error {
	scopes := w.logsOf(false, c)
	w.record(vault.OpForgotten, c.ID, "", scopes...)
	w.record(vault.OpForgotten, vault.Fingerprint(c.Claim), "", scopes...)
	w.remove(w.project.TracePath(c.ID))
	for _, each := range w.copies()[c.ID] {
		w.remove(each.Path)
		w.removals = append(w.removals, w.project.HandoverPaths(cmp.Or(each.Session, c.ID))...)
	}
	return w.blankInjections(func(in vault.Injection) bool {
		return slices.Contains(in.Keys, c.ID) || strings.Contains(text.Letters(in.Text), text.Letters(c.Claim))
	})
}

// unsay takes a quote out of the anchor that it came from.
func (w *Writer) unsay(c *vault.Conclusion, e vault.Evidence) error {
	if e.Anchor == "" {
		return nil
	}
	a, err := w.project.Anchor(c.Session, e.Anchor)
	if err != nil {
		if a = w.project.FindAnchor(e.Anchor); a == nil {
			return nil
		}
	}
	if a.Mark {
		w.remove(w.project.AnchorPath(a.Session, a.ID))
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
func (w *Writer) ForgetAnchors(session string, anchors []*vault.Anchor, whole bool) (spared []*vault.Conclusion, err error) {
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
			w.record(vault.OpForgotten, id, "", vault.InProject)
		}
		w.remove(w.project.AnchorPath(session, a.ID))
		if err := w.project.ClearPending(session, a.ID); err != nil {
			return nil, err
		}
	}
	w.removals = slices.Concat(w.removals, w.project.HandoverPaths(session), disk.Unfinished(w.project.Path()))
	if whole {
		w.forgetSession(session)
	}
	quoted := func(e vault.Evidence) bool { return gone[e.Anchor] }
	for _, c := range w.catalog.All() {
		at := slices.IndexFunc(w.copies()[c.ID], func(each *vault.Conclusion) bool { return slices.ContainsFunc(each.Evidence, quoted) })
		if at < 0 {
			continue
		}
		if original := w.copies()[c.ID][at]; c.Status == vault.Kept || c.Scope == vault.Shared || !quoted(original.Evidence[0]) {
			spared, original.Evidence = append(spared, c), slices.DeleteFunc(original.Evidence, quoted)
			err = w.save(original)
		} else {
			err = w.erase(c)
		}
		if err != nil {
			return nil, err
		}
	}
	// Any pack may have quoted them.
	return spared, w.blankInjections(func(vault.Injection) bool { return true })
}

func (w *Writer) forgetSession(session string) {
	w.record(vault.OpForgotten, ident.Safe(session), "", vault.InProject)
	for _, name := range disk.Names(w.project.CursorDir()) {
		if strings.HasPrefix(name, ident.Safe(session)+".") && filepath.Ext(name) == ".json" {
			w.remove(filepath.Join(w.project.CursorDir(), name))
		}
	}
	files, _ := w.project.Shelf(vault.InProject).Files(vault.WorkDir)
	for _, file := range files {
		if item, err := vault.ReadWorkItem(file.Path); err == nil && item.Session == session {
			w.remove(file.Path)
		}
	}
}

// blankInjections takes the text out of the records of what sessions were shown.
func (w *Writer) blankInjections(holds func(vault.Injection) bool) error {
	for _, name := range disk.Names(w.project.InjectionsDir()) {
		session := strings.TrimSuffix(name, ".jsonl")
		injections := w.project.Injections(session)
		if !slices.ContainsFunc(injections, func(in vault.Injection) bool { return in.Text != "" && in.Text != forgottenWords && holds(in) }) {
			continue
		}
		path := w.project.InjectionsPath(session)
		if err := os.Remove(path); err != nil {
			return err
		}
		for _, in := range injections {
			if in.Text != "" && holds(in) {
				in.Text = forgottenWords
			}
			if err := disk.AppendJSON(path, in); err != nil {
				return err
			}
		}
	}
	return nil
}
