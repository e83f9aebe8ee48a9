package codex

import (
	"os"
	"path/filepath"

	"kedge/hooks/internal/host"
	"kedge/internal/git"
)

const (
	mainFile = "AGENTS.md"
	// overrideFile is loaded in place of the main file beside it.
	overrideFile = "AGENTS.override.md"
)

// Instructions implements host.Files. The client loads nothing from above a checkout, and has no imports.
func (Host) Instructions(git.Checkout) host.Instructions {
	user := loadedIn(settingsDir(""))
	user.Kind = host.UserFile
	return host.Instructions{
		InFolder: func(dir string) []host.InstructionFile { return []host.InstructionFile{loadedIn(dir)} },
		Outside:  []host.InstructionFile{user},
	}
}

func loadedIn(dir string) host.InstructionFile {
	override := filepath.Join(dir, overrideFile)
	if info, err := os.Stat(override); err == nil && info.Size() > 0 {
		return host.InstructionFile{Path: override, Kind: host.LocalFile}
	}
	return host.InstructionFile{Path: filepath.Join(dir, mainFile), Kind: host.ProjectFile}
}
