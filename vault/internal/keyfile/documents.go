package keyfile

import (
	"slices"
	"strconv"
)

// selectors lists what a key may start with to mean one YAML document, the most exact first.
func selectors(document any, index int) (names []string) {
	mapping, isMapping := document.(map[string]any)
	if !isMapping {
		return nil
	}
	kind := Field(mapping, "kind")
	name := Field(mapping["metadata"], "name")
	if kind != "" && name != "" {
		names = append(names, kind+"."+name, kind+"/"+name)
	}
	names = append(names, name, kind, strconv.Itoa(index))
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// values returns all that a key may mean, and the positions of the documents that they are in.
func (f *File) values(key string) (values []any, documents []int) {
	for _, loose := range []bool{false, true} {
		l := lookup{file: f, loose: loose}
		for _, find := range []func(int, string) []any{l.inDocument, l.inSelected} {
			for i := range f.documents {
				if found := find(i, key); len(found) > 0 {
					values = append(values, found...)
					documents = append(documents, i)
				}
			}
			if len(values) > 0 {
				return values, documents
			}
		}
	}
	return nil, nil
}

func (l lookup) inDocument(index int, key string) []any {
	return l.find(l.file.documents[index], "", key)
}

// inSelected follows a key that starts with the document's kind, name or position.
func (l lookup) inSelected(index int, key string) []any {
	if l.file.format.family != yamlFamily {
		return nil
	}
	document := l.file.documents[index]
	bySelector := map[string]any{}
	for _, selector := range selectors(document, index) {
		bySelector[selector] = document
	}
	if isExpression(Children(Children(document)["metadata"])["name"]) {
		bySelector[otherNames] = expression{}
	}
	return l.inMapping(bySelector, "", key)
}

// selector is the most exact way to mean a document, or empty if there is none.
func (f *File) selector(index int) string {
	names := selectors(f.documents[index], index)
	if len(names) == 0 {
		return ""
	}
	return names[0]
}
