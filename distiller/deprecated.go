package distiller

import (
	"context"
	"path/filepath"

	"kedge/internal/instruction"
)

// instructions keeps a Distiller working as released for a caller that does not set Instructions.
func (d Distiller) instructions(ctx context.Context, root string) (files []instruction.File) {
	if d.Instructions != nil {
		return d.Instructions(ctx, root)
	}
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md"} {
		path := filepath.Join(root, name)
		// A link could lead out of the project.
		if target, err := filepath.EvalSymlinks(path); err == nil && target == path {
			files = append(files, instruction.File{Path: path, Kind: "project"})
		}
	}
	return files
}
