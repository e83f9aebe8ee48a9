package keyfile

// Settings calls visit with each literal outside a list, under a key that means it and nothing else.
func (f *File) Settings(visit func(key, value string)) {
	// Asking again for each of many documents would take time with the square of their number.
	meanings := map[string]int{}
	for _, document := range f.documents {
		flatten(document, "", func(key, _ string) { meanings[key]++ })
	}
	for i, document := range f.documents {
		alone := &File{files: f.files, name: f.name, format: f.format, documents: []any{document}}
		selector := f.selector(i)
		flatten(document, "", func(key, value string) {
			// A name with dots may hide the same path through several names.
			if alone.Compare(key, value).Match != Same {
				return
			}
			switch {
			case meanings[key] == 1:
				visit(key, value)
			case len(f.documents) > 1:
				visit(selector+"."+key, value)
			}
		})
	}
}

func flatten(node any, key string, visit func(key, value string)) {
	switch node := node.(type) {
	case map[string]any:
		Each(node, func(name string, child any) {
			switch {
			case name == "", name == otherNames:
			case key == "":
				flatten(child, name, visit)
			default:
				flatten(child, key+"."+name, visit)
			}
		})
	case repeated:
		for _, each := range node {
			flatten(each, key, visit)
		}
	case []any, nil, expression:
	default:
		if key != "" {
			visit(key, Spell(node))
		}
	}
}
