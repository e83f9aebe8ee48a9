package keyfile

import (
	"slices"
	"strings"
)

// otherNames is the member of a mapping that answers for the names that it lacks:
// INI's [DEFAULT] section, or an expression if some names are computed.
const otherNames = "\x00"

// lookup follows a key through a file's trees.
type lookup struct {
	file *File
	// loose is true on a second try, which takes other spellings of a name, and
	// allows that the key may be in a part that cannot be read.
	loose bool
}

// find returns every value that a key may mean. parent is the name that led to node.
func (l lookup) find(node any, parent, key string) []any {
	if key == "" {
		return slices.Clone(occurrences(node))
	}
	switch node := node.(type) {
	case repeated:
		return l.inRepeated(node, parent, key)
	case map[string]any:
		return l.inMapping(node, parent, key)
	case []any:
		return l.inList(node, key)
	case expression:
		return l.inExpression(node, parent, key)
	}
	if text, isText := node.(string); isText && hasPlaceholder(text) {
		return l.unknown()
	}
	return l.only(node, parent, key)
}

// unknown is the answer from a part that cannot be read. It waits for the second
// try, so that it does not hide a value that is plainly there.
func (l lookup) unknown() []any {
	if !l.loose {
		return nil
	}
	return []any{expression{}}
}

// only lets position 0 mean a block or an INI key that is no longer repeated.
func (l lookup) only(node any, parent, key string) []any {
	family := l.file.format.family
	for _, step := range stepsOf(key) {
		if step.name == "0" && (family == hclFamily || family == iniFamily) {
			return l.find(node, parent, step.rest)
		}
	}
	return nil
}

// inRepeated follows a key into each value, unless it chooses one by its position or name.
func (l lookup) inRepeated(all repeated, parent, key string) (values []any) {
	if startsWithPosition(key) && !slices.ContainsFunc(all, isList) {
		// A dynamic block may stand for any number of them.
		if slices.ContainsFunc(all, isExpression) {
			return l.unknown()
		}
		return l.inList(all, key)
	}
	for _, node := range all {
		values = append(values, l.find(node, parent, key)...)
	}
	switch {
	case len(values) == 0:
		return l.inList(all, key)
	case slices.ContainsFunc(all, isExpression):
		// It may have the key too, so the others do not settle it.
		return append(values, expression{})
	}
	return values
}

func isList(node any) bool {
	_, is := node.([]any)
	return is
}

func isExpression(node any) bool {
	_, is := node.(expression)
	return is
}

func (l lookup) inMapping(mapping map[string]any, parent, key string) []any {
	for _, step := range stepsOf(key) {
		var values []any
		for _, child := range l.members(mapping, step.name) {
			if child == nil && step.rest == "" && isEnvironment(parent) {
				child = inherited
			}
			values = append(values, l.find(child, step.name, step.rest)...)
		}
		if len(values) > 0 {
			return values
		}
	}
	if values := l.asOneItem(mapping, parent, key); len(values) > 0 || !l.loose {
		return values
	}
	if mayHideNames(mapping) || isEnvironment(parent) && startsWithPosition(key) {
		return l.unknown()
	}
	if others, exists := mapping[otherNames]; exists {
		return unsettled(l.find(others, parent, key))
	}
	return nil
}

// asOneItem lets a key that chose among repeated blocks find the last one left.
func (l lookup) asOneItem(mapping map[string]any, parent, key string) []any {
	if l.file.format.family != hclFamily || !l.loose {
		return nil
	}
	for _, step := range stepsOf(key) {
		if step.name == "0" {
			return l.find(mapping, parent, step.rest)
		}
		if values := l.inItem(mapping, step); len(values) > 0 && step.rest != "" {
			return values
		}
	}
	return nil
}

func (l lookup) members(mapping map[string]any, name string) (children []any) {
	if child, exists := mapping[name]; exists {
		return []any{child}
	}
	if l.loose {
		Each(mapping, func(other string, child any) {
			if l.sameName(name, other) {
				children = append(children, child)
			}
		})
	}
	return children
}

func (l lookup) sameName(a, b string) bool {
	switch l.file.format.family {
	case iniFamily:
		a = strings.ReplaceAll(a, "-", "_")
		b = strings.ReplaceAll(b, "-", "_")
	case yamlFamily:
		// A tool that rewrites a workflow may turn its key "on" into "true".
		if truthOf(a) != "" {
			return truthOf(a) == truthOf(b)
		}
	}
	return strings.EqualFold(a, b)
}

func mayHideNames(mapping map[string]any) bool {
	for name := range mapping {
		// Names such as $schema and $id are only names.
		if hasPlaceholder(name) && strings.ContainsAny(name, "{%(") {
			return true
		}
	}
	return isReference(mapping)
}

func startsWithPosition(key string) bool {
	return slices.ContainsFunc(stepsOf(key), func(step step) bool {
		_, isPosition := position(step.name)
		return isPosition
	})
}

func (l lookup) inList(list []any, key string) []any {
	for _, step := range stepsOf(key) {
		index, isPosition := position(step.name)
		if isPosition && index < len(list) {
			return l.find(list[index], step.name, step.rest)
		}
		var values []any
		for _, item := range list {
			values = append(values, l.inItem(item, step)...)
		}
		if len(values) > 0 {
			return values
		}
	}
	if !startsWithPosition(key) && slices.ContainsFunc(list, mayHaveAnyName) {
		return l.unknown()
	}
	return nil
}

func (l lookup) inExpression(node expression, parent, key string) []any {
	if value, found := l.file.local(node); found {
		return l.find(value, parent, key)
	}
	if values := l.find(node.likely, parent, key); len(values) > 0 {
		return unsettled(values)
	}
	return l.unknown()
}

// unsettled marks values as likely, but not certain.
func unsettled(values []any) []any {
	for i, value := range values {
		values[i] = expression{likely: value}
	}
	return values
}
