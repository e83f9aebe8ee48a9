package keyfile

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

func parseYAML(content string) (documents []any, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		var document any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return documents, nil
		}
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
}
