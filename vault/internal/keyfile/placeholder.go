package keyfile

import (
	"strings"

	"kedge/internal/lazy"
)

var (
	// placeholder matches what a shell, a template or a build fills in: $NAME, ${NAME},
	// $(NAME), {{ name }}, <%= name %>, #{name}, %(name)s, %name%, @name@ and tox's {env:NAME}.
	placeholder = lazy.Regexp(`\$[{(A-Za-z_]|\{[{%\[]|<%|[#%]\{|%\(|%[A-Za-z_][\w.():]{2,}%|@[\w.-]+@|\{env:`)
	withDefault = lazy.Regexp(`\$\{[\w.-]+?(?::-|:=|:|-)([^{}]*)\}`)
)

func hasPlaceholder(text string) bool {
	return strings.ContainsAny(text, "${%@") && placeholder().MatchString(text)
}

// withDefaults is what ${WORKERS:-1} comes to when nothing is set.
func withDefaults(text string) string { return withDefault().ReplaceAllString(text, "$1") }

// samePlaceholders reports whether two texts differ only as $A does from ${ A }.
func samePlaceholders(a, b string) bool {
	plain := strings.NewReplacer("{", "", "}", "", " ", "", `"`, "", "'", "")
	return plain.Replace(a) == plain.Replace(b)
}

// isReference reports whether a mapping stands for a value that is elsewhere, as
// in JSON Schema and CloudFormation.
func isReference(mapping map[string]any) bool {
	if len(mapping) == 1 {
		for name := range mapping {
			return name == "$ref" || name == "Ref" || strings.HasPrefix(name, "Fn::")
		}
	}
	return mapping["$ref"] != nil
}
