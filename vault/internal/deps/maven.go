package deps

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

func init() {
	readers["Maven"] = &reader{declared: mavenDeclared, resolve: mavenResolve, sameName: sameJVMName}
}

// These parents manage versions and declare no dependency. Any other one outside
// the repository may declare some.
var managingParents = []string{
	"org.springframework.boot:spring-boot-starter-parent",
	"org.springframework.boot:spring-boot-dependencies",
	"org.sonatype.oss:oss-parent",
	"org.apache:apache",
}

// errOnlyManaged marks a package that has a managed version and that no module declares.
var errOnlyManaged = errors.New("it may or may not come with another dependency")

// mavenUse is one way in which a project can name artifacts.
type mavenUse struct {
	pick     func(section pomSection, inherited bool) []pomArtifact
	versions func(m *mavenModel, key string, e pomEntry) []Dependency
	indirect bool
}

// mavenUses is in order of precedence: a library's version in the project counts,
// not the one that a plugin runs with.
var mavenUses = []mavenUse{
	{pick: pomLibraries, versions: (*mavenModel).dependencyVersions},
	{
		pick:     func(s pomSection, inherited bool) []pomArtifact { return pluginsInForce(s.Plugins, inherited) },
		versions: (*mavenModel).pluginVersions,
	},
	{
		pick:     func(s pomSection, inherited bool) []pomArtifact { return pluginsInForce(s.Reports, inherited) },
		versions: (*mavenModel).reportVersions,
	},
	{pick: pomTools, versions: (*mavenModel).dependencyVersions, indirect: true},
}

func pomLibraries(s pomSection, _ bool) []pomArtifact {
	found := slices.Concat(s.Dependencies, s.Extensions)
	for _, a := range s.Managed {
		if a.isImport() {
			found = append(found, a)
		}
	}
	return found
}

func pomTools(s pomSection, inherited bool) (found []pomArtifact) {
	for _, plugin := range slices.Concat(s.Plugins, s.ManagedPlugins) {
		if !inherited || plugin.isHandedDown() {
			found = append(found, plugin.tools()...)
		}
	}
	return found
}

// mavenUsed has the versions that each artifact of a project can have.
func mavenUsed(files *source.Files, manifest string) (jvmTable, error) {
	return source.Memo(files, "Maven artifacts", manifest, func() (jvmTable, error) {
		m, err := readMavenModel(files, manifest)
		if err != nil {
			return nil, err
		}
		table := jvmTable{}
		for _, p := range m.lineage {
			if p.Parent != nil && p.Parent.Artifact != "" {
				table.add(p.Parent.name(), m.written(pomEntry{p.Parent.pomArtifact, p.file}))
			}
		}
		problem := m.mayInheritMore()
		for _, use := range mavenUses {
			found, err := m.artifacts(use)
			problem = cmp.Or(problem, err)
			maps.Copy(found, table)
			table = found
		}
		return table, problem
	})
}

func (m *mavenModel) mayInheritMore() error {
	var outside outsideError
	if m.unread == nil || errors.As(m.unread, &outside) && slices.Contains(managingParents, outside.name) {
		return nil
	}
	return fmt.Errorf("%s may inherit dependencies: %w", m.lineage[0].file, m.unread)
}

func (m *mavenModel) artifacts(use mavenUse) (table jvmTable, problem error) {
	table = jvmTable{}
	merged := m.inherit(use.pick)
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		name, _, _ := strings.Cut(key, " ")
		for _, e := range merged[key].entries {
			_, err := m.expand(e.name())
			if err != nil {
				problem = cmp.Or(problem, err)
				continue
			}
			versions := use.versions(m, key, e)
			if len(versions) == 0 {
				versions = []Dependency{{Err: fmt.Errorf("%s gives no version of %s", e.file, name)}}
			}
			for i := range versions {
				versions[i].Indirect = use.indirect
			}
			table.add(name, versions)
		}
	}
	return table, problem
}

// mavenDeclared also lists what a file only manages, because a check that names
// a parent or a BOM means the modules that take their versions from it.
func mavenDeclared(files *source.Files, manifest string) ([]Dependency, error) {
	used, problem := mavenUsed(files, manifest)
	m, err := readMavenModel(files, manifest)
	if err != nil {
		return nil, err
	}
	declared := used.declared(manifest)
	managed := map[string]bool{}
	for _, section := range m.lineage[0].sections() {
		for _, a := range slices.Concat(section.Managed, pluginsInForce(section.ManagedPlugins, false)) {
			names, _ := m.expand(a.name())
			for _, name := range names {
				if used[name] == nil && !managed[name] {
					managed[name] = true
					declared = append(declared, Dependency{Name: name, Manifest: manifest, Indirect: true})
				}
			}
		}
	}
	return declared, cmp.Or(problem, m.unlistedModule())
}

// unlistedModule reports a module that a search for manifests cannot come upon.
func (m *mavenModel) unlistedModule() error {
	project := m.lineage[0]
	for _, section := range project.sections() {
		for _, module := range slices.Concat(section.Modules, section.Subprojects) {
			name := project.beside(module)
			if !strings.HasSuffix(name, "/pom.xml") && name != "pom.xml" {
				return fmt.Errorf("kedge does not read the module %s", name)
			}
		}
	}
	return nil
}

func mavenResolve(files *source.Files, d Dependency) []Dependency {
	used, err := mavenUsed(files, d.Manifest)
	if errors.Is(err, source.ErrNoTime) {
		d.Err = err
		return []Dependency{d}
	}
	if used[d.Name] != nil {
		return used.resolve(d)
	}
	// It is only managed here, so the modules that use it have the say.
	manifests, err := files.Find("", []string{"pom.xml"})
	var found []Dependency
	for _, manifest := range manifests {
		used, _ := mavenUsed(files, manifest)
		found = append(found, used.resolve(Dependency{Name: d.Name, Manifest: manifest})...)
	}
	if len(found) > 0 && err == nil {
		return found
	}
	d.Err = cmp.Or(err, fmt.Errorf("%s only manages the version of %s: %w", d.Manifest, d.Name, errOnlyManaged))
	return []Dependency{d}
}
