package keyfile

import (
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"kedge/internal/jsonscan"
	"kedge/internal/lazy"
)

// maxAliased bounds, roughly in bytes, what a file's aliases may expand to.
const maxAliased = 8 << 20

var (
	errAliases  = errors.New("its aliases expand to more than the limit of 8 MiB")
	errTemplate = errors.New("it is a template, and is YAML only once that is filled in")
)

// parseYAML works from the library's nodes, because its decoder loses how a
// number was written, what was quoted and tagged, and refuses a repeated key.
func parseYAML(content string) (documents []any, err error) {
	decoder := yaml.NewDecoder(strings.NewReader(content))
	var reader yamlReader
	for {
		var node yaml.Node
		err := decoder.Decode(&node)
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil && templateLine().MatchString(content):
			return nil, errTemplate
		case err != nil:
			return nil, err
		}
		document := reader.value(node.Content[0], 0)
		if reader.err != nil {
			return nil, reader.err
		}
		if document != nil {
			documents = append(documents, document)
		}
	}
}

var templateLine = lazy.Regexp(`(?m)(^|: |- )\s*(\{\{|\{%|<%)`)

type yamlReader struct {
	// aliases counts those that are being expanded, and aliased the size of all so far.
	aliases, aliased int
	err              error
}

func (r *yamlReader) value(node *yaml.Node, depth int) any {
	if r.aliases > 0 {
		r.aliased += 32 + len(node.Value)
	}
	switch {
	case r.aliased > maxAliased:
		r.err = errAliases
	case depth > jsonscan.MaxDepth:
		r.err = jsonscan.ErrDeep
	}
	if r.err != nil {
		return nil
	}
	value := r.untagged(node, depth+1)
	if node.Style&yaml.TaggedStyle != 0 && !slices.Contains(standardTags, node.Tag) {
		return tagged(node, value)
	}
	return value
}

var standardTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!map", "!!seq"}

func (r *yamlReader) untagged(node *yaml.Node, depth int) any {
	switch node.Kind {
	case yaml.AliasNode:
		r.aliases++
		value := r.value(node.Alias, depth)
		r.aliases--
		return value
	case yaml.MappingNode:
		return r.mapping(node, depth)
	case yaml.SequenceNode:
		list := make([]any, len(node.Content))
		for i, item := range node.Content {
			list[i] = r.value(item, depth)
		}
		return list
	}
	return yamlScalar(node)
}

func (r *yamlReader) mapping(node *yaml.Node, depth int) any {
	mapping := make(map[string]any, len(node.Content)/2)
	var merged []any
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		value := r.value(pair[1], depth)
		switch {
		case key.Kind == yaml.MappingNode:
			// This is how YAML reads a template's {{ name }}.
			return expression{}
		case key.Tag == "!!merge":
			sources, isList := value.([]any)
			if !isList {
				sources = []any{value}
			}
			merged = append(merged, sources...)
		case key.Kind == yaml.ScalarNode:
			add(mapping, key.Value, value)
		default:
			add(mapping, Spell(r.value(key, depth)), value)
		}
	}
	for _, source := range merged {
		merge(mapping, source)
	}
	return mapping
}

// merge gives a mapping the members of source that it lacks.
func merge(mapping map[string]any, source any) {
	members, isMapping := source.(map[string]any)
	if !isMapping {
		mapping[otherNames] = expression{}
	}
	for name, value := range members {
		if _, exists := mapping[name]; !exists {
			mapping[name] = value
		}
	}
}

func yamlScalar(node *yaml.Node) any {
	switch node.ShortTag() {
	case "!!null":
		return nil
	case "!!bool":
		return strings.EqualFold(node.Value, "true")
	case "!!int", "!!float":
		return number(node.Value)
	}
	if node.Style == 0 && truthOf(node.Value) != "" {
		return truthWord(node.Value)
	}
	return node.Value
}

// tagged is a value such as !Ref Name, whose meaning is up to the program that reads it.
func tagged(node *yaml.Node, value any) expression {
	if node.Kind != yaml.ScalarNode {
		return expression{likely: value}
	}
	return expression{text: node.Tag + " " + node.Value, likely: value}
}
