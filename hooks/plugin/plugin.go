// Package plugin is the Claude Code plugin. The installer uses the same skills.
package plugin

import "embed"

// Skills holds skills/NAME/SKILL.md.
//
//go:embed skills
var Skills embed.FS
