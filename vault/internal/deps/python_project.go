package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

var (
	// pyprojectGroups are the lists that are installed on request, and locked with the rest.
	pyprojectGroups = []string{
		"project.optional-dependencies.*.*", "dependency-groups.*.*",
		"tool.uv.dev-dependencies.*", "tool.pdm.dev-dependencies.*.*", "tool.rye.dev-dependencies.*",
		"tool.flit.metadata.requires.*",
	}
	// pyprojectApart are the lists that are installed in an environment of their own.
	pyprojectApart = []string{
		"build-system.requires.*", "tool.hatch.envs.*.dependencies.*", "tool.hatch.envs.*.extra-dependencies.*",
	}
	poetryTables = []string{"tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"}
)

func (p *pythonProject) readPyproject(files *source.Files, manifest string) {
	root, err := keyfile.Root(files, manifest)
	if err != nil {
		p.incomplete = err
		return
	}
	project := keyfile.Children(root)["project"]
	p.member = keyfile.Field(project, "name")
	if python := keyfile.Field(project, "requires-python"); python != "" {
		p.declared = append(p.declared, pythonRequest("python", python, manifest))
	}
	for _, d := range pythonRequirements(root, manifest, "project.dependencies.*") {
		p.require(d)
	}
	p.declared = append(p.declared, pythonRequirements(root, manifest, pyprojectGroups...)...)
	for _, d := range pythonRequirements(root, manifest, pyprojectApart...) {
		d.Indirect = true
		p.declared = append(p.declared, d)
	}
	eachEntry(root, poetryTables, func(name string, entry any) {
		p.declared = append(p.declared, pythonEntry(name, entry, manifest)...)
	})
	p.readDynamic(files, root, manifest)
	p.readWorkspace(files, root, manifest)
}

// readDynamic follows the dependencies that the build backend supplies.
func (p *pythonProject) readDynamic(files *source.Files, root any, manifest string) {
	included := textsAt(root,
		"tool.setuptools.dynamic.dependencies.file", "tool.setuptools.dynamic.dependencies.file.*",
		"tool.setuptools.dynamic.optional-dependencies.*.file", "tool.setuptools.dynamic.optional-dependencies.*.file.*",
		"tool.hatch.metadata.hooks.requirements_txt.files.*")
	for _, name := range included {
		// Each file is a list of its own, so its lines do not limit another's.
		list := &pythonProject{}
		list.include(files, path.Join(path.Dir(manifest), name))
		p.declared = append(p.declared, list.declared...)
		p.incomplete = cmp.Or(p.incomplete, list.incomplete)
	}
	dynamic := slices.Contains(textsAt(root, "project.dynamic.*"), "dependencies")
	if dynamic && len(included) == 0 && !hasKey(root, "tool.poetry.dependencies") {
		p.incomplete = fmt.Errorf("%s leaves its dependencies to a build step", manifest)
	}
	if hasKey(root, "tool.pixi") {
		p.incomplete = cmp.Or(p.incomplete, notRead("the pixi tables of "+manifest).Err)
	}
}

// readWorkspace finds the overrides and the lock files, which in a uv workspace are the root's.
func (p *pythonProject) readWorkspace(files *source.Files, root any, manifest string) {
	own := path.Dir(manifest)
	for dir := range ancestors(manifest) {
		name := path.Join(dir, "pyproject.toml")
		above, err := optionalRoot(files, name)
		if err != nil {
			p.unsure = err
			return
		}
		if !hasKey(above, "tool.uv.workspace") {
			continue
		}
		folder := relativeTo(dir, own)
		excluded := listsFolder(textsAt(above, "tool.uv.workspace.exclude.*"), folder)
		if listsFolder(textsAt(above, "tool.uv.workspace.members.*"), folder) && !excluded {
			root = above
			manifest = name
		}
		break
	}
	p.overrides = pythonRequirements(root, manifest, "tool.uv.override-dependencies.*")
	eachEntry(root, []string{"tool.pdm.resolution.overrides"}, func(name string, entry any) {
		p.overrides = append(p.overrides, pythonEntry(name, entry, manifest)...)
	})
	p.limits = append(p.limits, pythonRequirements(root, manifest, "tool.uv.constraint-dependencies.*")...)
	for _, lock := range []string{"uv.lock", "poetry.lock", "pdm.lock"} {
		name := path.Join(path.Dir(manifest), lock)
		if !mayExist(files, name) {
			continue
		}
		if lock == pythonLockInUse(root) {
			p.locks = []string{name}
			return
		}
		p.locks = append(p.locks, name)
	}
}

// pythonLockInUse names the lock file of the tool that a project plainly uses, if any.
// A table of Poetry or PDM alone proves nothing, since both also serve as build backends.
func pythonLockInUse(root any) string {
	otherTool := hasKey(root, "tool.poetry") || hasKey(root, "tool.pdm")
	switch {
	case hasKey(root, "tool.uv.workspace"), hasKey(root, "tool.uv") && !otherTool:
		return "uv.lock"
	case hasKey(root, "tool.poetry.dependencies") && !hasKey(root, "project") && !hasKey(root, "tool.uv"):
		return "poetry.lock"
	}
	return ""
}

func pythonRequirements(root any, file string, paths ...string) (found []Dependency) {
	for _, line := range textsAt(root, paths...) {
		if d, ok := pythonRequirement(strings.TrimPrefix(line, "-e "), file); ok {
			found = append(found, d)
		}
	}
	return found
}

// pythonEntry reads an entry of Poetry or Pipenv: a range, a table, or a list of
// tables for different interpreters.
func pythonEntry(name string, entry any, file string) (found []Dependency) {
	if asked, isText := entry.(string); isText {
		return []Dependency{pythonRequest(name, asked, file)}
	}
	tables, several := entry.([]any)
	if !several {
		tables = []any{entry}
	}
	for _, table := range tables {
		d := pythonRequest(name, keyfile.Field(table, "version"), file)
		d.origin = strings.Join(textsAt(table, "git", "path", "url", "file"), " ")
		d.conditional = several
		found = append(found, d)
	}
	return found
}

func (p *pythonProject) readPipfile(files *source.Files, manifest string) {
	root, err := source.Parse(files, "Pipfile", manifest, func(content string) (root map[string]any, err error) {
		err = decodeTOML(content, &root)
		return root, err
	})
	p.incomplete = err
	keyfile.Each(root, func(category string, table any) {
		// Every other table is a category of packages.
		if slices.Contains([]string{"source", "requires", "scripts", "pipenv"}, category) {
			return
		}
		keyfile.Each(table, func(name string, entry any) {
			p.declared = append(p.declared, pythonEntry(name, entry, manifest)...)
		})
	})
	if mayExist(files, manifest+".lock") {
		p.locks = []string{manifest + ".lock"}
	}
}

func parsePipfileLock(content string) (packageList, error) {
	list := newPackageList()
	if err := validJSON(content); err != nil {
		return list, err
	}
	for _, category := range gjson.Parse(content).ForEach {
		for name, entry := range category.ForEach {
			if version, pinned := strings.CutPrefix(entry.Get("version").Str, "=="); pinned {
				key := plainName(name.Str)
				list.Versions[key] = append(list.Versions[key], listedVersion{Version: version})
			}
		}
	}
	return list, nil
}
