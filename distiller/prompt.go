package distiller

import (
	_ "embed"
	"strings"

	"kedge/internal/checkkind"
)

//go:embed prompt.md
var promptFile string

var prompt = strings.Replace(promptFile, "{checks}", checkkind.Usage(), 1)
