package runtimes

import (
	"cmp"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/vault/internal/source"
)

type pom struct {
	Properties struct {
		All []struct {
			XMLName xml.Name
			Value   string `xml:",chardata"`
		} `xml:",any"`
	} `xml:"properties"`
	Plugins []plugin `xml:"build>plugins>plugin"`
	Managed []plugin `xml:"build>pluginManagement>plugins>plugin"`
}

type plugin struct {
	Artifact string `xml:"artifactId"`
	Release  string `xml:"configuration>release"`
	Target   string `xml:"configuration>target"`
}

// maven reads the release that a project compiles for. It runs on that or a later one.
func maven(files *source.Files, file string) ([]Pin, error) {
	return source.Parse(files, "Java release", file, func(content string) ([]Pin, error) {
		decoder := xml.NewDecoder(strings.NewReader(content))
		decoder.Entity = xml.HTMLEntity
		// The text has been decoded already.
		decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
		var project pom
		if err := decoder.Decode(&project); err != nil {
			return nil, err
		}
		version := project.release()
		if version == "" {
			return nil, nil
		}
		return []Pin{atLeast(version)}, nil
	})
}

func (p pom) release() string {
	properties := map[string]string{}
	for _, property := range p.Properties.All {
		properties[property.XMLName.Local] = strings.TrimSpace(property.Value)
	}
	var compiler plugin
	for _, plugin := range slices.Concat(p.Plugins, p.Managed) {
		if plugin.Artifact == "maven-compiler-plugin" {
			compiler.Release = cmp.Or(compiler.Release, strings.TrimSpace(plugin.Release))
			compiler.Target = cmp.Or(compiler.Target, strings.TrimSpace(plugin.Target))
		}
	}
	version := cmp.Or(compiler.Release, properties["maven.compiler.release"], compiler.Target,
		properties["maven.compiler.target"], properties["maven.compiler.source"], properties["java.version"])
	// One property may name another, but not for ever.
	for range len(properties) {
		name, isReference := strings.CutPrefix(version, "${")
		if isReference {
			version = cmp.Or(properties[strings.TrimSuffix(name, "}")], version)
		}
	}
	return version
}

var (
	toolchainPattern     = lazy.Regexp(`\b(?:JavaLanguageVersion\.of|jvmToolchain)\s*\(\s*["']?([^\s"'()]+)`)
	compatibilityPattern = lazy.Regexp(`\b(?:(?:source|target)Compatibility|options\.release)(?:\s*=\s*|\.set\(|[ (])["']?([\w.$]+)`)
)

// gradle reads a toolchain as exact, and the release to compile for as a floor.
func gradle(content string) (pins []Pin) {
	for _, match := range toolchainPattern().FindAllStringSubmatch(content, -1) {
		pins = append(pins, exact("", match[1]))
	}
	for _, match := range compatibilityPattern().FindAllStringSubmatch(content, -1) {
		version := match[1]
		constant, found := strings.CutPrefix(version, "JavaVersion.VERSION_")
		if found {
			version = strings.ReplaceAll(strings.TrimSuffix(constant, ".toString"), "_", ".")
		}
		pins = append(pins, atLeast(version))
	}
	return pins
}
