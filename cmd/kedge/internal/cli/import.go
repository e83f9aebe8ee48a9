package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/documents"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/config"
	"kedge/distiller"
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/hooks/transcript"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault/boundary"
)

const lockPatience = time.Minute

// haul is what was found to import.
type haul struct {
	transcripts []capture.Target
	bytes       int64
	documents   []documents.Document
	// refused are the files that should have been importable and were not.
	refused []error
}

// imported is import's report.
type imported struct {
	Transcripts int `json:"transcripts"`
	Anchors     int `json:"anchors"`
	Skipped     int `json:"skipped_lines"`
	Documents   int `json:"documents"`
	Conclusions int `json:"conclusions"`
}

func (a *app) importFiles() *cobra.Command {
	var all, yes bool
	cmd := command("import [PATH...]", "File past sessions, decision records or auto-memory notes",
		"kedge import\nkedge import docs/adr\nkedge import --all-projects --yes", cobra.ArbitraryArgs,
		a.inProject(func(w *workspace.Workspace, paths []string) error {
			if !all {
				return a.runImport(w, paths, yes)
			} else if len(paths) > 0 {
				return usage("--all-projects takes no paths")
			}
			return a.importAll(yes)
		}))
	cmd.Long = cmd.Short + ". Without a path: this project's past sessions and auto-memory.\nImporting the same thing again changes nothing."
	cmd.Flags().BoolVar(&all, "all-projects", false, "import every past session, each under its own project")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "agree to the estimated cost of distilling with a model")
	return cmd
}

func (a *app) importAll(yes bool) error {
	var total imported
	var problems []error
	histories := histories()
	for _, root := range slices.Sorted(maps.Keys(histories)) {
		own, err := workspace.Open(root, nil)
		if err == nil && !own.Config.Capture.Excludes(root) {
			a.note("%s", root)
			err = a.importInto(own, histories[root], yes, &total)
		}
		problems = append(problems, err)
	}
	return errors.Join(append(problems, a.reportImport(total))...)
}

// histories groups the client's history folders by the checkout that their
// sessions ran in, where that still exists.
func histories() map[string][]string {
	found, base := map[string][]string{}, hooks.Histories()
	for _, folder := range disk.Names(base) {
		for _, name := range disk.Names(filepath.Join(base, folder)) {
			if first, _ := transcript.Sniff(filepath.Join(base, folder, name)); filepath.IsAbs(first.Dir) && disk.Exists(first.Dir) {
				root := git.Find(first.Dir).Root
				found[root] = append(found[root], filepath.Join(base, folder))
				break
			}
		}
	}
	return found
}

// pastSessions lists the history folders of a project's worktrees, clones and subfolders.
func pastSessions(w *workspace.Workspace) (folders []string) {
	own := w.Project.Checkout
	named, claimed := hooks.HistoryDir(own.Root), false
	for root, dirs := range histories() {
		claimed = claimed || slices.Contains(dirs, named)
		if p, _ := w.Project.Home.Find(root); p.ID == w.Project.ID || p.Checkout.Main() == own.Main() {
			folders = append(folders, dirs...)
		}
	}
	// The name alone counts only if no session says otherwise: a-b and a/b share one.
	if !claimed && disk.Exists(named) {
		folders = append(folders, named)
	}
	slices.Sort(folders)
	return folders
}

func (a *app) runImport(w *workspace.Workspace, paths []string, yes bool) error {
	if len(paths) == 0 {
		if paths = pastSessions(w); len(paths) == 0 {
			a.note("No past sessions of this project are in %s. Give a path to import something else.", hooks.Histories())
			return a.report(imported{}, func() {})
		}
	}
	var total imported
	err := a.importInto(w, paths, yes, &total)
	if err != nil && total == (imported{}) {
		return err
	}
	return errors.Join(err, a.reportImport(total))
}

func (a *app) reportImport(total imported) error {
	return a.report(total, func() {
		if total.Transcripts > 0 || total.Documents == 0 {
			a.say("Filed %s from %s; %s skipped.", text.Count(total.Anchors, "new anchor"), text.Count(total.Transcripts, "transcript"), text.Count(total.Skipped, "line"))
		}
		if total.Documents > 0 {
			a.say("Filed %s from %s.", text.Count(total.Conclusions, "new conclusion"), text.Count(total.Documents, "document"))
		}
		if total.Anchors > 0 {
			a.note("The watcher distills them; `kedge watch --once` waits for that.")
		}
	})
}

