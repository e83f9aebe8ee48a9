package check

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/vault"
	"kedge/vault/catalog"
	"kedge/vault/internal/cite"
	"kedge/vault/internal/source"
)

// citingTime bounds a command's search for the citations of older conclusions.
const citingTime = 20 * time.Second

// trees are the places in which citations are looked for.
type trees struct {
	present *cite.Tree
	// past is the commit that was last asked for. Callers go through commits in order.
	past    *cite.Tree
	commit  string
	digests cite.Digests
	blobs   *git.Blobs
	spent   time.Duration
	remarks []string
	// settings name the files of which nothing is cited.
	settings lean.Capture
}

// tree returns the judged files, or those of a commit. The caller closes j.trees.blobs.
func (j *Judge) tree(commit string) *cite.Tree {
	t := j.trees
	if commit == "" {
		if t.present == nil {
			t.present = cite.NewTree(j.files, t.digests)
		}
		return t.present
	}
	if t.commit != commit {
		files := source.Snapshot(j.ctx, j.project.Checkout, commit, t.blobs)
		files.CacheDir = j.files.CacheDir
		t.past = cite.NewTree(files, t.digests)
		t.commit = commit
	}
	return t.past
}

func newTrees(ctx context.Context, checkout git.Checkout) *trees {
	return &trees{digests: cite.Digests{}, blobs: checkout.Blobs(ctx)}
}

func (j *Judge) remark(words string) {
	if words = shown(words); words != "" && !slices.Contains(j.trees.remarks, words) {
		j.trees.remarks = append(j.trees.remarks, words)
	}
}

// Remarks say what kept the search for citations from being complete.
func (j *Judge) Remarks() []string { return j.trees.remarks }

// Exclude keeps what is in excluded files out of the citations that are found from now on.
func (j *Judge) Exclude(settings lean.Capture) { j.trees.settings = settings }

func (j *Judge) citationsIn(tree *cite.Tree, c *vault.Conclusion) []vault.Citation {
	passage := cite.Passage{Text: c.Wording(), Files: c.Files}
	for _, rejected := range c.Rejected {
		// Rules may give a whole sentence as the option, and that names more than what lost.
		if len(strings.Fields(rejected.Option)) <= 6 {
			passage.Rejected = append(passage.Rejected, rejected.Option)
		}
	}
	citations := slices.DeleteFunc(tree.Cite(passage), func(c vault.Citation) bool {
		return c.File != "" && j.excluded(c.File, j.trees.settings)
	})
	if c.Kind == vault.DeadEnd {
		// What was tried is expected to go. The values and versions that ruled it out are not.
		citations = slices.DeleteFunc(citations, func(c vault.Citation) bool { return c.Value == "" })
	}
	return citations
}

// Cite finds what a conclusion's words name in the checkout. If that takes until
// stop, the conclusion keeps what was found and stays uncited, for the watcher to finish.
func (j *Judge) Cite(c *vault.Conclusion, stop time.Time) {
	j.files.Until(stop, func() {
		tree := j.tree("")
		c.SetCitations(j.citationsIn(tree, c))
		if j.files.Late() || tree.Err() != nil {
			c.Cited = ""
		}
	})
}

// citeLater gives a conclusion the citations that it was written without, or that
// its edited words call for. A hook only drops those that it no longer names.
func (j *Judge) citeLater(c *vault.Conclusion) {
	j.project.LoadCitations(c)
	if c.IsCited() {
		return
	}
	named := slices.DeleteFunc(slices.Clone(c.Citations), func(citation vault.Citation) bool {
		return !cite.Named(citation, c.Wording())
	})
	c.Citations = named
	if j.hurried() || j.past {
		return
	}
	if j.trees.spent > citingTime {
		j.remark("older notes are still being searched for what they name: `kedge watch --once` goes on with that")
		return
	}
	began := time.Now()
	defer j.trees.blobs.Close()
	tree := j.tree(j.writtenAt(c))
	found := j.citationsIn(tree, c)
	j.trees.spent += time.Since(began)
	if j.ctx.Err() != nil || tree.Err() != nil {
		j.remark(fmt.Sprint("what some notes name is not known: ", cmp.Or(j.ctx.Err(), tree.Err())))
		return
	}
	for _, citation := range found {
		if !slices.ContainsFunc(named, func(known vault.Citation) bool { return known.Name == citation.Name }) {
			named = append(named, citation)
		}
	}
	c.SetCitations(named)
	if disk.Exists(j.project.Path()) {
		j.project.Home.Report("citations", j.project.SaveCitations(c))
	}
}

// writtenAt returns the commit at which a conclusion's words were written, or ""
// if they are as new as the working tree.
func (j *Judge) writtenAt(c *vault.Conclusion) string {
	if c.Scope == vault.Shared {
		name := path.Join(".kedge", vault.LiveDir, filepath.Base(c.Path))
		return cmp.Or(j.history.Touching("", name)...)
	}
	if c.Cited != "" || c.Commit == "" {
		return ""
	}
	return j.history.OrBefore(c.Commit, c.Created.Time)
}

// CatchUp finds the citations of the live conclusions that have none yet, and
// reports whether the catalog needs to be refreshed for them.
func (j *Judge) CatchUp(cat *catalog.Catalog) bool {
	var uncited []*vault.Conclusion
	for _, id := range cat.Uncited() {
		if c := j.get(id); c != nil && !j.fromAnotherProject(c) {
			uncited = append(uncited, c)
		}
	}
	slices.SortFunc(uncited, func(a, b *vault.Conclusion) int { return cmp.Compare(a.Commit, b.Commit) })
	for _, c := range uncited {
		j.citeLater(c)
	}
	return len(uncited) > 0
}
