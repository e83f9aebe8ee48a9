package check

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"kedge/vault"
)

type parser func(r *reader, name string) ([]requirement, error)

// ecosystem is one kind of manifest. To add one, add a row to ecosystems and its
// file names to catalog.Manifests.
type ecosystem struct {
	language string
	// manifests are globs that a path must end in.
	manifests []string
	parse     parser
	locks     map[string]parser
	// sameName is true for two spellings of one package.
	sameName func(a, b string) bool
}

var pythonLocks = map[string]parser{"poetry.lock": packageTables, "uv.lock": packageTables, "pdm.lock": packageTables}

var ecosystems = []*ecosystem{
	{"Go", []string{"go.mod"}, goMod, nil, strings.EqualFold},
	{"JavaScript", []string{"package.json"}, packageJSON, map[string]parser{
		"package-lock.json": npmLock, "npm-shrinkwrap.json": npmLock, "pnpm-lock.yaml": pnpmLock, "yarn.lock": yarnLock, "bun.lock": bunLock,
	}, strings.EqualFold},
	{"Python", []string{"pyproject.toml"}, pyproject, pythonLocks, sameIgnoringSeparators},
	{"Python", []string{"*requirements*.{txt,in}", "requirements/*.{txt,in}"}, requirementsFile, nil, sameIgnoringSeparators},
	{"Rust", []string{"Cargo.toml"}, cargoManifest, map[string]parser{"Cargo.lock": packageTables}, sameIgnoringSeparators},
}

