package deps

import (
	"path"
	"strings"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

func init() {
	readers["Python"] = readerOf(pythonManifest, packageTables, sameIgnoringSeparators)
}

func isRequirementsFile(name string) bool { return path.Base(name) != "pyproject.toml" }

func pythonManifest(files *source.Files, name string) ([]requirement, error) {
	if isRequirementsFile(name) {
		return requirementsFile(files, name)
	}
	return pyproject(files, name)
}

func pyproject(files *source.Files, name string) ([]requirement, error) {
	root, err := keyfile.Root(files, name)
	found := tables(root, "tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies")
	if python := keyfile.Field(keyfile.Children(root)["project"], "requires-python"); python != "" {
		found = append(found, requirement{name: "python", version: python})
	}
	for _, dotted := range []string{
		"project.dependencies.*", "project.optional-dependencies.*.*", "dependency-groups.*.*", "tool.uv.dev-dependencies.*", "tool.pdm.dev-dependencies.*.*",
	} {
		for _, node := range keyfile.At(root, dotted) {
			if line, ok := node.(string); ok {
				found = appendPython(found, line)
			}
		}
	}
	return found, err
}

func requirementsFile(files *source.Files, name string) (found []requirement, err error) {
	content, err := files.Text(name)
	for line := range strings.SplitSeq(strings.ReplaceAll(content, "\\\n", " "), "\n") {
		if address, egg, fromSource := strings.Cut(line, "#egg="); fromSource && !strings.Contains(address, "#") {
			line, _, _ = strings.Cut(egg, "&")
		}
		line, _, _ = strings.Cut(line, "#")
		line, _, _ = strings.Cut(line, " --")
		found = appendPython(found, line)
	}
	return found, err
}

// appendPython reads a PEP 508 line: name[extras] range; marker.
func appendPython(found []requirement, line string) []requirement {
	line, _, _ = strings.Cut(strings.TrimSpace(line), ";")
	end := strings.IndexAny(line+" ", " \t[(<>=!~@")
	name, spec := line[:end], line[end:]
	if name == "" || name[0] == '-' || strings.ContainsAny(name, "/:") {
		return found
	}
	if strings.Contains(spec, "@") {
		spec = ""
	}
	return append(found, requirement{name: name, version: spec[strings.IndexByte(spec, ']')+1:]})
}
