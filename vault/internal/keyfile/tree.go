package keyfile

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Children returns a mapping's or a list's members by name or position.
func Children(node any) map[string]any {
	members := map[string]any{}
	switch node := node.(type) {
	case map[string]any:
		return node
	case map[any]any:
		for name, value := range node {
			members[fmt.Sprint(name)] = value
		}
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

// Lookup follows a dotted key. A name may itself hold dots, and is matched in
// another letter case only when it is not there as written.
func Lookup(node any, key string) (any, bool) {
	members := Children(node)
	for end := len(key); end > 0; end = strings.LastIndexByte(key[:end], '.') {
		child, ok := members[key[:end]]
		if !ok {
			for _, name := range slices.Sorted(maps.Keys(members)) {
				if strings.EqualFold(name, key[:end]) {
					child = members[name]
					ok = true
				}
			}
		}
		if ok && end == len(key) {
			return child, true
		} else if ok {
			if value, found := Lookup(child, key[end+1:]); found {
				return value, true
			}
		}
	}
	return nil, false
}

// Flatten calls visit with each scalar outside a list and its dotted key.
func Flatten(node any, key string, visit func(key, value string)) {
	switch node.(type) {
	case map[string]any, map[any]any:
		members := Children(node)
		for _, name := range slices.Sorted(maps.Keys(members)) {
			Flatten(members[name], strings.TrimPrefix(key+"."+name, "."), visit)
		}
	case []any, nil:
	default:
		visit(key, Spell(node))
	}
}
