package deps

import (
	"cmp"
	"strings"

	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

// gradleCatalog is a version catalog, by the names that a script uses after the
// catalog's own: okhttp.core, bundles.http, plugins.dokka, versions.kotlin.
type gradleCatalog struct {
	file     string
	versions map[string]gradleVersion
	entries  map[string][]gradleRequest
}

func readGradleCatalog(files *source.Files, file string) (*gradleCatalog, error) {
	return source.Memo(files, "Gradle catalog", file, func() (*gradleCatalog, error) {
		root, err := keyfile.Root(files, file)
		if err != nil {
			return nil, err
		}
		tables := keyfile.Children(root)
		c := &gradleCatalog{file: file, versions: map[string]gradleVersion{}, entries: map[string][]gradleRequest{}}
		for alias, node := range keyfile.Children(tables["versions"]) {
			c.versions["versions."+catalogAccessor(alias)] = c.version(node)
		}
		for alias, node := range keyfile.Children(tables["libraries"]) {
			c.entries[catalogAccessor(alias)] = c.library(node)
		}
		for alias, node := range keyfile.Children(tables["plugins"]) {
			c.entries["plugins."+catalogAccessor(alias)] = c.plugin(node)
		}
		for alias, node := range keyfile.Children(tables["bundles"]) {
			var members []gradleRequest
			keyfile.Each(node, func(_ string, member any) {
				members = append(members, c.entries[catalogAccessor(keyfile.Spell(member))]...)
			})
			c.entries["bundles."+catalogAccessor(alias)] = members
		}
		return c, nil
	})
}

func catalogAccessor(alias string) string {
	return strings.NewReplacer("-", ".", "_", ".").Replace(alias)
}

func (c *gradleCatalog) version(node any) gradleVersion {
	text, isText := node.(string)
	if isText {
		return gradleVersionOf(text)
	}
	ref := keyfile.Field(node, "ref")
	if ref == "" {
		return gradleVersion{
			require:  keyfile.Field(node, "require"),
			strictly: keyfile.Field(node, "strictly"),
			prefer:   keyfile.Field(node, "prefer"),
			rejects:  keyfile.Field(node, "reject") != "" || keyfile.Field(node, "rejectAll") != "",
		}
	}
	version, exists := c.versions["versions."+catalogAccessor(ref)]
	if !exists {
		return gradleVersion{require: gradleUnknown}
	}
	return version
}

func (c *gradleCatalog) library(node any) []gradleRequest {
	text, isText := node.(string)
	if isText {
		return gradleNotation(gradleValue{text, c.file})
	}
	name := cmp.Or(keyfile.Field(node, "module"), keyfile.Field(node, "group")+":"+keyfile.Field(node, "name"))
	return []gradleRequest{{name: name, version: c.version(keyfile.Children(node)["version"]), file: c.file}}
}

func (c *gradleCatalog) plugin(node any) []gradleRequest {
	id := keyfile.Field(node, "id")
	version := keyfile.Children(node)["version"]
	text, isText := node.(string)
	if isText {
		id, version, _ = strings.Cut(text, ":")
	}
	return []gradleRequest{{name: gradlePluginName(id), version: c.version(version), file: c.file}}
}
