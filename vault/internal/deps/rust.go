package deps

import (
	"path"
	"slices"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

func init() {
	readers["Rust"] = readerOf(cargoManifest, packageTables, sameIgnoringSeparators)
}

func cargoManifest(files *source.Files, name string) ([]requirement, error) {
	root, err := keyfile.Root(files, name)
	found := tables(root, "dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies", "target.*.dependencies", "target.*.dev-dependencies")
	for i, required := range found {
		if slices.ContainsFunc(keyfile.At(root, "*."+required.name+".workspace"), func(inherits any) bool { return inherits == true }) {
			found[i].version = inherited(files, path.Dir(name), required.name)
		}
	}
	return found, err
}

// inherited is the version that the nearest Cargo workspace gives a crate.
func inherited(files *source.Files, dir, crate string) string {
	root, _ := keyfile.Root(files, path.Join(dir, "Cargo.toml"))
	for _, required := range tables(root, "workspace.dependencies") {
		if required.name == crate {
			return required.version
		}
	}
	if dir == "." {
		return ""
	}
	return inherited(files, path.Dir(dir), crate)
}
