package cli

import (
	"errors"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/documents"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/distiller"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/text"
	"kedge/vault/boundary"
)

// lockTimeout is how long a command waits for a transcript that a hook or the watcher is reading.
const lockTimeout = time.Minute

// importMemory is where the collector starts to work harder, as it must for lines near their limit.
const importMemory = 64 << 20

type importCommand struct {
	*env
	allProjects bool
	yes         bool
	dryRun      bool

	total   importTotals
	account importAccount
}

// importTotals is import's report.
type importTotals struct {
	Transcripts int `json:"transcripts"`
	Anchors     int `json:"anchors"`
	Skipped     int `json:"skipped_lines"`
	Documents   int `json:"documents"`
	Conclusions int `json:"conclusions"`
}

func newImport(e *env) *cobra.Command {
	const short = "File past sessions, decision records or auto-memory notes"
	c := &importCommand{env: e}
	cmd := &cobra.Command{
		Use:   "import [PATH...]",
		Short: short,
		Long: short + ". Without a path: this project's past sessions and auto-memory.\n" +
			"Importing the same thing again changes nothing.",
		Example: examples("kedge import", "kedge import docs/adr", "kedge import --all-projects --yes"),
		Args:    cobra.ArbitraryArgs,
		RunE:    withProject(c.run),
	}
	cmd.Flags().BoolVar(&c.allProjects, "all-projects", false, "import every past session, each under its own project")
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "agree to the estimated cost of distilling with a model")
	cmd.Flags().BoolVar(&c.dryRun, "dry-run", false, "show what would be filed and left out, and write nothing")
	return withExportsAndUndo(e, cmd)
}

func (c *importCommand) run(w *workspace.Workspace, paths []string) error {
	if !c.allProjects {
		return c.importHere(w, paths)
	}
	if len(paths) > 0 {
		return usage("--all-projects takes no paths")
	}
	return c.importAllProjects()
}

// importHere files paths under one project; with none, that project's past sessions.
func (c *importCommand) importHere(w *workspace.Workspace, paths []string) error {
	if len(paths) == 0 {
		paths = slices.Concat(pastSessions(w), hooks.MemoryNotes(w.Project.Checkout.Root), c.offerRecords(w))
		c.warnOfUnclaimed(w)
	}
	if len(paths) == 0 {
		folders := eachHost(nil, func(h hooks.Host) string { return h.Histories })
		c.note("No past sessions of this project are in %s. Give a path to import something else.", either(folders))
		return c.report(c.summary(), c.sayOffers)
	}
	err := c.importInto(w, paths)
	if err != nil && c.total == (importTotals{}) {
		return err
	}
	return errors.Join(err, c.reportTotals())
}

// importAllProjects goes on after a project fails, and returns all the failures.
func (c *importCommand) importAllProjects() error {
	var problems []error
	folders := hooks.PastSessions("")
	for _, root := range slices.Sorted(maps.Keys(folders)) {
		w, err := workspace.Open(root, nil)
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if w.Policy.Excluded {
			continue
		}
		c.note("%s", root)
		err = c.importInto(w, slices.Concat(folders[root], hooks.MemoryNotes(root)))
		problems = append(problems, err)
		if c.ctx.Err() != nil {
			break
		}
	}
	err := c.reportTotals()
	return errors.Join(errors.Join(problems...), err)
}

func (c *importCommand) reportTotals() error {
	total := c.total
	return c.report(c.summary(), func() {
		if c.dryRun && total.Transcripts > 0 {
			c.say("Would read what is new in %s.", text.Count(total.Transcripts, "transcript"))
		} else if total.Transcripts > 0 || total.Documents == 0 && !c.dryRun {
			c.say("Filed %s from %s; %s skipped.", text.Count(total.Anchors, "new anchor"),
				text.Count(total.Transcripts, "transcript"), text.Count(total.Skipped, "line"))
		}
		c.sayAccount()
		if total.Anchors > 0 {
			c.note("The watcher distills them; `kedge watch --once` waits for that.")
		}
	})
}

