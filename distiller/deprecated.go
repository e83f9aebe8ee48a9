package distiller

// instructions keeps a Distiller working as released for a caller that does not set Instructions.
func (d Distiller) instructions() []string {
	if d.Instructions == nil {
		return []string{"CLAUDE.md", ".claude/CLAUDE.md"}
	}
	return d.Instructions
}