func ecosystemOf(name string) *ecosystem {
	if !strings.Contains(".mod .json .toml .txt .in ", path.Ext(name)+" ") {
		return nil
	}
	for _, e := range ecosystems {
		if slices.ContainsFunc(e.manifests, func(glob string) bool { return vault.Covers("**/"+glob, name) }) {
			return e
		}
	}
	return nil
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

func goMod(r *reader, name string) (found []requirement, err error) {
	content, err := r.text(name)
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

// root is the one document of a parsed file.
func (r *reader) root(name string) (any, error) {
	documents, err := r.parsed(name)
	if len(documents) == 0 {
		return nil, err
	}
	return documents[len(documents)-1], nil
}

// at returns the nodes at a dotted path, in which * is every member.
func at(node any, dotted string) []any {
	nodes := []any{node}
	for step := range strings.SplitSeq(dotted, ".") {
		var next []any
		for _, node := range nodes {
			each(node, func(name string, child any) {
				if step == "*" || step == name {
					next = append(next, child)
				}
			})
		}
		nodes = next
	}
	return nodes
}

func each(node any, visit func(name string, child any)) {
	members := children(node)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		visit(name, members[name])
	}
}

// field is a member of a mapping as text, or empty.
func field(node any, name string) string {
	if value, ok := children(node)[name]; ok {
		return spell(value)
	}
	return ""
}

// tables reads mappings from a package's name to its version, or to a mapping
// with a version and perhaps the package's real name.
func tables(root any, paths ...string) (found []requirement) {
	for _, dotted := range paths {
		for _, table := range at(root, dotted) {
			each(table, func(name string, spec any) {
				version, isText := spec.(string)
				if !isText {
					name, version = cmp.Or(field(spec, "package"), name), field(spec, "version")
				}
				found = append(found, requirement{name: name, version: version})
			})
		}
	}
	return found
}

func packageJSON(r *reader, name string) ([]requirement, error) {
	root, err := r.root(name)
	found := tables(root, "dependencies", "devDependencies", "optionalDependencies")
	for _, peer := range tables(root, "peerDependencies") {
		found = append(found, requirement{name: peer.name, version: peer.version, indirect: true})
	}
	return found, err
}

func npmLock(r *reader, name string) ([]requirement, error) {
	root, err := r.root(name)
	var found []requirement
	each(children(root)["packages"], func(location string, pin any) {
		if folder, name, ok := strings.Cut(location, "node_modules/"); ok && !strings.Contains(name, "node_modules/") {
			found = append(found, requirement{name: name, version: field(pin, "version"), asked: path.Clean(folder)})
		}
	})
	return append(found, tables(root, "dependencies")...), err
}

func pnpmLock(r *reader, name string) ([]requirement, error) {
	root, err := r.root(name)
	groups := []string{"dependencies", "devDependencies", "optionalDependencies"}
	found := tables(root, groups...)
	each(children(root)["importers"], func(folder string, importer any) {
		for _, pin := range tables(importer, groups...) {
			found = append(found, requirement{name: pin.name, version: pin.version, asked: folder})
		}
	})
	return found, err
}

// yarnLock reads the first format, which is not YAML, and the later one, which
// is: both have a line of name@range and an indented version below it.
func yarnLock(r *reader, name string) (found []requirement, err error) {
	content, err := r.text(name)
	var asked []string
	for line := range strings.SplitSeq(content, "\n") {
		if header, ok := strings.CutSuffix(strings.TrimRight(line, " "), ":"); ok && !strings.HasPrefix(line, " ") {
			asked = strings.Split(strings.ReplaceAll(header, `"`, ""), ", ")
		} else if version, ok := strings.CutPrefix(line, "  version"); ok {
			for _, request := range asked {
				if split := strings.LastIndexByte(request, '@'); split > 0 {
					found = append(found, requirement{name: request[:split], version: strings.Trim(version, `: "`), asked: strings.TrimPrefix(request[split+1:], "npm:")})
				}
			}
		}
	}
	return found, err
}

// bunLock reads lists that start with name@version, each under the place where it is installed.
func bunLock(r *reader, name string) (found []requirement, err error) {
	root, err := r.root(name)
	each(children(root)["packages"], func(place string, pin any) {
		if version, hoisted := strings.CutPrefix(field(pin, "0"), place+"@"); hoisted {
			found = append(found, requirement{name: place, version: version})
		}
	})
	return found, err
}

func pyproject(r *reader, name string) ([]requirement, error) {
	root, err := r.root(name)
	found := tables(root, "tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies")
	if python := field(children(root)["project"], "requires-python"); python != "" {
		found = append(found, requirement{name: "python", version: python})
	}
	for _, dotted := range []string{
		"project.dependencies.*", "project.optional-dependencies.*.*", "dependency-groups.*.*", "tool.uv.dev-dependencies.*", "tool.pdm.dev-dependencies.*.*",
	} {
		for _, node := range at(root, dotted) {
			if line, ok := node.(string); ok {
				found = appendPython(found, line)
			}
		}
	}
	return found, err
}

func requirementsFile(r *reader, name string) (found []requirement, err error) {
	content, err := r.text(name)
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

func cargoManifest(r *reader, name string) ([]requirement, error) {
	root, err := r.root(name)
	found := tables(root, "dependencies", "dev-dependencies", "build-dependencies", "workspace.dependencies", "target.*.dependencies", "target.*.dev-dependencies")
	for i, required := range found {
		if slices.ContainsFunc(at(root, "*."+required.name+".workspace"), func(inherits any) bool { return inherits == true }) {
			found[i].version = inherited(r, path.Dir(name), required.name)
		}
	}
	return found, err
}

// inherited is the version that the nearest Cargo workspace gives a crate.
func inherited(r *reader, dir, crate string) string {
	root, _ := r.root(path.Join(dir, "Cargo.toml"))
	for _, required := range tables(root, "workspace.dependencies") {
		if required.name == crate {
			return required.version
		}
	}
	if dir == "." {
		return ""
	}
	return inherited(r, path.Dir(dir), crate)
}

// packageTables reads the [[package]] tables of Cargo's and Python's lock files.
func packageTables(r *reader, name string) (found []requirement, err error) {
	root, err := r.root(name)
	for _, pin := range at(root, "package.*") {
		found = append(found, requirement{name: field(pin, "name"), version: field(pin, "version")})
	}
	return found, err
}
