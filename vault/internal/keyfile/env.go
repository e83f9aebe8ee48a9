package keyfile

import (
	"errors"
	"strings"

	"github.com/joho/godotenv"
)

func parseEnv(content string) ([]any, error) {
	// The parser would fill in $NAME from kedge's own environment.
	const dollar = "\uE000"
	variables, err := godotenv.Unmarshal(strings.ReplaceAll(content, "$", dollar))
	if err != nil {
		// Its message quotes the rest of the file.
		return nil, errors.New("a line is not NAME=value")
	}
	document := map[string]any{}
	for name, value := range variables {
		document[name] = strings.ReplaceAll(value, dollar, "$")
	}
	return []any{document}, nil
}
