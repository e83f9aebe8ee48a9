package boundary

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/reconcile"
)

// mergeConclusions returns the conclusions that were taken, with the standing that the export states.
func (m *merger) mergeConclusions() (arrived []*vault.Conclusion) {
	for i, stated := range m.from.Conclusions {
		c, err := m.admitExported(stated)
		if err == nil {
			err = m.mergeConclusion(c)
		}
		switch {
		case errors.Is(err, ErrUnwanted):
			m.done.Withheld++
			for _, e := range stated.Evidence {
				m.unwanted[e.Anchor] = true
			}
		case err != nil:
			m.refuse("conclusion", i, err)
		default:
			stated.ID = c.ID
			m.exported[c.ID] = true
			arrived = append(arrived, stated)
		}
	}
	return arrived
}

// admitExported redacts and validates a conclusion, and returns it as its file would read.
// Its checks are not grounded: one that fails here makes it broken, as it would have there.
func (m *merger) admitExported(stated *vault.Conclusion) (*vault.Conclusion, error) {
	if stated == nil || !ident.Valid(stated.ID) {
		return nil, errNoID
	}
	stated.Status = vault.Status(cmp.Or(text.Letters(string(stated.Status)), string(vault.Unreviewed)))
	if restoring[stated.Status] == "" && stated.Status != vault.Superseded {
		return nil, fmt.Errorf("%s has the unknown status %q", stated.ID, text.Clip(string(stated.Status), 40))
	}
	m.redact(stated)
	if err := stated.Normalize(); err != nil {
		return nil, fmt.Errorf("%s: %w", stated.ID, err)
	}
	data, err := stated.Markdown()
	if err != nil {
		return nil, err
	}
	c, err := vault.ParseConclusion(data, stated.ID)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", stated.ID, err)
	}
	for _, file := range c.Files {
		if err := m.judge.Inside(file); err != nil {
			return nil, fmt.Errorf("%s: %w", c.ID, err)
		}
	}
	c.Trace = stated.Trace
	c.Status = stated.Status
	c.Scope = vault.InProject
	if stated.Scope == vault.InUser {
		c.Scope = vault.InUser
	}
	if c.Project != "" && c.Project == cmp.Or(m.from.Project, c.Project) {
		c.Project = m.project.ID
	}
	return c, m.withhold(c)
}

// withhold takes forgotten quotes out of a conclusion, or refuses all of it, as forgetting would have.
func (m *merger) withhold(c *vault.Conclusion) error {
	gone := func(e vault.Evidence) bool {
		return m.forgotten(e.Anchor) || m.forgottenOnlyHere(vault.Fingerprint(e.Quote))
	}
	drawnFromGone := c.Status != vault.Kept && len(c.Evidence) > 0 && gone(c.Evidence[0])
	saysGone := drawnFromGone || m.forgottenOnlyHere(vault.Fingerprint(c.Claim))
	if m.forgotten(c.ID) || saysGone && m.tx.Get(c.ID) == nil {
		return ErrUnwanted
	}
	c.Evidence = slices.DeleteFunc(c.Evidence, gone)
	return nil
}

func (m *merger) mergeConclusion(theirs *vault.Conclusion) error {
	known := m.tx.Get(theirs.ID)
	switch {
	case known == nil:
		return m.add(theirs)
	case m.exported[theirs.ID]:
		return fmt.Errorf("an earlier conclusion has the id %s too", theirs.ID)
	case known.Scope == vault.Shared:
		// Git brings what happens to its file.
		return nil
	}
	ours, err := vault.ReadConclusion(known.Path)
	if err != nil {
		return err
	}
	ours.Scope = known.Scope
	ours.Status = known.Status
	ours.Trace = m.project.Trace(ours.ID)
	merged, rival := reconcile.Conclusions(
		reconcile.Version{Conclusion: ours, Events: m.ours[ours.ID]},
		reconcile.Version{Conclusion: theirs, Events: m.theirs[ours.ID]},
	)
	if rival != nil && known.Status.Live() {
		if err := m.addRival(rival, ours.ID); err != nil {
			return err
		}
	}
	// A note in user scope may have come first with another project's export.
	rehomed := theirs.Project == m.project.ID && ours.Project == m.from.Project && ours.Project != theirs.Project
	if rehomed {
		merged.Project = m.project.ID
	}
	if reconcile.Same(merged, ours) && !rehomed {
		return nil
	}
	merged.Unknown = ours.Unknown
	merged.Status = ours.Status
	merged.Path = ours.Path
	if merged.Scope != ours.Scope {
		merged.Path = m.pathOf(merged)
		m.tx.remove(ours.Path)
	}
	return m.saveWithTrace(merged)
}

func (m *merger) pathOf(c *vault.Conclusion) string {
	folder := vault.RetiredDir
	if c.Status.Live() {
		folder = vault.LiveDir
	}
	return filepath.Join(m.project.Shelf(c.Scope).Dir, folder, c.FileName())
}

func (m *merger) saveWithTrace(c *vault.Conclusion) error {
	if err := m.tx.save(c); err != nil {
		return err
	}
	return m.tx.saveTrace(c)
}

func (m *merger) add(c *vault.Conclusion) error {
	c.Path = m.pathOf(c)
	uncited := c.Cited == ""
	if uncited {
		c.SetCitations(nil)
	}
	if err := m.saveWithTrace(c); err != nil {
		return err
	}
	if uncited {
		m.uncited = append(m.uncited, c)
	}
	m.done.Conclusions++
	return nil
}

// addRival keeps the wording that lost as a conclusion of its own, in a contest that a person settles.
func (m *merger) addRival(rival *vault.Conclusion, winner string) error {
	if m.forgotten(rival.ID) {
		return nil
	}
	if m.tx.Get(rival.ID) == nil {
		rival.Status = vault.Unreviewed
		if err := m.add(rival); err != nil {
			return err
		}
		m.done.Conflicts = append(m.done.Conflicts, winner)
	}
	m.derive(vault.OpAdded, rival.ID, "", 1)
	m.derive(vault.OpContested, rival.ID, winner, 2)
	return nil
}

// retireTwins leaves one live where each side noted the very same thing, as by importing the same record.
func (m *merger) retireTwins(arrived []*vault.Conclusion) {
	ledger := vault.Fold(m.log)
	standing := func(id string) *vault.Conclusion {
		c := *m.tx.Get(id)
		c.Status = cmp.Or(ledger[id].Status, c.Status)
		return &c
	}
	for _, stated := range arrived {
		for _, id := range m.repeats.WithClaim(stated.Claim) {
			if m.exported[id] || m.tx.Get(id) == nil || hasForgetting(m.theirs[id]) {
				continue
			}
			stays, goes := reconcile.Twins(standing(id), standing(stated.ID))
			if stays != nil {
				m.derive(vault.OpSuperseded, goes.ID, stays.ID, 1+max(ledger[id].Clock, ledger[stated.ID].Clock))
			}
		}
	}
}
