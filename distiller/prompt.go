package distiller

import (
	_ "embed"
	"strings"

	"kedge/internal/checkkind"
	"kedge/vault"
)

//go:embed prompt.md
var promptFile string

var prompt = strings.NewReplacer(
	"{checks}", checkkind.Usage(),
	"{types}", strings.Join(vault.ConceptTypes, "|"),
).Replace(promptFile)
