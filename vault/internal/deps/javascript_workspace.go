package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// npmWorkspace is what decides the versions of one package.json.
type npmWorkspace struct {
	// member is the package's own name.
	member string
	// dir is the root of the workspace, or the package's folder if it is in none.
	dir string
	// manifest, pnpm and yarn are the root's package.json, pnpm-workspace.yaml and .yarnrc.yml.
	manifest, pnpm, yarn any
	// manager is the package manager that the project names, if any.
	manager string
	// locks are the lock files that may be in use.
	locks []npmLockFile
}

type npmLockFile struct {
	name   string
	format npmLockFormat
}

func npmWorkspaceOf(files *source.Files, manifest string) (npmWorkspace, error) {
	return source.Memo(files, "npm workspace", manifest, func() (w npmWorkspace, err error) {
		w.dir = path.Dir(manifest)
		for dir := range ancestors(manifest) {
			err := w.enter(files, dir)
			if err != nil {
				return w, err
			}
		}
		w.locks = slices.DeleteFunc(w.locks, func(lock npmLockFile) bool { return w.manager != "" && lock.format.manager != w.manager })
		w.yarn, err = optionalRoot(files, path.Join(w.dir, ".yarnrc.yml"))
		return w, err
	})
}

// enter makes a folder the root, if it is the package's own or has the root so
// far among its workspaces.
func (w *npmWorkspace) enter(files *source.Files, dir string) error {
	manifest, manifestErr := optionalRoot(files, path.Join(dir, "package.json"))
	pnpm, pnpmErr := optionalRoot(files, path.Join(dir, "pnpm-workspace.yaml"))
	if err := cmp.Or(manifestErr, pnpmErr); err != nil {
		return err
	}
	locks := npmLocksIn(files, dir)
	members := textsAt(manifest, "workspaces.*", "workspaces.packages.*")
	if hasKey(pnpm, "packages") {
		members = textsAt(pnpm, "packages.*")
	}
	switch {
	case dir == w.dir:
		w.member = keyfile.Field(manifest, "name")
	case listsFolder(members, relativeTo(dir, w.dir)):
	case manifest == nil && pnpm == nil && len(locks) > 0 && len(w.locks) == 0:
		// A lock with no manifest beside it can only be for those below.
	default:
		return nil
	}
	w.dir = dir
	w.manifest = manifest
	w.pnpm = pnpm
	w.locks = append(w.locks, locks...)
	if named := textsAt(manifest, "packageManager", "devEngines.packageManager.name"); len(named) > 0 {
		w.manager, _ = splitAt(named[0])
	}
	return nil
}

// npmLocksIn lists a folder's lock files, at most one for each package manager.
func npmLocksIn(files *source.Files, dir string) (locks []npmLockFile) {
	for _, format := range npmLockFormats {
		name := path.Join(dir, format.file)
		superseded := len(locks) > 0 && locks[len(locks)-1].format.manager == format.manager
		if !superseded && mayExist(files, name) {
			locks = append(locks, npmLockFile{name, format})
		}
	}
	return locks
}

// requests lists what a package manager may ask for in place of a dependency,
// after catalogs and overrides. Without a manager, the overrides of each count.
func (w npmWorkspace) requests(d Dependency, manager string) []Dependency {
	requests := []Dependency{w.request(d, d.Asked, d.Manifest)}
	for _, o := range w.overrides(manager) {
		applies, always := o.selects(d.key, w.member)
		if !applies {
			continue
		}
		request := w.request(d, o.specifier, o.file)
		// Yarn 1 does not apply resolutions to the root's own dependencies; later ones do.
		if always && (manager != "yarn" || path.Dir(d.Manifest) != w.dir) {
			requests[0] = request
			continue
		}
		requests = append(requests, request)
	}
	for i := range requests {
		requests[i].conditional = len(requests) > 1
	}
	return requests
}

// request follows a specifier that points to another: "$name" and "catalog:".
func (w npmWorkspace) request(d Dependency, specifier, file string) Dependency {
	if name, ok := strings.CutPrefix(specifier, "$"); ok {
		for _, group := range npmGroups {
			specifier = cmp.Or(keyfile.Field(keyfile.Children(w.manifest)[group], name), specifier)
		}
	}
	catalog, ok := strings.CutPrefix(specifier, "catalog:")
	if !ok {
		return npmRequest(d, specifier, file)
	}
	catalog = cmp.Or(catalog, "default")
	for _, holder := range []struct {
		file string
		root any
	}{
		{"pnpm-workspace.yaml", w.pnpm},
		{".yarnrc.yml", w.yarn},
		{"package.json", w.manifest},
		{"package.json", keyfile.Children(w.manifest)["workspaces"]},
	} {
		settings := keyfile.Children(holder.root)
		entries := keyfile.Children(settings["catalogs"])[catalog]
		if entries == nil && catalog == "default" {
			entries = settings["catalog"]
		}
		if entry := keyfile.Field(entries, d.key); entry != "" {
			return npmRequest(d, entry, path.Join(w.dir, holder.file))
		}
	}
	return d.unknown(fmt.Errorf("%s takes %s from a catalog that does not have it", file, d.Name))
}

// npmOverride replaces the specifier of the packages that a selector names.
type npmOverride struct{ selector, specifier, file string }

// overrides lists those that a package manager obeys, the strongest last.
func (w npmWorkspace) overrides(manager string) (all []npmOverride) {
	add := func(root any, dotted, file string, managers ...string) {
		if manager != "" && !slices.Contains(managers, manager) {
			return
		}
		eachEntry(root, []string{dotted}, func(selector string, value any) {
			specifier, isText := value.(string)
			if !isText {
				// The other members are for what that package itself depends on.
				specifier = keyfile.Field(value, ".")
			}
			if specifier != "" {
				all = append(all, npmOverride{selector, specifier, path.Join(w.dir, file)})
			}
			if selector == w.member && !isText {
				keyfile.Each(value, func(name string, inner any) {
					all = append(all, npmOverride{selector + ">" + name, keyfile.Spell(inner), path.Join(w.dir, file)})
				})
			}
		})
	}
	add(w.manifest, "resolutions", "package.json", "yarn", "pnpm", "bun")
	add(w.manifest, "overrides", "package.json", "npm", "bun")
	add(w.manifest, "pnpm.overrides", "package.json", "pnpm")
	add(w.pnpm, "overrides", "pnpm-workspace.yaml", "pnpm")
	return all
}

// selects reports whether the override can apply to a member's own dependency, and
// whether it surely does. One that is limited to a range or to a parent may not.
func (o npmOverride) selects(key, member string) (applies, always bool) {
	selector := strings.TrimPrefix(o.selector, "**/")
	if selector == key {
		return true, true
	}
	for _, parent := range []string{member + ">", member + "/**/", member + "/"} {
		selector = strings.TrimPrefix(selector, parent)
	}
	return selector == key || strings.HasPrefix(selector, key+"@"), false
}
