package claude

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/internal/disk"
	"kedge/internal/git"
)

const (
	mainFile       = "CLAUDE.md"
	hiddenMainFile = ".claude/CLAUDE.md"
	localFile      = "CLAUDE.local.md"
	// fallbackFile is loaded only if a project has no file of the client's own.
	fallbackFile = "AGENTS.md"
	memoryFolder = "memory"

	importDepth = 4
	maxSettings = 16 << 20
)

// Instructions implements host.Files.
func (h Host) Instructions(checkout git.Checkout) host.Instructions {
	above := foldersAbove(checkout.Root)
	fallback := !hasOwnFile(checkout.Root) && !slices.ContainsFunc(above, hasOwnFile)
	inFolder := func(dir string) []host.InstructionFile {
		files := ownFiles(dir)
		if fallback && !hasOwnFile(dir) {
			files = append(files, host.InstructionFile{Path: filepath.Join(dir, fallbackFile), Kind: host.ProjectFile})
		}
		return append(files, markdownUnder(filepath.Join(dir, ".claude", "rules"), host.RuleFile)...)
	}
	outside := []host.InstructionFile{{Path: userFile(), Kind: host.UserFile}}
	outside = append(outside, markdownUnder(filepath.Join(ConfigDir(), "rules"), host.UserFile)...)
	for _, dir := range above {
		for _, file := range inFolder(dir) {
			file.Kind = host.UserFile
			outside = append(outside, file)
		}
	}
	outside = append(outside, h.memoryNotes(checkout)...)
	return host.Instructions{InFolder: inFolder, Outside: outside, Imports: imports, ImportDepth: importDepth}
}

func foldersAbove(dir string) (above []string) {
	for dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
		above = append(above, dir)
	}
	return above
}

func userFile() string { return filepath.Join(ConfigDir(), mainFile) }

func ownFiles(dir string) []host.InstructionFile {
	return []host.InstructionFile{
		{Path: filepath.Join(dir, mainFile), Kind: host.ProjectFile},
		{Path: filepath.Join(dir, hiddenMainFile), Kind: host.ProjectFile},
		{Path: filepath.Join(dir, localFile), Kind: host.LocalFile},
	}
}

// hasOwnFile does not count the user's file, which looks like the home folder's own.
func hasOwnFile(dir string) bool {
	return slices.ContainsFunc(ownFiles(dir), func(file host.InstructionFile) bool {
		return disk.Exists(file.Path) && git.Resolve(file.Path) != git.Resolve(userFile())
	})
}

// memoryNotes lists the notes that the client keeps. All worktrees share them.
func (h Host) memoryNotes(checkout git.Checkout) []host.InstructionFile {
	dir := filepath.Join(HistoryDir(checkout.Main()), memoryFolder)
	// The shared settings come with the repository, so they may not pick a folder.
	settings := h.SettingsFiles(checkout.Root)
	for _, path := range []string{settings[0], settings[len(settings)-1]} {
		data, _ := disk.Read(path, maxSettings)
		chosen := expandHome(gjson.GetBytes(data, "autoMemoryDirectory").Str)
		if filepath.IsAbs(chosen) {
			dir = chosen
		}
	}
	return markdownUnder(dir, host.MemoryFile)
}

// markdownUnder lists the Markdown files in a folder, which may be a link, and its subfolders.
func markdownUnder(dir, kind string) (files []host.InstructionFile) {
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && !entry.IsDir() && strings.HasSuffix(name, ".md") {
			files = append(files, host.InstructionFile{Path: filepath.Join(dir, name), Kind: kind})
		}
		return nil
	})
	return files
}

func expandHome(path string) string {
	rest, found := strings.CutPrefix(path, "~/")
	if !found {
		return path
	}
	home, _ := os.UserHomeDir()
	return filepath.Join(home, rest)
}
