package deps

import (
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"strings"

	"kedge/vault/internal/source"
)

// pom is one file as it is written, before inheritance and properties.
type pom struct {
	XMLName xml.Name `xml:"project"`
	pomArtifact
	pomSection
	Parent   *pomParent   `xml:"parent"`
	Profiles []pomSection `xml:"profiles>profile"`

	file string
}

// pomSection is what both a project and a profile can hold.
type pomSection struct {
	Properties struct {
		All []pomProperty `xml:",any"`
	} `xml:"properties"`
	Modules        []string      `xml:"modules>module"`
	Subprojects    []string      `xml:"subprojects>subproject"`
	Dependencies   []pomArtifact `xml:"dependencies>dependency"`
	Managed        []pomArtifact `xml:"dependencyManagement>dependencies>dependency"`
	Plugins        []pomPlugin   `xml:"build>plugins>plugin"`
	ManagedPlugins []pomPlugin   `xml:"build>pluginManagement>plugins>plugin"`
	Reports        []pomPlugin   `xml:"reporting>plugins>plugin"`
	Extensions     []pomArtifact `xml:"build>extensions>extension"`
}

type pomProperty struct {
	XMLName xml.Name
	Value   string `xml:",chardata"`
}

type pomArtifact struct {
	Group      string `xml:"groupId"`
	Artifact   string `xml:"artifactId"`
	Version    string `xml:"version"`
	Type       string `xml:"type"`
	Classifier string `xml:"classifier"`
	Scope      string `xml:"scope"`
}

type pomParent struct {
	pomArtifact
	RelativePath *string `xml:"relativePath"`
}

type pomPlugin struct {
	pomArtifact
	Inherited     string         `xml:"inherited"`
	Dependencies  []pomArtifact  `xml:"dependencies>dependency"`
	Configuration pomSettings    `xml:"configuration"`
	Executions    []pomExecution `xml:"executions>execution"`
}

type pomExecution struct {
	Configuration pomSettings `xml:"configuration"`
}

// pomSettings is a plugin's configuration, which may name artifacts at any depth,
// as it does for annotation processors.
type pomSettings struct {
	XMLName xml.Name
	pomArtifact
	Children []pomSettings `xml:",any"`
}

func readPOM(files *source.Files, name string) (*pom, error) {
	return source.Parse(files, "POM", name, func(content string) (*pom, error) { return parsePOM(name, content) })
}

func parsePOM(name, content string) (*pom, error) {
	decoder := xml.NewDecoder(strings.NewReader(content))
	// Maven knows the entities of HTML.
	decoder.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever its first line says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	p := &pom{file: name}
	err := decoder.Decode(p)
	if err != nil {
		return nil, err
	}
	if p.Parent != nil {
		p.Group = cmp.Or(p.Group, p.Parent.Group)
		p.Version = cmp.Or(p.Version, p.Parent.Version)
	}
	return p, nil
}

// sections returns the profiles and then the project's own section, which they override.
func (p *pom) sections() []pomSection {
	return append(p.Profiles[:len(p.Profiles):len(p.Profiles)], p.pomSection)
}

// beside returns the file that a module or a relativePath stands for.
func (p *pom) beside(relative string) string {
	name := path.Join(path.Dir(p.file), strings.ReplaceAll(strings.TrimSpace(relative), `\`, "/"))
	if strings.HasSuffix(name, ".xml") || strings.HasSuffix(name, ".pom") {
		return name
	}
	return path.Join(name, "pom.xml")
}

// name may still hold properties.
func (a pomArtifact) name() string {
	return strings.TrimSpace(a.Group) + ":" + strings.TrimSpace(a.Artifact)
}

// variant tells apart the files of one artifact, which are managed separately.
func (a pomArtifact) variant() string {
	return cmp.Or(strings.TrimSpace(a.Type), "jar") + ":" + strings.TrimSpace(a.Classifier)
}

func (a pomArtifact) isImport() bool { return strings.TrimSpace(a.Scope) == "import" }

func (p pomPlugin) artifact() pomArtifact {
	a := p.pomArtifact
	a.Group = cmp.Or(a.Group, "org.apache.maven.plugins")
	return a
}

// isHandedDown is true if a child has the plugin too. Maven hands down one with
// executions even if it is marked as not inherited, since each may say otherwise.
func (p pomPlugin) isHandedDown() bool {
	return strings.TrimSpace(p.Inherited) != "false" || len(p.Executions) > 0
}

// tools lists the artifacts that a plugin is given to work with.
func (p pomPlugin) tools() []pomArtifact {
	found := append(p.Configuration.artifacts(), p.Dependencies...)
	for _, execution := range p.Executions {
		found = append(found, execution.Configuration.artifacts()...)
	}
	return found
}

// artifacts lists what the settings have Maven fetch. Other elements with
// coordinates, such as exclusions, only select among dependencies.
func (s pomSettings) artifacts() (found []pomArtifact) {
	for _, child := range s.Children {
		switch s.XMLName.Local {
		case "annotationProcessorPaths", "artifactItems":
			found = append(found, child.pomArtifact)
		default:
			found = append(found, child.artifacts()...)
		}
	}
	return found
}
