package boundary

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

const (
	sharedQuotes      = 3
	sharedQuoteLength = 240
	unionMerge        = "log/*.jsonl merge=union"
)

// prepareRepository sets .kedge/ up so that git merges it without conflicts.
func (w *Writer) prepareRepository() error {
	shelf := w.project.Shelf(vault.Shared)
	attributes, err := shelf.Path(".gitattributes")
	if err != nil {
		return err
	}
	if has, _ := os.ReadFile(attributes); !strings.Contains(string(has), unionMerge) {
		w.public[attributes] = []byte(strings.TrimLeft(strings.TrimRight(string(has), "\n")+"\n", "\n") + unionMerge + "\n")
	}
	// If retiring ever emptied a folder, git would take the folder as renamed,
	// and object to a file that another branch adds to it.
	for _, folder := range []string{vault.LiveDir, vault.RetiredDir} {
		keeper, err := shelf.Path(folder, ".gitkeep")
		if err != nil {
			return err
		}
		if !disk.Exists(keeper) {
			w.public[keeper] = []byte{}
		}
	}
	return nil
}

// scrub takes secrets and home paths out of a note.
func (w *Writer) scrub(note any) {
	w.redactor.All(note)
	redact.Strings(note, w.withoutHomePaths())
}

// publish writes a scrubbed note to the repository.
func (w *Writer) publish(folder, name string, note interface{ Markdown() ([]byte, error) }) (string, error) {
	data, err := note.Markdown()
	if err != nil {
		return "", err
	}
	path, err := w.project.Shelf(vault.Shared).Path(folder, name)
	if err != nil {
		return "", err
	}
	w.put(path, data)
	return path, w.prepareRepository()
}

func (w *Writer) withoutOwnPaths() func(string) string {
	root := w.project.Checkout.Root
	fromRoot := strings.NewReplacer(root+string(filepath.Separator), "", root, ".").Replace
	home, err := os.UserHomeDir()
	if err != nil || len(home) < 2 {
		return fromRoot
	}
	ownHome := regexp.MustCompile(regexp.QuoteMeta(home) + `([^\w-]|$)`)
	return func(s string) string { return ownHome.ReplaceAllString(fromRoot(s), "~$1") }
}

func (w *Writer) withoutHomePaths() func(string) string {
	anyHome, own := regexp.MustCompile(`(^|[^\w./-]|file://)(?:/home/|(?:/mnt/[a-z])?/Users/|[A-Za-z]:\\Users\\)[^/\\\s]+`), w.withoutOwnPaths()
	return func(s string) string { return anyHome.ReplaceAllString(own(s), "$1~") }
}

// Share keeps a conclusion and copies it into the repository, without what
// points into its author's sessions.
func (w *Writer) Share(c *vault.Conclusion) error {
	if !c.Status.Live() {
		return fmt.Errorf("%s is %s, and only a live conclusion can be shared", c.ID, c.Status)
	}
	if err := w.Keep(c); err != nil || c.Scope == vault.Shared {
		return err
	}
	data, staged := w.private[c.Path]
	if !staged {
		data, _ = disk.Read(c.Path, vault.MaxNote)
	}
	public, err := vault.ParseConclusion(data, filepath.Base(c.Path))
	if err != nil {
		return fmt.Errorf("%s: %w", c.Path, err)
	}
	return w.publishConclusion(public, vault.InProject, vault.Shared)
}

func (w *Writer) publishConclusion(public *vault.Conclusion, logs ...vault.Scope) (err error) {
	public.Session, public.Project, public.Branch, public.Commit = "", "", "", ""
	public.Author = cmp.Or(public.Author, w.project.Checkout.Author(w.ctx))
	public.Evidence = public.Evidence[:min(len(public.Evidence), sharedQuotes)]
	for i, e := range public.Evidence {
		public.Evidence[i] = vault.Evidence{Quote: text.Clip(text.Line(w.redactor.Text(e.Quote)), sharedQuoteLength), Speaker: e.Speaker, Source: e.Source}
	}
	// A check quotes the repository's files, and would break if its paths were
	// reworded. One on this machine's own paths would fail for everyone else.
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
	if public.Path, err = w.publish(vault.LiveDir, public.FileName(), public); err != nil {
		return err
	}
	public.Scope, public.Status = vault.Shared, vault.Kept
	w.changed[public.ID] = public
	w.record(vault.OpShared, public.ID, "", logs...)
	return w.shareSuccessions(public)
}

func (w *Writer) namesThisMachine(check *vault.Check) bool {
	value := string(check.Value)
	return w.withoutOwnPaths()(value) != value || w.withoutHomePaths()(value) != value && w.judge.Ignored(check.File)
}

// shareSuccessions tells the team which shared conclusions c has replaced,
// directly or through private ones in between.
func (w *Writer) shareSuccessions(c *vault.Conclusion) error {
	replaced := map[string][]string{}
	for id, state := range w.ledger {
		for _, successor := range state.SupersededBy {
			replaced[successor] = append(replaced[successor], id)
		}
	}
	seen := map[string]bool{c.ID: true}
	for next := replaced[c.ID]; len(next) > 0; next = next[1:] {
		old := w.get(next[0])
		if old == nil || seen[old.ID] {
			continue
		}
		if seen[old.ID] = true; old.Scope != vault.Shared {
			next = append(next, replaced[old.ID]...)
		} else if err := w.setStatus(old, vault.OpSuperseded, c, true); err != nil {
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
	_, err = w.publish(vault.ConceptsDir, name, &public)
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
	if _, err := w.publish(vault.WorkDir, item.ID+".md", &public); err != nil {
		return err
	}
	item.Scope = vault.Shared
	w.record(workOps[cmp.Or(item.Status, catalog.WorkOpen)], item.ID, "", vault.InProject, vault.Shared)
	return nil
}
