package deps

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// mavenModel is a project with all that it inherits.
type mavenModel struct {
	files *source.Files
	// lineage is the project, its parent, and so on, as far as they can be read.
	lineage []*pom
	// unread says why the lineage stops short of its top, if it does.
	unread error
	// properties has each value that a property can take, as written.
	properties map[string][]string
	// settled has the properties that have a value whichever profiles are active.
	settled map[string]bool
}

func readMavenModel(files *source.Files, name string) (*mavenModel, error) {
	return source.Memo(files, "Maven model", name, func() (*mavenModel, error) {
		p, err := readPOM(files, name)
		if err != nil {
			return nil, err
		}
		m := &mavenModel{files: files, lineage: []*pom{p}}
		for p.Parent != nil {
			p, m.unread = parentPOM(files, p)
			if slices.Contains(m.lineage, p) {
				m.unread = fmt.Errorf("%s is its own ancestor", p.file)
			}
			if m.unread != nil {
				break
			}
			m.lineage = append(m.lineage, p)
		}
		return m, m.collectProperties()
	})
}

// outsideError is a parent or a BOM that Maven would download.
type outsideError struct{ name string }

func (e outsideError) Error() string { return e.name + " is outside the repository" }

// parentPOM looks where Maven does: at the relative path, then among the modules.
func parentPOM(files *source.Files, child *pom) (*pom, error) {
	relative := ".."
	if child.Parent.RelativePath != nil {
		relative = strings.TrimSpace(*child.Parent.RelativePath)
	}
	name := child.beside(relative)
	if relative != "" && !strings.HasPrefix(name, "../") {
		p, err := readPOM(files, name)
		if err != nil && !source.Missing(err) {
			return nil, err
		}
		if err == nil && child.Parent.accepts(p) {
			return p, nil
		}
	}
	named, err := pomsNamed(files, child.Parent.name())
	named = slices.DeleteFunc(named, func(p *pom) bool { return !child.Parent.accepts(p) })
	return onlyPOM(named, child.Parent.name(), err)
}

// accepts reports whether a file is the parent that is meant. Maven 4 lets a
// child leave out the parent's coordinates.
func (parent *pomParent) accepts(p *pom) bool {
	if parent.Artifact != "" && parent.name() != p.name() {
		return false
	}
	version := strings.TrimSpace(parent.Version)
	return version == "" || version == strings.TrimSpace(p.Version)
}

// pomsNamed lists the repository's projects of one name. With an error there may be more.
func pomsNamed(files *source.Files, name string) ([]*pom, error) {
	index, err := source.Memo(files, "POMs by name", "", func() (map[string][]*pom, error) {
		names, problem := files.Find("", []string{"pom.xml"})
		index := map[string][]*pom{}
		for _, name := range names {
			// One that does not parse is reported as a manifest.
			p, err := readPOM(files, name)
			if err == nil {
				index[p.name()] = append(index[p.name()], p)
			}
		}
		return index, problem
	})
	return slices.Clone(index[name]), err
}

func onlyPOM(found []*pom, name string, searchErr error) (*pom, error) {
	switch {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fmt.Errorf("both %s and %s are %s", found[0].file, found[1].file, name)
	case searchErr != nil:
		return nil, searchErr
	}
	return nil, outsideError{name}
}

// collectProperties goes from the source that wins to the one that yields.
func (m *mavenModel) collectProperties() error {
	m.properties = map[string][]string{}
	m.settled = map[string]bool{}
	project := m.lineage[0]
	own := map[string]string{"groupId": project.Group, "artifactId": project.Artifact, "version": project.Version}
	if project.Parent != nil {
		own["parent.groupId"] = project.Parent.Group
		own["parent.artifactId"] = project.Parent.Artifact
		own["parent.version"] = project.Parent.Version
	}
	for name, value := range own {
		m.define(map[string]string{"project." + name: value, "pom." + name: value}, true)
	}
	options, err := mavenOptions(m.files, project.file)
	m.define(options, true)
	for _, p := range m.lineage {
		for i, section := range p.sections() {
			values := map[string]string{}
			for _, property := range section.Properties.All {
				values[property.XMLName.Local] = property.Value
			}
			m.define(values, i == len(p.Profiles))
		}
	}
	m.define(own, true)
	return err
}

func (m *mavenModel) define(values map[string]string, always bool) {
	for name, value := range values {
		if !m.settled[name] {
			m.properties[name] = append(m.properties[name], strings.TrimSpace(value))
			m.settled[name] = always
		}
	}
}

// mavenOptions returns the properties that .mvn/maven.config sets for every build.
func mavenOptions(files *source.Files, manifest string) (map[string]string, error) {
	options := map[string]string{}
	for dir := range ancestors(manifest) {
		content, err := files.Text(path.Join(dir, ".mvn/maven.config"))
		if source.Missing(err) {
			continue
		}
		var words []string
		for line := range strings.Lines(content) {
			if !strings.HasPrefix(line, "#") {
				words = append(words, strings.Fields(line)...)
			}
		}
		joined := strings.NewReplacer("-D ", "-D", "--define ", "-D", "--define=", "-D").Replace(strings.Join(words, " "))
		for word := range strings.FieldsSeq(joined) {
			definition, defines := strings.CutPrefix(word, "-D")
			if defines {
				name, value, _ := strings.Cut(definition, "=")
				options[name] = strings.Trim(value, `"`)
			}
		}
		return options, err
	}
	return options, nil
}

// expand returns each text that a value can become once its properties are filled in.
func (m *mavenModel) expand(value string) ([]string, error) {
	steps := maxJVMSteps
	return m.expandWithin(strings.TrimSpace(value), &steps)
}

func (m *mavenModel) expandWithin(value string, steps *int) ([]string, error) {
	before, rest, opens := strings.Cut(value, "${")
	name, after, closes := strings.Cut(rest, "}")
	if !opens || !closes {
		return []string{value}, nil
	}
	*steps--
	switch {
	case *steps < 0:
		return nil, fmt.Errorf("the property %s in %s refers to itself or to too many others", name, m.lineage[0].file)
	case !m.settled[name] && m.unread != nil:
		return nil, fmt.Errorf("%s does not set the property %s, and %w", m.lineage[0].file, name, m.unread)
	case len(m.properties[name]) == 0:
		return nil, fmt.Errorf("%s does not set the property %s", m.lineage[0].file, name)
	}
	var found []string
	for _, choice := range m.properties[name] {
		expanded, err := m.expandWithin(before+choice+after, steps)
		if err != nil {
			return nil, err
		}
		found = append(found, expanded...)
	}
	slices.Sort(found)
	return slices.Compact(found), nil
}
