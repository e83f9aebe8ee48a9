// Package portable has kedge's skills for hosts that put no arguments into a
// skill's text. They name no host's tools or files.
package portable

import "embed"

// Skills holds skills/NAME/SKILL.md.
//
//go:embed skills
var Skills embed.FS
