// Package distiller turns a session's anchors into proposals, by rules or with a
// model, and hands them to the write boundary. An anchor stops being pending only
// after its proposals are stored, so no failure loses work.
package distiller

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"kedge/config"
	"kedge/distiller/offline"
	"kedge/index"
	"kedge/internal/disk"
	"kedge/internal/instruction"
	"kedge/internal/policy"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// newsLength is how much of a turn may be news about a premise.
const newsLength = 900

// Distiller works on one project. Its caller holds the watcher's lock, so that
// only one model call runs at a time and the day's spend has one writer.
type Distiller struct {
	Project *vault.Project
	Config  config.Config
	// Insist ignores the wait after a failure, though never the daily cap.
	Insist bool
	// Instructions lists the instruction files, whose lines a model is shown so that it skips
	// what they say. Set it to hooks.Instructions; nil means Claude Code's main ones alone.
	Instructions func(ctx context.Context, dir string) []instruction.File
}

// Outcome counts what distilling did.
type Outcome struct {
	Anchors int `json:"anchors"`
	Added   int `json:"added"`
	Refused int `json:"refused"`
	Tokens  int `json:"tokens"`
}

// Add adds other to o.
func (o *Outcome) Add(other Outcome) {
	*o = Outcome{o.Anchors + other.Anchors, o.Added + other.Added, o.Refused + other.Refused, o.Tokens + other.Tokens}
}

// job is the distilling of one session.
type job struct {
	ctx      context.Context
	project  *vault.Project
	config   config.Config
	policy   policy.Policy
	redactor *redact.Redactor
	session  string
	// instructionFiles looks for them on first use.
	instructionFiles func() []instruction.File
	// all is the whole session, and fresh the part that is pending.
	all, fresh []*vault.Anchor
	// stamps say how the fresh anchors' files were when they were read.
	stamps map[string]string

	catalog *catalog.Catalog
	finder  *index.Reader
	judge   *check.Judge
	derived *offline.Deriver
	// own lists the session's conclusions, oldest first.
	own      []string
	budget   budget
	halvings int
	outcome  Outcome
}

func (d Distiller) newJob(ctx context.Context, session string, ids []string) (*job, error) {
	j := &job{
		ctx: ctx, project: d.Project, config: d.Config, session: session,
		stamps: map[string]string{}, budget: budgetFor(d.Config.Distiller),
	}
	for _, id := range ids {
		j.stamps[id] = disk.Stamp(d.Project.AnchorPath(session, id))
	}
	var unreadable, err error
	j.all, unreadable = d.Project.Anchors(session)
	// A file that does not parse is reported and left alone; it cannot hold up the rest.
	d.Project.Home.Report("distiller", unreadable)
	j.fresh = slices.DeleteFunc(slices.Clone(j.all), func(a *vault.Anchor) bool { return !j.isFresh(a) })
	if len(j.fresh) > 0 {
		j.project = seenFrom(d.Project, j.fresh[len(j.fresh)-1].Worktree)
	}
	j.instructionFiles = sync.OnceValue(func() []instruction.File { return d.instructions(ctx, j.project.Checkout.Root) })
	rules, err := policy.ForSession(d.Project.Home, d.Config.Capture, j.project.Checkout.Root, session)
	if err != nil {
		return nil, err
	}
	j.policy = rules
	j.config.Capture = rules.Capture
	// What was said before a pause is distilled, but the files may have changed during it.
	j.config.Distiller.Excerpts = d.Config.Distiller.Excerpts && !rules.Paused && !rules.Excluded
	if j.redactor, err = rules.Redactor(); err != nil {
		return nil, err
	}
	return j, j.reopen()
}

// seenFrom returns a project as it is in the checkout where a session ran, since
// that is where the session's words are true. If that is no longer a checkout of
// the project, any other must do.
func seenFrom(p *vault.Project, root string) *vault.Project {
	if root == p.Checkout.Root || !filepath.IsAbs(root) || !disk.Exists(root) {
		return p
	}
	if there, known := p.Home.Find(root); known && there.ID == p.ID && there.Checkout.Root == root {
		return there
	}
	return p
}

func (j *job) isFresh(a *vault.Anchor) bool { return j.stamps[a.ID] != "" }

// reopen takes a new look at the vault, after a write.
func (j *job) reopen() (err error) {
	j.close()
	if j.catalog, err = catalog.Latest(j.ctx, j.project); err != nil {
		return err
	}
	j.finder, j.judge, j.own = index.NewReader(j.ctx, j.catalog), check.NewJudge(j.ctx, j.project, j.catalog.Get), nil
	for _, a := range j.all {
		for _, e := range a.Entries {
			j.own = append(j.own, j.catalog.Quoting(e.Record)...)
		}
	}
	j.own = vault.Distinct(j.own)
	return nil
}

