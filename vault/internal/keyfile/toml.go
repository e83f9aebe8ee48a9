package keyfile

import (
	"strings"

	"github.com/pelletier/go-toml/v2"

	"kedge/internal/jsonscan"
)

func parseTOML(content string) ([]any, error) {
	if strings.Contains(content, strings.Repeat("[", jsonscan.MaxDepth)) {
		return nil, jsonscan.ErrDeep
	}
	var document map[string]any
	err := toml.Unmarshal([]byte(content), &document)
	return []any{document}, err
}
