package cli

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"kedge/cmd/kedge/internal/documents"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
	"kedge/vault"
)

// importAccount says what became of each document.
type importAccount struct {
	Filed   []documents.Outcome `json:"filed,omitempty"`
	LeftOut []documents.Outcome `json:"left_out,omitempty"`
	// RecordFolders have records that were not asked for.
	RecordFolders []string `json:"record_folders,omitempty"`
}

// summary is import's JSON.
func (c *importCommand) summary() any {
	return struct {
		importTotals
		importAccount
	}{c.total, c.account}
}

// leaveOut notes the files that are not read. Those of no known kind matter only beside documents.
func (a *importAccount) leaveOut(w *workspace.Workspace, found *importSources) {
	folders := map[string]bool{}
	for _, d := range found.documents {
		folders[filepath.Dir(d.Path)] = true
	}
	for _, path := range found.others {
		if folders[filepath.Dir(path)] || documents.IsRecordFolder(filepath.Base(filepath.Dir(path))) {
			found.leaveOut(path, "it is not Markdown, AsciiDoc or reStructuredText")
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found.leftOut)) {
		outcome := documents.Outcome{Path: path, Remarks: []string{found.leftOut[path]}}
		if rel, inside := w.Project.Checkout.Relative(path); inside {
			outcome.Path = rel
		}
		a.LeftOut = append(a.LeftOut, outcome)
	}
}

func (c *importCommand) count(outcomes []documents.Outcome) {
	c.total.Documents += len(outcomes)
	for _, outcome := range outcomes {
		if outcome.New {
			c.total.Conclusions++
		}
		if outcome.ID == "" {
			c.account.LeftOut = append(c.account.LeftOut, outcome)
			continue
		}
		if c.dryRun && outcome.New {
			outcome.ID = ""
		}
		c.account.Filed = append(c.account.Filed, outcome)
	}
}

func (c *importCommand) sayAccount() {
	filed := "Filed"
	left := "Left out"
	if c.dryRun {
		filed = "Would file"
		left = "Would leave out"
	}
	if c.total.Documents > 0 {
		c.say("%s %s from %s.", filed, text.Count(c.total.Conclusions, "new conclusion"),
			text.Count(c.total.Documents, "document"))
	}
	for _, status := range []vault.Status{vault.Kept, vault.Unreviewed, vault.Superseded, vault.Dropped} {
		group := slices.DeleteFunc(slices.Clone(c.account.Filed), func(o documents.Outcome) bool {
			return o.Status != status
		})
		c.sayFiles(fmt.Sprintf("%d %s:", len(group), status), group)
	}
	c.sayFiles(fmt.Sprintf("%s %s:", left, text.Count(len(c.account.LeftOut), "file")), c.account.LeftOut)
	c.sayOffers()
}

// sayFiles names each file once, however many notes it gave.
func (c *importCommand) sayFiles(heading string, outcomes []documents.Outcome) {
	if len(outcomes) == 0 {
		return
	}
	c.say("%s", heading)
	remarks := map[string][]string{}
	for _, outcome := range outcomes {
		remarks[outcome.Path] = append(remarks[outcome.Path], outcome.Remarks...)
	}
	for _, path := range slices.Sorted(maps.Keys(remarks)) {
		c.say("  %s", text.Line(strings.TrimSuffix(path+": "+strings.Join(remarks[path], "; "), ": ")))
	}
}