func (j *job) close() {
	if j.finder != nil {
		j.finder.Close()
	}
	j.catalog.Close()
}

func (j *job) deriver() *offline.Deriver {
	if j.derived == nil {
		j.derived = offline.NewDeriver(j.judge, j.all)
	}
	return j.derived
}

// Session distills the pending anchors of a session. ended says that no more will come.
func (d Distiller) Session(ctx context.Context, session string, ids []string, ended bool) (Outcome, error) {
	if err := d.waiting(session); err != nil {
		return Outcome{}, err
	}
	j, err := d.newJob(ctx, session, ids)
	if err != nil {
		return Outcome{}, err
	}
	defer j.close()
	below, err := j.delegate()
	if err == nil && len(below) > 0 && len(j.fresh) == 0 {
		// The next session that starts here needs to know where this one stopped.
		err = j.write(j.handover)
	}
	if err == nil {
		err = j.byCode()
	}
	if err == nil && d.Config.Distiller.Provider != config.Offline {
		err = j.byModel(ended)
	}
	if err == nil {
		err = j.complete(ids)
	}
	if err != nil {
		return j.outcome, fmt.Errorf("distilling session %s: %w", session, err)
	}
	outcome, err := d.distillIn(ctx, below, session, ended)
	outcome.Add(j.outcome)
	return outcome, err
}

// byCode stores what needs no model: lessons, tasks, a handover, and offline the conclusions too.
func (j *job) byCode() error {
	if len(j.fresh) == 0 {
		return nil
	}
	lessons := offline.Lessons(j.all, j.isFresh)
	var picked []vault.Proposal
	if j.config.Distiller.Provider == config.Offline {
		picked = offline.Settled(j.all, j.isFresh, j.premisesAtStake())
		for i := range picked {
			j.deriver().Enrich(&picked[i])
		}
	}
	return j.write(func(w *boundary.Writer) error {
		j.propose(w, lessons, vault.ByTools)
		j.propose(w, picked, vault.ByRules)
		return errors.Join(j.retract(w), j.tasks(w), j.handover(w))
	})
}

func (j *job) write(change func(*boundary.Writer) error) error {
	return boundary.Write(j.ctx, j.project, j.config.Capture, change)
}

// propose passes over what the boundary refuses, such as a note that a person has dropped.
func (j *job) propose(w *boundary.Writer, proposals []vault.Proposal, origin vault.Origin) {
	for _, proposal := range proposals {
		result, err := w.Propose(proposal, boundary.Source{Origin: origin, Session: j.session, Anchors: j.all})
		if err == nil && result.New {
			j.outcome.Added++
		}
	}
}

// premisesAtStake returns the premises in words of the conclusions that the person's fresh words come near.
func (j *job) premisesAtStake() (premises []string) {
	var said strings.Builder
	for _, a := range j.fresh {
		for _, e := range a.Entries {
			if e.Role == vault.RoleUser {
				said.WriteString(text.Head(e.Text, newsLength) + "\n")
			}
		}
	}
	for _, id := range j.catalog.Assuming(said.String()) {
		c := j.catalog.Get(id)
		if c == nil || !c.Status.Live() || c.Session == j.session {
			continue
		}
		for _, premise := range c.Premises {
			if premise.Worded() {
				premises = append(premises, premise.Text)
			}
		}
	}
	return vault.Distinct(premises)
}

// retract takes back a cause that the person has since denied, and what was drawn
// from a branch before they rewound it.
func (j *job) retract(w *boundary.Writer) error {
	denied := offline.Disproved(j.all, j.isFresh)
	for _, id := range j.own {
		c := j.catalog.Get(id)
		if c == nil || len(c.Evidence) == 0 {
			continue
		}
		main := c.Evidence[0]
		disproved := c.Origin == vault.ByRules && slices.Contains(denied, main.Record)
		rewound := main.Source == "" && slices.ContainsFunc(j.fresh, func(a *vault.Anchor) bool { return a.Abandoned && a.ID == main.Anchor })
		if !disproved && !rewound {
			continue
		}
		if err := w.Retract(id, j.session); err != nil {
			return err
		}
	}
	return nil
}

// complete clears the anchors that have not grown since they were read.
func (j *job) complete(ids []string) error {
	unlock, err := j.project.Lock(j.ctx)
	if err != nil {
		return err
	}
	defer unlock()
	for _, id := range ids {
		if disk.Stamp(j.project.AnchorPath(j.session, id)) == j.stamps[id] && j.project.IsPending(j.session, id) {
			if err := j.project.ClearPending(j.session, id); err != nil {
				return err
			}
			j.outcome.Anchors++
		}
	}
	return nil
}
