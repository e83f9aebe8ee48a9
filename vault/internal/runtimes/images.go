package runtimes

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/vault/internal/code"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// image makes a pin of a reference such as host:5000/team/name:tag@digest. The pin
// has no name if a variable stands in the name's place.
func image(reference string) Pin {
	reference, digest, _ := strings.Cut(reference, "@")
	name := reference
	tag := ""
	colon := strings.LastIndexByte(reference, ':')
	if colon > strings.LastIndexByte(reference, '/') {
		name = reference[:colon]
		tag = reference[colon+1:]
	}
	if name == "" || strings.ContainsAny(path.Base(name), "${") {
		return Pin{Written: reference}
	}
	if tag == "" && digest != "" {
		return Pin{Name: Name(name), Written: "by digest"}
	}
	return exact(Name(name), cmp.Or(tag, "latest"))
}

// variablePattern matches $NAME, ${NAME} and an innermost ${NAME:-word}.
var variablePattern = lazy.Regexp(`\$(?:(\w+)|\{(\w+)(?::?([-+?])([^{}]*))?\})`)

// expand fills in variables. One without a value is left as $NAME.
func expand(s string, values map[string]string) string {
	// A default may be a variable itself.
	const maxDepth = 3
	// Variables that each name the one before twice would grow without bound.
	const maxLength = 1000
	for depth := 0; depth < maxDepth && len(s) < maxLength; depth++ {
		s = variablePattern().ReplaceAllStringFunc(s, func(variable string) string {
			match := variablePattern().FindStringSubmatch(variable)
			name := match[1] + match[2]
			switch {
			case match[3] == "+" && values[name] == "":
				return ""
			case match[3] == "+":
				return match[4]
			case values[name] != "":
				return values[name]
			case match[3] == "-":
				return match[4]
			}
			return "$" + name
		})
	}
	return s[:min(len(s), maxLength)]
}

var joinLines = strings.NewReplacer("\\\r\n", " ", "\\\n", " ")

// dockerfile reads the images of FROM and of COPY --from.
func dockerfile(files *source.Files, file string) (pins []Pin, err error) {
	content, err := files.Text(file)
	args := map[string]string{}
	stages := map[string]bool{"scratch": true}
	started := false
	use := func(reference string) {
		reference = expand(strings.Trim(reference, `"'`), args)
		if !stages[strings.ToLower(reference)] && strings.Trim(reference, "0123456789") != "" {
			pins = append(pins, image(reference))
		}
	}
	for line := range strings.Lines(joinLines.Replace(code.Strip("Dockerfile", content))) {
		fields := strings.Fields(line)
		if len(fields) < 2 {
			continue
		}
		switch strings.ToUpper(fields[0]) {
		case "ARG":
			// FROM sees only the arguments that come before the first stage.
			for _, field := range fields[1:] {
				name, value, _ := strings.Cut(field, "=")
				if !started && value != "" {
					args[name] = expand(strings.Trim(value, `"'`), args)
				}
			}
		case "FROM":
			words := slices.DeleteFunc(fields[1:], func(field string) bool { return strings.HasPrefix(field, "--") })
			// A here document may hold Python.
			if len(words) == 0 || slices.Contains(words, "import") {
				continue
			}
			started = true
			use(words[0])
			if len(words) > 2 {
				stages[strings.ToLower(words[2])] = true
			}
		case "COPY":
			for _, field := range fields[1:] {
				reference, found := strings.CutPrefix(field, "--from=")
				// Without a tag it is most likely a stage or a build context.
				if found && strings.Contains(reference, ":") {
					use(reference)
				}
			}
		}
	}
	return pins, err
}

// compose reads the images of a Compose file's services.
func compose(files *source.Files, file string) (pins []Pin, err error) {
	documents, err := keyfile.Documents(files, file)
	for _, document := range documents {
		services := table(document, "services")
		if services == nil {
			// The first version of the format has its services at the top.
			services = table(document)
		}
		for _, service := range slices.Sorted(maps.Keys(services)) {
			reference := text(services[service], "image")
			// With build, image only names the result.
			if reference == "" || at(services[service], "build") != nil {
				continue
			}
			if strings.Contains(reference, "$") {
				reference = expand(reference, dotEnv(files, path.Dir(file)))
			}
			pins = append(pins, image(reference))
		}
	}
	return pins, err
}

// dotEnv reads the variables that Compose takes from the .env file in a folder.
func dotEnv(files *source.Files, dir string) map[string]string {
	content, _ := files.Text(path.Join(dir, ".env"))
	values := map[string]string{}
	for line := range strings.Lines(code.Strip(".env", content)) {
		name, value, _ := strings.Cut(strings.TrimPrefix(line, "export "), "=")
		values[strings.TrimSpace(name)] = strings.Trim(strings.TrimSpace(value), `"'`)
	}
	return values
}
