package keyfile

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// repeated holds the values of a name that is given more than once, in a format
// that does not say which one counts.
type repeated []any

// add gives a mapping a member, and keeps any that it has of that name.
func add(mapping map[string]any, name string, value any) {
	earlier, exists := mapping[name]
	if exists {
		value = append(occurrences(earlier), value)
	}
	mapping[name] = value
}

func occurrences(node any) repeated {
	if several, ok := node.(repeated); ok {
		return several
	}
	return repeated{node}
}

// section returns the mapping of that name in parent, which it adds if need be.
func section(parent map[string]any, name string) map[string]any {
	all := occurrences(parent[name])
	mapping, exists := all[len(all)-1].(map[string]any)
	if !exists {
		mapping = map[string]any{}
		add(parent, name, mapping)
	}
	return mapping
}

// Children returns a mapping's or a list's members by name or position.
func Children(node any) map[string]any {
	members := map[string]any{}
	switch node := node.(type) {
	case map[string]any:
		return node
	case repeated:
		return Children(node[len(node)-1])
	case []any:
		for i, value := range node {
			members[strconv.Itoa(i)] = value
		}
	}
	return members
}

// Each calls visit with the members of a node, in order of name.
func Each(node any, visit func(name string, child any)) {
	members := Children(node)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		visit(name, members[name])
	}
}

// Field is a member of a mapping as text, or empty.
func Field(node any, name string) string {
	if value, ok := Children(node)[name]; ok {
		return Spell(value)
	}
	return ""
}

// At returns the nodes at a dotted path, in which * is every member.
func At(node any, dotted string) []any {
	nodes := []any{node}
	for step := range strings.SplitSeq(dotted, ".") {
		var next []any
		for _, node := range nodes {
			Each(node, func(name string, child any) {
				if step == "*" || step == name {
					next = append(next, child)
				}
			})
		}
		nodes = next
	}
	return nodes
}
