package deps

import (
	"cmp"
	"strings"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// tables reads mappings from a package's name to its version, or to a mapping
// with a version and perhaps the package's real name.
func tables(root any, paths ...string) (found []requirement) {
	for _, dotted := range paths {
		for _, table := range keyfile.At(root, dotted) {
			keyfile.Each(table, func(name string, spec any) {
				version, isText := spec.(string)
				if !isText {
					name = cmp.Or(keyfile.Field(spec, "package"), name)
					version = keyfile.Field(spec, "version")
				}
				found = append(found, requirement{name: name, version: version})
			})
		}
	}
	return found
}

// packageTables reads the [[package]] tables of Cargo's and Python's lock files.
func packageTables(files *source.Files, name string) (found []requirement, err error) {
	root, err := keyfile.Root(files, name)
	for _, pin := range keyfile.At(root, "package.*") {
		found = append(found, requirement{name: keyfile.Field(pin, "name"), version: keyfile.Field(pin, "version")})
	}
	return found, err
}

func sameIgnoringSeparators(a, b string) bool {
	plain := func(r rune) rune {
		if r == '_' || r == '.' {
			return '-'
		}
		return r
	}
	return strings.EqualFold(strings.Map(plain, a), strings.Map(plain, b))
}
