package deps

import (
	"fmt"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// pomEntry is an artifact with the file that names it.
type pomEntry struct {
	pomArtifact
	file string
}

// pomChoices has the entries that can be in force for one artifact: several, where profiles differ.
type pomChoices struct {
	entries []pomEntry
	// settled is true if one of them is in force whichever profiles are active.
	settled bool
}

// inherit merges one list of every section of the lineage, by name and variant.
// A child's entry hides its parent's. pick is told if a section is an ancestor's.
func (m *mavenModel) inherit(pick func(section pomSection, inherited bool) []pomArtifact) map[string]pomChoices {
	merged := map[string]pomChoices{}
	for depth, p := range m.lineage {
		var settled []string
		for i, section := range p.sections() {
			for _, a := range pick(section, depth > 0) {
				for _, key := range m.keys(a) {
					choices := merged[key]
					if choices.settled {
						continue
					}
					choices.entries = append(choices.entries, pomEntry{a, p.file})
					merged[key] = choices
					if i == len(p.Profiles) {
						settled = append(settled, key)
					}
				}
			}
		}
		for _, key := range settled {
			merged[key] = pomChoices{entries: merged[key].entries, settled: true}
		}
	}
	return merged
}

// keys returns an artifact's name and variant, with the properties that are known filled in.
func (m *mavenModel) keys(a pomArtifact) []string {
	names, err := m.expand(a.name())
	if err != nil {
		names = []string{a.name()}
	}
	var keys []string
	for _, name := range names {
		keys = append(keys, name+" "+a.variant())
	}
	return keys
}

// written returns the versions that an entry's own text stands for.
func (m *mavenModel) written(e pomEntry) []Dependency {
	versions, err := m.expand(e.Version)
	if err != nil {
		return []Dependency{{Asked: strings.TrimSpace(e.Version), File: e.file, Err: err}}
	}
	var found []Dependency
	for _, version := range versions {
		found = append(found, jvmVersion(version, m.origin(e)))
	}
	return found
}

// origin is the file to edit for another version: the nearest one that sets the
// property, if the version is one.
func (m *mavenModel) origin(e pomEntry) string {
	for _, p := range m.lineage {
		for _, property := range p.Properties.All {
			if strings.TrimSpace(e.Version) == "${"+property.XMLName.Local+"}" {
				return p.file
			}
		}
	}
	return e.file
}

// mavenManagement is a project's dependencyManagement.
type mavenManagement struct {
	direct map[string]pomChoices
	// imports are in the order in which Maven asks them.
	imports []mavenImport
}

type mavenImport struct {
	pomArtifact
	// optional is true in a profile.
	optional bool
}

func (m *mavenModel) management() mavenManagement {
	management, _ := source.Memo(m.files, "Maven management", m.lineage[0].file, func() (found mavenManagement, _ error) {
		found.direct = m.inherit(func(section pomSection, _ bool) []pomArtifact { return section.Managed })
		hidden := map[string]bool{}
		for _, p := range m.lineage {
			for i, section := range p.sections() {
				optional := i < len(p.Profiles)
				for _, a := range section.Managed {
					if a.isImport() && !hidden[a.name()] {
						found.imports = append(found.imports, mavenImport{a, optional})
						hidden[a.name()] = !optional
					}
				}
			}
		}
		return found, nil
	})
	return management
}

// managed returns the versions that dependencyManagement gives to a key, and
// whether it gives one whichever profiles are active. seen has the files of the
// BOMs that were asked already.
func (m *mavenModel) managed(key string, seen map[string]bool) (found []Dependency, settled bool) {
	seen[m.lineage[0].file] = true
	management := m.management()
	direct := management.direct[key]
	for _, e := range direct.entries {
		found = append(found, m.written(e)...)
	}
	if direct.settled {
		return found, true
	}
	name, _, _ := strings.Cut(key, " ")
	unknown := func(why error) []Dependency {
		return append(found, Dependency{Err: fmt.Errorf("the version of %s cannot be told: %w", name, why)})
	}
	// What a parent manages wins over what its child imports.
	if m.unread != nil {
		return unknown(m.unread), true
	}
	for _, imported := range management.imports {
		bom, err := m.imported(imported.pomArtifact)
		if err != nil {
			return unknown(err), true
		}
		if seen[bom.lineage[0].file] {
			continue
		}
		versions, settled := bom.managed(key, seen)
		found = append(found, versions...)
		if settled && !imported.optional {
			return found, true
		}
	}
	return found, false
}

// imported returns the BOM that an import names, if this version of it is in the repository.
func (m *mavenModel) imported(a pomArtifact) (*mavenModel, error) {
	coordinates, err := m.expand(a.name() + " " + strings.TrimSpace(a.Version))
	if err != nil {
		return nil, err
	}
	if len(coordinates) > 1 {
		return nil, fmt.Errorf("profiles choose the version of %s", a.name())
	}
	name, version, _ := strings.Cut(coordinates[0], " ")
	named, err := pomsNamed(m.files, name)
	named = slices.DeleteFunc(named, func(p *pom) bool { return !hasMavenVersion(m.files, p, version) })
	p, err := onlyPOM(named, name, err)
	if err != nil {
		return nil, err
	}
	return readMavenModel(m.files, p.file)
}

func hasMavenVersion(files *source.Files, p *pom, version string) bool {
	m, err := readMavenModel(files, p.file)
	if err != nil {
		return false
	}
	versions, _ := m.expand(p.Version)
	return slices.Contains(versions, version)
}

// dependencyVersions returns the versions that a dependency can have.
func (m *mavenModel) dependencyVersions(key string, e pomEntry) []Dependency {
	if strings.TrimSpace(e.Version) != "" {
		return m.written(e)
	}
	found, _ := m.managed(key, map[string]bool{})
	return found
}

// pluginVersions returns the versions that a plugin can have. Unlike a dependency,
// a plugin that is named again without a version keeps the one that it inherits.
func (m *mavenModel) pluginVersions(key string, _ pomEntry) (found []Dependency) {
	lists, _ := source.Memo(m.files, "Maven plugins", m.lineage[0].file, func() ([]map[string]pomChoices, error) {
		own := m.inherit(func(s pomSection, inherited bool) []pomArtifact {
			return versionedPlugins(s.Plugins, inherited)
		})
		managed := m.inherit(func(s pomSection, inherited bool) []pomArtifact {
			return versionedPlugins(s.ManagedPlugins, inherited)
		})
		return []map[string]pomChoices{own, managed}, nil
	})
	for _, list := range lists {
		for _, e := range list[key].entries {
			found = append(found, m.written(e)...)
		}
		if list[key].settled {
			return found
		}
	}
	if m.unread != nil {
		name, _, _ := strings.Cut(key, " ")
		found = append(found, Dependency{Err: fmt.Errorf("the version of %s cannot be told: %w", name, m.unread)})
	}
	return found
}

// reportVersions is pluginVersions for a report, which may give a version of its own.
func (m *mavenModel) reportVersions(key string, e pomEntry) []Dependency {
	if strings.TrimSpace(e.Version) != "" {
		return m.written(e)
	}
	return m.pluginVersions(key, e)
}

// pluginsInForce leaves out the plugins that an ancestor keeps to itself.
func pluginsInForce(plugins []pomPlugin, inherited bool) (found []pomArtifact) {
	for _, plugin := range plugins {
		if !inherited || plugin.isHandedDown() {
			found = append(found, plugin.artifact())
		}
	}
	return found
}

func versionedPlugins(plugins []pomPlugin, inherited bool) []pomArtifact {
	return slices.DeleteFunc(pluginsInForce(plugins, inherited), func(a pomArtifact) bool { return a.Version == "" })
}
