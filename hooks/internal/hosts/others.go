package hosts

import (
	"path/filepath"

	"kedge/hooks/internal/host"
)

// OtherInstructions lists the files of a folder that coding agents without a
// row here load by themselves. They need not exist.
func OtherInstructions(dir string) []host.InstructionFile {
	return []host.InstructionFile{
		{Path: filepath.Join(dir, "AGENTS.md"), Kind: host.OtherFile},
		{Path: filepath.Join(dir, "GEMINI.md"), Kind: host.OtherFile},
	}
}
