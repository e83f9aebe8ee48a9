package keyfile

import (
	"strings"

	"kedge/internal/lazy"

	"github.com/joho/godotenv"
)

var (
	envName    = lazy.Regexp(`^[ \t]*(?:export[ \t]+)?([\pL\pN_.-]+)[ \t]*[=:]`)
	envQuoted  = lazy.Regexp(`^[ \t]*("(?:[^"\\]|\\(?s:.))*"|'[^']*')[ \t]*(?:#.*)?(?:\n|$)`)
	envComment = lazy.Regexp(`[ \t]#.*`)
	envWord    = lazy.Regexp(`[\pL\pN_.-]+`)
)

// parseEnv finds where each variable ends by itself, because the library gives
// up on the whole file at the first line that it cannot read.
func parseEnv(content string) ([]any, error) {
	document := map[string]any{}
	isScript := false
	for content != "" {
		line, next, _ := strings.Cut(content, "\n")
		name, value, rest := cutVariable(content)
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case name == "":
			// A bare NAME takes its value from outside, and a line of shell may set any name in it.
			words := envWord().FindAllString(envComment().ReplaceAllString(line, ""), -1)
			for _, word := range words {
				document[word] = expression{likely: document[word]}
			}
			isScript = isScript || strings.HasSuffix(trimmed, "then") || strings.HasPrefix(trimmed, "case ")
		case isScript:
			// Which branch runs is not known.
			add(document, name, value)
			next = rest
		default:
			document[name] = value
			next = rest
		}
		content = next
	}
	return []any{document}, nil
}

// cutVariable reads the variable at the start of content. name is empty if there is none.
func cutVariable(content string) (name string, value any, rest string) {
	line, rest, _ := strings.Cut(content, "\n")
	start := envName().FindStringSubmatch(line)
	if start == nil {
		return "", nil, ""
	}
	written := strings.TrimSpace(envComment().ReplaceAllString(line[len(start[0]):], ""))
	if !strings.HasPrefix(written, `"`) && !strings.HasPrefix(written, "'") {
		return start[1], written, rest
	}
	content = content[len(start[0]):]
	quoted := envQuoted().FindStringSubmatch(content)
	if quoted == nil {
		return start[1], expression{}, rest
	}
	return start[1], unquoteEnv(quoted[1]), content[len(quoted[0]):]
}

func unquoteEnv(quoted string) any {
	if quoted[0] == '\'' || !strings.Contains(quoted, `\`) {
		return quoted[1 : len(quoted)-1]
	}
	// The library would fill in $NAME, and misreads an escape before the closing quote.
	hide := strings.NewReplacer("$", "\uE000", `\"`, "\uE001", `\\`, "\uE002")
	show := strings.NewReplacer("\uE000", "$", "\uE001", `"`, "\uE002", `\`)
	variables, err := godotenv.Unmarshal("NAME=" + hide.Replace(quoted))
	if err != nil {
		return expression{}
	}
	return show.Replace(variables["NAME"])
}
