package boundary

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"kedge/internal/disk"
	"kedge/internal/graph"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	sharedQuotes      = 3
	sharedQuoteLength = 240
)

// Share keeps a conclusion and copies it into the repository, without what
// points into its author's sessions.
func (w *Writer) Share(c *vault.Conclusion) error {
	if !c.Status.Live() {
		return fmt.Errorf("%s is %s, and only a live conclusion can be shared", c.ID, c.Status)
	}
	if err := w.Keep(c); err != nil {
		return err
	}
	if c.Scope == vault.Shared {
		return nil
	}
	data, staged := w.tx.private[c.Path]
	if !staged {
		data, _ = disk.Read(c.Path, vault.MaxNote)
	}
	public, err := vault.ParseConclusion(data, filepath.Base(c.Path))
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	if public.Project != "" && public.Project != w.project.ID {
		if err := w.adopt(public); err != nil {
			return err
		}
	}
	if !w.tx.State(c.ID).WasShared {
		w.tx.undo.rememberUnshared(c)
	}
	return w.publishConclusion(public, vault.InProject, vault.Shared)
}

// adopt grounds and cites in this checkout a user's conclusion that was written in another project.
func (w *Writer) adopt(c *vault.Conclusion) error {
	for _, premise := range c.AllPremises() {
		if premise.Check == nil {
			continue
		}
		if _, err := w.judge.Ground(*premise.Check, ""); err != nil {
			return fmt.Errorf("%s is about another project, and here %w: share it there, or edit the check first",
				ident.Short(c.ID), err)
		}
	}
	c.Project = ""
	c.Citations = nil
	w.judge.Cite(c, time.Now().Add(citingTime))
	return nil
}

func (w *Writer) publishConclusion(public *vault.Conclusion, logs ...vault.Scope) error {
	// The copy names no anchors, so this is the last chance to compare its quotes with them.
	w.project.MarkAllEditedQuotes(public)
	public.Session = ""
	public.Project = ""
	public.Branch = ""
	public.Commit = ""
	public.Author = cmp.Or(public.Author, w.project.Checkout.Author(w.ctx))
	public.Evidence = public.Evidence[:min(len(public.Evidence), sharedQuotes)]
	for i, e := range public.Evidence {
		quote := text.Clip(text.Line(w.redactor.Text(e.Quote)), sharedQuoteLength)
		public.Evidence[i] = vault.Evidence{Quote: quote, Speaker: e.Speaker, Source: e.Source}
	}
	// Checks are set aside while the rest is scrubbed: they quote the repository's
	// files, and would break if a path in them were rewritten. One that names this
	// machine's own paths is left out, since it would fail for everyone else.
	checks := map[*vault.Premise]*vault.Check{}
	for _, premise := range public.AllPremises() {
		if premise.Check != nil && !w.namesThisMachine(premise.Check) {
			checks[premise] = premise.Check
		}
		premise.Check = nil
	}
	w.scrub(public)
	for premise, check := range checks {
		w.redactor.All(check)
		premise.Check = check
	}
	path, err := w.tx.publish(vault.LiveDir, public.FileName(), public)
	if err != nil {
		return err
	}
	public.Path = path
	public.Scope = vault.Shared
	public.Status = vault.Kept
	w.tx.changed[public.ID] = public
	w.tx.record(vault.OpShared, public.ID, "", logs...)
	return w.shareSuccessions(public)
}

// shareSuccessions tells the team which shared conclusions c has replaced,
// directly or through private ones in between.
func (w *Writer) shareSuccessions(c *vault.Conclusion) error {
	replaced := map[string][]string{}
	// The ledger has all that is tied to c, since an event about c has just been staged.
	for id, state := range w.tx.ledger {
		for _, successor := range state.SupersededBy {
			replaced[successor] = append(replaced[successor], id)
		}
	}
	// The walk ends at a shared conclusion, whose own predecessors the team already knows.
	predecessors := func(id string) []string {
		old := w.tx.Get(id)
		if id == c.ID || old != nil && old.Scope != vault.Shared {
			return replaced[id]
		}
		return nil
	}
	for _, id := range graph.Reachable(predecessors, c.ID) {
		old := w.tx.Get(id)
		if old == nil || old.Scope != vault.Shared {
			continue
		}
		if err := w.tx.setStatus(old, vault.OpSuperseded, c, true); err != nil {
			return err
		}
	}
	return nil
}

// ShareConcept copies a concept into the repository. Each version is a file of
// its own, so that two people never edit the same one.
func (w *Writer) ShareConcept(concept *vault.Concept) error {
	if concept.Scope == vault.Shared {
		return nil
	}
	public := *concept
	public.Links = slices.Clone(concept.Links)
	w.redactor.All(&public)
	data, err := public.Markdown()
	if err != nil {
		return err
	}
	name := text.Slug(public.Name) + "-" + ident.Of(string(data)) + ".md"
	w.scrub(&public)
	_, err = w.tx.publish(vault.ConceptsDir, name, &public)
	return err
}

// ShareWork copies a work item, and its status, into the repository.
func (w *Writer) ShareWork(item *vault.WorkItem) error {
	if item.Scope == vault.Shared {
		return nil
	}
	public := *item
	public.Session = ""
	w.scrub(&public)
	if _, err := w.tx.publish(vault.WorkDir, item.ID+".md", &public); err != nil {
		return err
	}
	item.Scope = vault.Shared
	w.tx.record(workOps[cmp.Or(item.Status, catalog.WorkOpen)], item.ID, "", vault.InProject, vault.Shared)
	return nil
}
