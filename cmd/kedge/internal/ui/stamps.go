package ui

import (
	"fmt"
	"path/filepath"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/watcher"
)

// folderStamp covers a folder's files, and the names in its subfolders.
func folderStamp(dir string) string { return filesStamp(dir, disk.Names(dir)) }

// ownFilesStamp covers a folder's files alone.
func ownFilesStamp(dir string) string {
	var names []string
	for _, info := range disk.Infos(dir) {
		if !info.IsDir() {
			names = append(names, info.Name())
		}
	}
	return filesStamp(dir, names)
}

func filesStamp(dir string, names []string) string {
	stamps := make([]string, len(names))
	for i, name := range names {
		stamps[i] = name + " " + disk.Stamp(filepath.Join(dir, name))
	}
	return ident.Of(stamps...)
}

// vaultStamp changes with every conclusion, concept, work item or handover that kedge or git writes.
func vaultStamp(p *vault.Project) string {
	stamp := folderStamp(p.Path("handovers"))
	for _, shelf := range p.Shelves() {
		stamp += filesStamp(shelf.Dir, []string{vault.LiveDir, vault.RetiredDir, vault.ConceptsDir, vault.WorkDir})
		stamp += folderStamp(filepath.Join(shelf.Dir, vault.LogDir))
	}
	return stamp
}

// checkoutStamp changes with the commit, the date, the files that checks and citations name,
// and those in the project's root, where most manifests are.
func checkoutStamp(p *vault.Project, checked []string) string {
	branch, commit := p.Checkout.Head()
	today := time.Now().Format(time.DateOnly)
	return branch + commit + today + folderStamp(p.Checkout.Root) + filesStamp(p.Checkout.Root, checked)
}

func anchorStamp(p *vault.Project) string { return folderStamp(p.Path("anchors")) }

// activityStamp changes when the pipeline captures, spends, injects or fails, and
// each minute, which renews ages and whatever else has no stamp.
func activityStamp(p *vault.Project) string {
	folders := anchorStamp(p) + folderStamp(p.Path()) + folderStamp(p.Path("state")) + folderStamp(p.Home.Path())
	return fmt.Sprint(folders, watcher.Running(p.Home), time.Now().Unix()/60)
}
