package keyfile

import (
	"slices"
	"strings"

	"kedge/internal/lazy"
)

// These are written either as a mapping or as a list of NAME=value.
var environments = []string{"environment", "env", "labels", "args", "annotations", "sysctls"}

// inherited is the value of a variable that is only named, and so comes from outside.
var inherited = expression{text: "null"}

var positionalKey = lazy.Regexp(`^(.+)(?:\.\d+|\[\d+\])$`)

func isEnvironment(name string) bool { return slices.Contains(environments, name) }

// itemName is what an item of a list is called: the NAME of NAME=value, or a mapping's name.
func itemName(item any) string {
	switch item := item.(type) {
	case string:
		name, _, _ := strings.Cut(item, "=")
		return name
	case map[string]any:
		// Terraform tells providers apart by alias.
		for _, field := range []string{"name", "alias"} {
			if name, exists := item[field]; exists {
				return Spell(name)
			}
		}
	}
	return ""
}

// itemValue is what the name of an item stands for.
func itemValue(item any) any {
	if text, isText := item.(string); isText {
		if _, value, hasValue := strings.Cut(text, "="); hasValue {
			return value
		}
		return inherited
	}
	fields := Children(item)
	value, hasValue := fields["value"]
	switch {
	case hasValue:
		return value
	case fields["valueFrom"] != nil:
		return expression{}
	case len(fields) == 1:
		return ""
	}
	return item
}

// inItem follows a step into an item of a list, if the item has that name.
func (l lookup) inItem(item any, step step) []any {
	if step.name == "" || itemName(item) != step.name {
		return nil
	}
	if step.rest == "" {
		return []any{itemValue(item)}
	}
	return l.find(item, step.name, step.rest)
}

func mayHaveAnyName(item any) bool {
	return isExpression(item) || isExpression(Children(item)["name"]) || hasPlaceholder(itemName(item))
}

// asEnvironment turns a list of variables into a mapping.
func asEnvironment(list []any) (mapping map[string]any, ok bool) {
	mapping = map[string]any{}
	for _, item := range list {
		if itemName(item) == "" {
			return nil, false
		}
		add(mapping, itemName(item), itemValue(item))
	}
	return mapping, true
}

// byName turns a check that environment.0 is NAME=value into one that environment.NAME is value.
func byName(key, want string) (namedKey, value string, ok bool) {
	list := positionalKey().FindStringSubmatch(key)
	name, value, hasValue := strings.Cut(want, "=")
	if list == nil || !hasValue || !isEnvironment(list[1][strings.LastIndexByte(list[1], '.')+1:]) {
		return "", "", false
	}
	return list[1] + "." + name, value, true
}