func (c *importCommand) importInto(w *workspace.Workspace, paths []string) error {
	if err := w.Policy.Refusal(); err != nil {
		return err
	}
	found := &importSources{warn: c.warn, taken: map[string]bool{}}
	found.memory = resolved(hooks.MemoryNotes(w.Project.Checkout.Root))
	for _, path := range paths {
		found.add(path)
	}
	if err := found.dropWithheld(w); err != nil {
		return err
	}
	refused := errors.Join(found.refused...)
	c.account.leaveOut(w, found)
	if c.dryRun {
		return errors.Join(refused, c.preview(w, found))
	}
	if len(found.transcripts) == 0 && len(found.documents) == 0 {
		return refused
	}
	if err := w.Register(c.ctx); err != nil {
		return err
	}
	if err := c.confirmCost(w, found.transcripts); err != nil {
		return err
	}
	defer w.Nudge()
	err := c.fileTranscripts(w, found.transcripts, found.bytes)
	if err == nil && len(found.documents) > 0 {
		err = c.fileDocuments(w, found.documents)
	}
	return errors.Join(refused, err)
}

// confirmCost asks before anything is filed, because the watcher distills all that is filed.
func (c *importCommand) confirmCost(w *workspace.Workspace, transcripts []capture.Target) error {
	settings := w.Config.Distiller
	if settings.Provider == config.Offline {
		return nil
	}
	tokens := 0
	for _, target := range transcripts {
		tokens += distiller.EstimateTokens(settings, capture.UnreadWords(w.Project, target))
	}
	if tokens == 0 {
		return nil
	}
	c.note("Distilling this with %s will take about %d tokens; the daily cap is %d.",
		settings.Provider, tokens, settings.DailyTokens)
	if c.yes {
		return nil
	}
	// No answer counts as no.
	agreed, _ := c.confirm("Go on?", false)
	if !agreed {
		return errors.New("nothing was imported: pass --yes to agree, or set KEDGE_DISTILLER_PROVIDER=offline " +
			"for `kedge import` and `kedge distill` to do it for free")
	}
	return nil
}

// subagentsLast spares each subagent a reading of its session, to learn which turns were kept out.
func subagentsLast(transcripts []capture.Target) (ordered []capture.Target) {
	var subagents []capture.Target
	for _, target := range transcripts {
		if target.Parent() == "" {
			ordered = append(ordered, target)
		} else {
			subagents = append(subagents, target)
		}
	}
	return append(ordered, subagents...)
}

func (c *importCommand) fileTranscripts(w *workspace.Workspace, transcripts []capture.Target, size int64) error {
	// Parsing makes much garbage and keeps little, so collecting less often is faster at little cost in memory.
	gcPercent := debug.SetGCPercent(300)
	defer debug.SetGCPercent(gcPercent)
	memoryLimit := debug.SetMemoryLimit(importMemory)
	defer debug.SetMemoryLimit(memoryLimit)

	reader := capture.Reader{Project: w.Project, Settings: w.Config.Capture, Final: true, Patience: lockTimeout}
	if isTerminal(os.Stderr) && size > 0 {
		bar := newBar("importing", size, progressbar.OptionShowBytes(true))
		reader.Advance = func(bytes int64) { _ = bar.Add64(bytes) }
		defer func() { _ = bar.Clear() }()
	}
	for _, target := range subagentsLast(transcripts) {
		stats, err := reader.Read(c.ctx, target)
		c.total.Anchors += stats.Anchors
		if c.ctx.Err() != nil {
			return interrupted("the same command goes on from here")
		}
		if err != nil {
			return err
		}
		c.total.Transcripts++
		c.total.Skipped += stats.Skipped
		if stats.Skipped > 0 {
			c.warn("skipped %s; the first is %s", text.Count(stats.Skipped, "line"), stats.FirstSkip)
		}
	}
	return nil
}

func (c *importCommand) fileDocuments(w *workspace.Workspace, found []documents.Document) error {
	var refused error
	err := w.Write(c.ctx, func(writer *boundary.Writer) error {
		var outcomes []documents.Outcome
		outcomes, refused = documents.File(writer, w.Project.Checkout, found)
		c.count(outcomes)
		// A refused document must not undo the others.
		return nil
	})
	return errors.Join(refused, err)
}
