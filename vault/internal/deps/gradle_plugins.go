package deps

import (
	"slices"
	"strings"
)

// plugins returns the plugins that a statement applies or gives a version to.
func (p *gradleProject) plugins(statement gradleStatement) (found []gradleRequest, problem error) {
	scope := p.scope(statement)
	id, version := splitPluginVersion(statement.tokens)
	call := id.call()
	prefix := ""
	var argument gradleTokens
	switch {
	case call.method() == "apply" && call.named("plugin") != nil:
		argument = call.named("plugin")
	case len(call.arguments) != 1:
		return nil, nil
	case call.name == "pluginManager.apply" || call.name == "plugins.apply":
		argument = call.arguments[0]
	case statement.block() != "plugins" || statement.in("gradlePlugin", "protobuf"):
		return nil, nil
	case call.name == "alias":
		found, problem = scope.request(call.arguments[0])
	case call.name == "kotlin":
		prefix = "org.jetbrains.kotlin."
		argument = call.arguments[0]
	case call.name == "id":
		argument = call.arguments[0]
	}
	// A plugin that is named by its class is in buildSrc or on the class path, and both are read.
	if len(argument) > 0 && (argument[0].isString() || statement.block() == "plugins") {
		for _, value := range scope.values(argument) {
			if !value.known() {
				return nil, errGradleComputed
			}
			found = append(found, gradleRequest{name: gradlePluginName(prefix + value.text), file: value.file})
		}
	}
	if version == nil {
		return found, problem
	}
	var versioned []gradleRequest
	for _, request := range found {
		for _, value := range scope.values(version) {
			request.version = gradleVersionOf(value.text)
			request.file = value.file
			versioned = append(versioned, request)
		}
	}
	return versioned, problem
}

// splitPluginVersion cuts `id x version y apply false` into `id x` and `y`.
func splitPluginVersion(t gradleTokens) (id, version gradleTokens) {
	for i := len(t) - 2; i > 1; i-- {
		if !t.is(i, "version", "apply") || t.is(i+1, ".") || t.is(i, "apply") && !t[i+1:].isBoolean() {
			continue
		}
		if t.is(i, "version") {
			version = t[i+1:]
		}
		t = t[:i]
		if t.is(i-1, ".") {
			t = t[:i-1]
		}
	}
	return t, version
}

func (t gradleTokens) isBoolean() bool {
	words := t.flat().words()
	return slices.Contains(words, "false") || slices.Contains(words, "true")
}

// pluginID is the id of the plugin that a statement applies, or empty.
func (p *gradleProject) pluginID(statement gradleStatement) string {
	if statement.block() == "plugins" && len(statement.tokens) == 1 {
		return statement.tokens[0].text
	}
	found, _ := p.plugins(statement)
	if len(found) == 0 {
		return ""
	}
	id, _, _ := strings.Cut(found[0].name, ":")
	return id
}

// isArtifact is false for the plugins of Gradle itself and of this repository.
func (p *gradleProject) isArtifact(plugin gradleRequest) bool {
	id, _, _ := strings.Cut(plugin.name, ":")
	return strings.Contains(id, ".") && !strings.HasPrefix(id, "org.gradle.") && p.build.conventions[id] == "" ||
		plugin.version.plain() != ""
}