func (a *app) importInto(w *workspace.Workspace, paths []string, yes bool, total *imported) error {
	if w.Config.Capture.Paused || w.Config.Capture.Excludes(w.Project.Checkout.Root) {
		return errors.New("capture is paused, or this project is excluded: see `kedge config`, or run `kedge resume`")
	}
	found := &haul{}
	for _, path := range paths {
		found.gather(a, path)
	}
	if len(found.transcripts)+len(found.documents) == 0 {
		return errors.Join(found.refused...)
	}
	if err := w.Register(a.ctx); err != nil {
		return err
	}
	if err := a.agreeToCost(w, found, yes); err != nil {
		return err
	}
	defer w.Nudge()
	err := a.fileTranscripts(w, found, total)
	if err == nil && len(found.documents) > 0 {
		err = w.Write(a.ctx, func(writer *boundary.Writer) error {
			added, refused := documents.File(writer, w.Project.Checkout, found.documents)
			total.Documents, total.Conclusions, found.refused = total.Documents+len(found.documents), total.Conclusions+added, append(found.refused, refused)
			return nil
		})
	}
	return errors.Join(append(found.refused, err)...)
}

// gather takes a file or a folder. In a folder, what is plainly something else is passed over.
func (h *haul) gather(a *app, root string) {
	root, before := git.Resolve(root), len(h.transcripts)+len(h.documents)+len(h.refused)
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		named, extension := path == root, strings.ToLower(filepath.Ext(path))
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !named && text.ContainsAny(" .git node_modules tool-results .kedge ", " "+entry.Name()+" "):
			return fs.SkipDir
		case entry.IsDir():
		case extension == ".md" || extension == ".markdown":
			found, err := documents.Read(path)
			if h.documents = append(h.documents, found...); err != nil && (named || !errors.Is(err, documents.ErrNotADocument)) {
				h.refused = append(h.refused, err)
			}
		case extension == ".jsonl" || named:
			if err := h.addTranscript(path); err != nil && named {
				h.refused = append(h.refused, err)
			} else if err != nil {
				a.warn("skipped %v", err)
			}
		}
		return nil
	})
	if err != nil {
		h.refused = append(h.refused, fmt.Errorf("%w: check the path", err))
	} else if before == len(h.transcripts)+len(h.documents)+len(h.refused) {
		a.warn("%s holds no transcript, decision record or note", root)
	}
}

func (h *haul) addTranscript(path string) error {
	first, err := transcript.Sniff(path)
	if err != nil {
		return err
	}
	// A file is named for its session; its first records may be copied from another.
	session := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if len(session) != len("00000000-0000-0000-0000-000000000000") || strings.Count(session, "-") != 4 {
		session = cmp.Or(first.Session, session)
	}
	for _, target := range (capture.Target{Transcript: path, Session: ident.Safe(session)}).WithSubagents() {
		known := slices.ContainsFunc(h.transcripts, func(t capture.Target) bool { return t.Transcript == target.Transcript })
		if info, err := os.Stat(target.Transcript); err == nil && !known {
			h.transcripts, h.bytes = append(h.transcripts, target), h.bytes+info.Size()
		}
	}
	return nil
}

// agreeToCost asks before anything is filed, since the watcher distills whatever is.
func (a *app) agreeToCost(w *workspace.Workspace, found *haul, yes bool) error {
	settings := w.Config.Distiller
	if settings.Provider == config.Offline {
		return nil
	}
	tokens := 0
	for _, target := range found.transcripts {
		tokens += distiller.EstimateTokens(settings, capture.UnreadWords(w.Project, target))
	}
	if tokens == 0 {
		return nil
	}
	a.note("Distilling this with %s will take about %d tokens; the daily cap is %d.", settings.Provider, tokens, settings.DailyTokens)
	if !yes {
		if agreed, _ := a.confirm("Go on?", false); !agreed {
			return errors.New("nothing was imported: pass --yes to agree, or set KEDGE_DISTILLER_PROVIDER=offline for `kedge import` and `kedge distill` to do it for free")
		}
	}
	return nil
}

func (a *app) fileTranscripts(w *workspace.Workspace, found *haul, total *imported) error {
	// Nearly every line is garbage at once, and little stays.
	defer debug.SetGCPercent(debug.SetGCPercent(300))
	reader := capture.Reader{Project: w.Project, Settings: w.Config.Capture, Final: true, Patience: lockPatience}
	if isTerminal(os.Stderr) && found.bytes > 0 {
		bar := progressbar.NewOptions64(found.bytes, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription("importing"),
			progressbar.OptionShowBytes(true), progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish(),
			progressbar.OptionThrottle(50*time.Millisecond))
		reader.Advance = func(bytes int64) { _ = bar.Add64(bytes) }
		defer func() { _ = bar.Finish() }()
	}
	for _, target := range found.transcripts {
		stats, err := reader.Read(a.ctx, target)
		if err != nil {
			return err
		}
		total.Transcripts, total.Anchors, total.Skipped = total.Transcripts+1, total.Anchors+stats.Anchors, total.Skipped+stats.Skipped
		if stats.Skipped > 0 {
			a.warn("skipped %s; the first is %s", text.Count(stats.Skipped, "line"), stats.FirstSkip)
		}
	}
	return nil
}
