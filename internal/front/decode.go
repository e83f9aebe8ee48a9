package front

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
)

const (
	// The library compares each key of a mapping with every other, so it is given no more than these at once.
	keysAtOnce = 32
	// Aliases may add this many bytes to a front matter.
	maxAliased = 64 << 10
)

// decode is root.Decode in time and memory that are linear in the source.
func decode(root *yaml.Node, meta any) error {
	aliases := expansion{sizes: map[*yaml.Node]int{}}
	if _, err := aliases.measure(root); err != nil {
		return err
	}
	splitMappings(root)
	return tidy(root.Decode(meta))
}

// expansion measures what aliases add. The library's own guard counts nodes and
// not their sizes, and starts afresh in every type that decodes itself.
type expansion struct {
	// sizes has the anchors that are complete, with their aliases expanded.
	sizes map[*yaml.Node]int
	added int
}

func (e *expansion) measure(node *yaml.Node) (size int, err error) {
	if node.Kind == yaml.AliasNode {
		size, complete := e.sizes[node.Alias]
		e.added += size
		if !complete || e.added > maxAliased {
			return 0, fmt.Errorf("line %d: aliases add more than the limit of %d KiB: write the values out",
				node.Line, maxAliased>>10)
		}
		return size, nil
	}
	size = 1 + len(node.Value)
	for _, child := range node.Content {
		childSize, err := e.measure(child)
		if err != nil {
			return 0, err
		}
		size += childSize
	}
	if node.Anchor != "" {
		e.sizes[node] = size
	}
	return size, nil
}

// splitMappings turns each large mapping into a merge of small ones, which means the same. Of one
// that repeats a key it keeps only those two, since the library would report every pair of them.
func splitMappings(node *yaml.Node) {
	for _, child := range node.Content {
		splitMappings(child)
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	if twins := repeatedKey(node); twins != nil {
		node.Content = twins
		return
	}
	if len(node.Content) <= 2*keysAtOnce {
		return
	}
	// A mapping's own keys win over those that it merges in, so those come last.
	var own, merged []*yaml.Node
	for pair := range slices.Chunk(node.Content, 2) {
		if pair[0].Tag == "!!merge" {
			merged = pair
		} else {
			own = append(own, pair...)
		}
	}
	parts := &yaml.Node{Kind: yaml.SequenceNode, Line: node.Line}
	for part := range slices.Chunk(append(own, merged...), 2*keysAtOnce) {
		parts.Content = append(parts.Content, &yaml.Node{Kind: yaml.MappingNode, Line: node.Line, Content: part})
	}
	node.Content = []*yaml.Node{{Kind: yaml.ScalarNode, Tag: "!!merge", Value: "<<"}, parts}
}

// repeatedKey returns the first two pairs of a mapping that have the same key, or nil.
func repeatedKey(mapping *yaml.Node) []*yaml.Node {
	type key struct {
		kind  yaml.Kind
		value string
	}
	first := map[key][]*yaml.Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		k := key{pair[0].Kind, pair[0].Value}
		if first[k] != nil {
			return slices.Concat(first[k], pair)
		}
		first[k] = pair
	}
	return nil
}
