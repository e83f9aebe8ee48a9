package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/vault"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

func init() {
	readers["Rust"] = &reader{declared: cargoDependencies, resolve: resolveCargo, sameName: sameIgnoringSeparators}
}

var cargoTables = []string{
	"dependencies", "dev-dependencies", "build-dependencies", "dev_dependencies", "build_dependencies",
	"target.*.dependencies", "target.*.dev-dependencies", "target.*.build-dependencies",
}

// cargoWorkspace is the manifest at the root of a workspace. A crate outside any is its own.
type cargoWorkspace struct {
	manifest string
	root     any
}

func cargoDependencies(files *source.Files, manifest string) (found []Dependency, problem error) {
	root, err := keyfile.Root(files, manifest)
	if err != nil {
		return nil, err
	}
	eachEntry(root, cargoTables, func(key string, entry any) {
		if keyfile.Children(entry)["workspace"] != true {
			found = append(found, cargoDependency(key, entry, manifest))
			return
		}
		d := inheritedCrate(files, manifest, key)
		// The entry that cannot be read may give the crate another name.
		problem = cmp.Or(problem, d.Err)
		found = append(found, d)
	})
	eachEntry(root, []string{"workspace.dependencies"}, func(key string, entry any) {
		d := cargoDependency(key, entry, manifest)
		d.Indirect = true
		found = append(found, d)
	})
	return found, problem
}

func cargoDependency(key string, entry any, file string) Dependency {
	asked, isText := entry.(string)
	if !isText {
		asked = keyfile.Field(entry, "version")
	}
	d := Dependency{Name: cmp.Or(keyfile.Field(entry, "package"), key), Asked: asked, File: file}
	d.origin = cmp.Or(keyfile.Field(entry, "git"), keyfile.Field(entry, "path"))
	var clauses []string
	for clause := range strings.SplitSeq(asked, ",") {
		clause = strings.TrimSpace(clause)
		if clause == "" || clause == "*" {
			continue
		}
		// A bare version allows every compatible one.
		if _, bare := splitVersion(clause); bare {
			clause = "^" + clause
		}
		clauses = append(clauses, clause)
	}
	d.Range = strings.Join(clauses, ", ")
	return d
}

func inheritedCrate(files *source.Files, manifest, key string) Dependency {
	workspace, err := cargoWorkspaceOf(files, manifest)
	if err != nil {
		return Dependency{Name: key, Err: err}
	}
	for _, shared := range keyfile.At(workspace.root, "workspace.dependencies") {
		if entry, ok := keyfile.Children(shared)[key]; ok {
			return cargoDependency(key, entry, workspace.manifest)
		}
	}
	return Dependency{Name: key, Err: fmt.Errorf("%s takes %s from a workspace that does not have it", manifest, key)}
}

func cargoWorkspaceOf(files *source.Files, manifest string) (cargoWorkspace, error) {
	return source.Memo(files, "cargo workspace", manifest, func() (cargoWorkspace, error) {
		own, err := keyfile.Root(files, manifest)
		if named := textsAt(own, "package.workspace"); len(named) > 0 {
			name := path.Join(path.Dir(manifest), named[0], "Cargo.toml")
			root, err := keyfile.Root(files, name)
			return cargoWorkspace{name, root}, err
		}
		for dir := range ancestors(manifest) {
			name := path.Join(dir, "Cargo.toml")
			root, err := optionalRoot(files, name)
			if err != nil || hasKey(root, "workspace") && !cargoExcludes(root, relativeTo(dir, path.Dir(manifest))) {
				return cargoWorkspace{name, root}, err
			}
		}
		return cargoWorkspace{manifest, own}, err
	})
}

// cargoExcludes follows Cargo: both lists are taken as folders here, and members wins.
func cargoExcludes(root any, folder string) bool {
	covers := func(dir string) bool { return !vault.IsGlob(dir) && strings.HasPrefix(folder+"/", path.Clean(dir)+"/") }
	return slices.ContainsFunc(textsAt(root, "workspace.exclude.*"), covers) &&
		!slices.ContainsFunc(textsAt(root, "workspace.members.*"), covers)
}

func resolveCargo(files *source.Files, d Dependency) (found []Dependency) {
	workspace, err := cargoWorkspaceOf(files, d.Manifest)
	if err != nil || d.Err != nil {
		return []Dependency{d.unknown(cmp.Or(d.Err, err))}
	}
	eachEntry(workspace.root, []string{"patch.*"}, func(key string, entry any) {
		if patch := cargoDependency(key, entry, workspace.manifest); patch.Name == d.Name {
			d.origin = cmp.Or(d.origin, patch.origin)
		}
	})
	lock := path.Join(path.Dir(workspace.manifest), "Cargo.lock")
	list, err := source.ParseCached(files, "package list", lock, parsePackageList)
	if err != nil && !source.Missing(err) {
		return []Dependency{d.unknown(err)}
	}
	member := ""
	if !d.Indirect {
		own, _ := keyfile.Root(files, d.Manifest)
		member = keyfile.Field(keyfile.Children(own)["package"], "name")
	}
	for _, listed := range list.versionsFor(member, d) {
		// The registry's copy is left from before the crate was patched or moved.
		if d.origin == "" || !listed.Registry {
			found = append(found, d.lockedAt(listed.Version, lock))
		}
	}
	switch {
	case len(found) > 0:
		return found
	case d.origin != "" && d.Range == "":
		return []Dependency{d.takenFrom(d.origin)}
	}
	// Cargo holds a patch to the range as well.
	return []Dependency{d}
}
