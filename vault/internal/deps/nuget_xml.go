package deps

import (
	"encoding/xml"
	"io"
	"strings"

	"kedge/vault/internal/source"
)

// msbuildElement is an element of a project file or of packages.config.
type msbuildElement struct {
	XMLName    xml.Name
	Attributes []xml.Attr       `xml:",any,attr"`
	Children   []msbuildElement `xml:",any"`
	Text       string           `xml:",chardata"`
}

func readMSBuild(files *source.Files, name string) (msbuildElement, error) {
	return source.Parse(files, "msbuild", name, parseMSBuild)
}

func parseMSBuild(content string) (root msbuildElement, err error) {
	decoder := xml.NewDecoder(strings.NewReader(content))
	// The text is UTF-8 by now, whatever its first line says.
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	err = decoder.Decode(&root)
	return root, err
}

// name is in lower case, since MSBuild ignores the case of properties and items.
func (e msbuildElement) name() string { return strings.ToLower(e.XMLName.Local) }

func (e msbuildElement) attribute(name string) string {
	for _, attribute := range e.Attributes {
		if strings.EqualFold(attribute.Name.Local, name) {
			return strings.TrimSpace(attribute.Value)
		}
	}
	return ""
}

// addsPackages reports whether a package reference is included anywhere below.
func (e msbuildElement) addsPackages() bool {
	for _, child := range e.Children {
		if child.name() == "packagereference" && child.attribute("Include") != "" || child.addsPackages() {
			return true
		}
	}
	return false
}
