package keyfile

import (
	"bytes"
	"encoding/json"

	"github.com/tailscale/hujson"

	"kedge/internal/jsonscan"
)

func parseJSON(content string) ([]any, error) {
	if jsonscan.TooDeep(content) {
		return nil, jsonscan.ErrDeep
	}
	standard, err := hujson.Standardize([]byte(content + "\n"))
	if err != nil {
		return nil, err
	}
	var document any
	decoder := json.NewDecoder(bytes.NewReader(standard))
	decoder.UseNumber()
	err = decoder.Decode(&document)
	return []any{document}, err
}
