package deps

import (
	"cmp"
	"fmt"
	"strings"

	"golang.org/x/mod/modfile"

	"kedge/vault/internal/source"
)

func init() {
	readers["Go"] = readerOf(goMod, nil, strings.EqualFold)
}

func goMod(files *source.Files, name string) (found []requirement, err error) {
	content, err := files.Text(name)
	if err != nil {
		return nil, err
	}
	file, err := modfile.Parse(name, []byte(content), nil)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be parsed just now: %w", name, err)
	}
	if file.Go != nil {
		found = append(found, requirement{name: "go", version: file.Go.Version})
	}
	for _, required := range file.Require {
		version := required.Mod.Version
		for _, replaced := range file.Replace {
			if replaced.Old.Path == required.Mod.Path && replaced.New.Path == required.Mod.Path && cmp.Or(replaced.Old.Version, version) == version {
				version = replaced.New.Version
			}
		}
		found = append(found, requirement{name: required.Mod.Path, version: version, indirect: required.Indirect})
	}
	return found, nil
}

// WithoutMajor is a Go module's path without the major version at its end.
func WithoutMajor(name string) string {
	if at := max(strings.LastIndex(name, "/v"), strings.LastIndex(name, ".v")); at > 0 && name[at+2:] != "" && strings.Trim(name[at+2:], "0123456789") == "" {
		return name[:at]
	}
	return name
}
