package runtimes

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"kedge/internal/lazy"
)

// at returns what a document has under a path of keys, or nil.
func at(node any, keys ...string) any {
	for _, key := range keys {
		mapping, _ := node.(map[string]any)
		node = mapping[key]
	}
	return node
}

func table(node any, keys ...string) map[string]any {
	mapping, _ := at(node, keys...).(map[string]any)
	return mapping
}

func text(node any, keys ...string) string {
	s, _ := at(node, keys...).(string)
	return s
}

func goMod(content string) (pins []Pin) {
	for line := range strings.Lines(content) {
		fields := strings.Fields(line)
		switch {
		case len(fields) != 2:
		case fields[0] == "go":
			pins = append(pins, atLeast(fields[1]))
		case fields[0] == "toolchain" && fields[1] != "default":
			pins = append(pins, exact("", strings.TrimPrefix(fields[1], "go")))
		}
	}
	return pins
}

func packageJSON(root any) (pins []Pin) {
	for _, section := range []string{"volta", "engines"} {
		for _, tool := range slices.Sorted(maps.Keys(table(root, section))) {
			if tool != "extends" {
				pins = append(pins, ranged(Name(tool), text(root, section, tool))...)
			}
		}
	}
	tool, version, found := strings.Cut(text(root, "packageManager"), "@")
	if found {
		version, _, _ = strings.Cut(version, "+")
		pins = append(pins, exact(Name(tool), version))
	}
	return pins
}

func pyproject(root any) []Pin {
	return ranged("", cmp.Or(text(root, "tool", "poetry", "dependencies", "python"), text(root, "project", "requires-python")))
}

func cargo(root any) (pins []Pin) {
	for _, version := range []string{text(root, "package", "rust-version"), text(root, "workspace", "package", "rust-version")} {
		if version != "" {
			pins = append(pins, atLeast(version))
		}
	}
	return pins
}

func composer(root any) []Pin {
	// config.platform.php is only what the lock file was resolved for.
	return ranged("", text(root, "require", "php"))
}

var (
	rubyPattern   = lazy.Regexp(`(?m)(?:^\s*ruby[ (]|\.required_ruby_version\s*=)[\s\[]*((?:["'][^"'\n]*["'][, ]*)+)`)
	quotedPattern = lazy.Regexp(`["']([^"']*)["']`)
)

// gemfile also reads a gemspec. A version that is read from a file is that file's pin.
func gemfile(content string) (pins []Pin) {
	for _, match := range rubyPattern().FindAllStringSubmatch(content, -1) {
		var clauses []string
		for _, quoted := range quotedPattern().FindAllStringSubmatch(match[1], -1) {
			clauses = append(clauses, quoted[1])
		}
		pins = append(pins, ranged("", strings.Join(clauses, ", "))...)
	}
	return pins
}

var requiredVersionPattern = lazy.Regexp(`\brequired_version\s*=\s*"([^"]*)"`)

func terraform(content string) (pins []Pin) {
	for _, match := range requiredVersionPattern().FindAllStringSubmatch(content, -1) {
		pins = append(pins, ranged("", match[1])...)
	}
	return pins
}

var (
	frameworksPattern = lazy.Regexp(`<TargetFrameworks?(?:\s[^>]*)?>([^<]*)</`)
	// net48 and netstandard2.0 are no versions of .NET.
	frameworkPattern = lazy.Regexp(`^net(?:coreapp)?(\d+\.\d+)`)
)

func msbuild(content string) (pins []Pin) {
	for _, match := range frameworksPattern().FindAllStringSubmatch(content, -1) {
		for framework := range strings.SplitSeq(match[1], ";") {
			framework = strings.TrimSpace(framework)
			version := frameworkPattern().FindStringSubmatch(framework)
			switch {
			case version != nil:
				pins = append(pins, exact("", version[1]))
			case strings.Contains(framework, "$(") && framework != "$(TargetFrameworks)":
				pins = append(pins, Pin{Written: framework})
			}
		}
	}
	return pins
}
