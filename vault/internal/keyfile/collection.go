package keyfile

import "slices"

// compareCollection compares a list or a mapping with one that a check spells out.
func (f *File) compareCollection(value any, want string) Match {
	wanted := f.parseWanted(want)
	list, isList := value.([]any)
	wantedList, wantsList := wanted.([]any)
	if isList && wantsList {
		return f.compareLists(list, wantedList)
	}
	mapping, isMapping := asMapping(value)
	wantedMapping, wantsMapping := asMapping(wanted)
	switch {
	case isMapping && wantsMapping:
		return f.compareMappings(mapping, wantedMapping)
	case isReference(mapping):
		return Unknown
	}
	return Different
}

// parseWanted reads a check's text as HCL where the file is, and otherwise as YAML or JSON.
func (f *File) parseWanted(want string) any {
	if f.format.family == hclFamily {
		if node := parseHCLValue(want); node != nil {
			return hclSource(want).value(node)
		}
	}
	documents, _ := parseYAML(want)
	if len(documents) != 1 {
		return nil
	}
	return documents[0]
}

func asMapping(node any) (mapping map[string]any, ok bool) {
	if list, isList := node.([]any); isList {
		return asEnvironment(list)
	}
	mapping, ok = node.(map[string]any)
	return mapping, ok
}

func (f *File) compareLists(list, wanted []any) Match {
	if len(list) != len(wanted) {
		// A tag such as GitLab's !reference may stand for any number of items.
		if f.format.family == yamlFamily && slices.ContainsFunc(list, isExpression) {
			return Unknown
		}
		return Different
	}
	match := Same
	for i, item := range list {
		match = min(match, f.compare(item, Spell(wanted[i])))
	}
	return match
}

func (f *File) compareMappings(mapping, wanted map[string]any) Match {
	match := sameIf(len(mapping) == len(wanted))
	for name, wantedValue := range wanted {
		value, exists := mapping[name]
		if exists {
			match = min(match, f.compare(value, Spell(wantedValue)))
		} else {
			match = Different
		}
	}
	_, hasOthers := mapping[otherNames]
	if match == Different && (hasOthers || mayHideNames(mapping)) {
		return Unknown
	}
	return match
}
