package deps

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// gradleRequest is one naming of an artifact.
type gradleRequest struct {
	name    string
	version gradleVersion
	// file is where the version is written.
	file string
	// platform is true for a BOM, and enforced for one that overrides other versions.
	platform, enforced bool
	// project is the path of a project of this build, which stands in place of a name.
	project string
	// configuration and statement are where the request is made.
	configuration string
	statement     gradleStatement
}

// gradleVersion is what Gradle calls a rich version.
type gradleVersion struct {
	require, strictly, prefer string
	rejects                   bool
}

// gradleVersionOf also reads the short forms 1.7!! and [1.7,1.8[!!1.7.25.
func gradleVersionOf(text string) gradleVersion {
	strictly, prefer, isStrict := strings.Cut(text, "!!")
	if isStrict {
		return gradleVersion{strictly: strictly, prefer: prefer}
	}
	return gradleVersion{require: text}
}

func (v gradleVersion) plain() string { return cmp.Or(v.strictly, v.require, v.prefer) }

// gradleNotation reads group:artifact:version:classifier@extension. It returns
// nothing if the name cannot be told.
func gradleNotation(value gradleValue) []gradleRequest {
	text, _, _ := strings.Cut(value.text, "@")
	parts := append(strings.Split(text, ":"), "")
	if len(parts) < 3 || strings.Contains(parts[0]+parts[1], gradleUnknown) {
		return nil
	}
	return []gradleRequest{{name: parts[0] + ":" + parts[1], version: gradleVersionOf(parts[2]), file: value.file}}
}

var errGradleComputed = errors.New("it is computed")

// These calls name files or parts of Gradle, and no artifact.
var gradleLocalCalls = []string{"files", "fileTree", "gradleApi", "gradleTestKit", "gradleKotlinDsl", "localGroovy"}

// requests reads the arguments of a call that takes dependencies.
func (s gradleScope) requests(call gradleCall) (found []gradleRequest, problem error) {
	if call.named("name") != nil {
		return s.fromParts(call.named("group"), call.named("name"), call.named("version"))
	}
	if len(call.arguments) > 1 && call.arguments[0].isGroupName() {
		version := call.named("version")
		if version == nil && len(call.arguments) > 2 && !call.arguments[2].is(1, "=") {
			version = call.arguments[2]
		}
		return s.fromParts(call.arguments[0], call.arguments[1], version)
	}
	for _, argument := range call.arguments {
		requests, err := s.request(argument)
		found = append(found, requests...)
		problem = cmp.Or(problem, err)
	}
	return found, problem
}

// isGroupName is true for the first of Kotlin's ("group", "name", "version").
func (t gradleTokens) isGroupName() bool {
	return len(t) == 1 && t[0].kind == gradleText && !strings.Contains(t[0].text, ":")
}

func (s gradleScope) fromParts(group, name, version gradleTokens) ([]gradleRequest, error) {
	colon := gradleTokens{{kind: gradleText, text: ":"}}
	parts := []gradleTokens{group, colon, name}
	if version != nil {
		parts = append(parts, colon, version)
	}
	return gradleNotations(s.joined(parts))
}

func gradleNotations(values []gradleValue) (found []gradleRequest, problem error) {
	for _, value := range values {
		requests := gradleNotation(value)
		if len(requests) == 0 {
			problem = errGradleComputed
		}
		found = append(found, requests...)
	}
	return found, problem
}

// request reads one argument.
func (s gradleScope) request(t gradleTokens) ([]gradleRequest, error) {
	*s.steps--
	t = t.withoutCast()
	if len(t) == 0 || *s.steps < 0 {
		return nil, errGradleComputed
	}
	if len(t) == 1 && t.is(0, "[", "(") {
		return s.requests(gradleCall{arguments: t[0].items.split(",")})
	}
	name, rest := t.reference()
	switch {
	case name == "":
	case len(rest) == 0:
		return s.named(name, t[0].offset)
	case rest.is(0, "("):
		return s.called(t.call())
	}
	return gradleNotations(s.values(t))
}

// named reads a variable, or an entry of a catalog.
func (s gradleScope) named(name string, offset int) (found []gradleRequest, problem error) {
	project, isProject := strings.CutPrefix(name, "projects.")
	if isProject {
		return []gradleRequest{{project: strings.ReplaceAll(project, ".", ":")}}, nil
	}
	isSourceSet := strings.HasPrefix(name, "sourceSets.") || strings.HasSuffix(name, ".output")
	if isSourceSet || name == "project" || name == "rootProject" {
		return nil, nil
	}
	definitions := s.definitions(name, offset)
	for _, definition := range definitions {
		requests, err := definition.scope.request(definition.value)
		found = append(found, requests...)
		problem = cmp.Or(problem, err)
	}
	if len(definitions) > 0 {
		return found, problem
	}
	return s.project.catalogEntry(name)
}

func (p *gradleProject) catalogEntry(name string) ([]gradleRequest, error) {
	catalog, alias, err := p.catalog(name)
	if errors.Is(err, errNoCatalog) || err == nil && len(catalog.entries[alias]) == 0 {
		return nil, errors.New(name + " is not defined where kedge looks")
	}
	if err != nil {
		return nil, err
	}
	return slices.Clone(catalog.entries[alias]), nil
}

// called reads an argument such as platform(x) or kotlin("reflect").
func (s gradleScope) called(call gradleCall) ([]gradleRequest, error) {
	method := call.method()
	if slices.Contains(gradleLocalCalls, method) {
		return nil, nil
	}
	if len(call.arguments) == 0 {
		return nil, errGradleComputed
	}
	first := call.arguments[0]
	switch {
	case method == "project":
		return []gradleRequest{{project: cmp.Or(cmp.Or(first.texts()...), gradleUnknown)}}, nil
	case method == "findLibrary" || method == "findBundle":
		alias := catalogAccessor(s.values(first)[0].text)
		if method == "findBundle" {
			alias = "bundles." + alias
		}
		return s.project.catalogEntry(strings.TrimSuffix(call.name, method) + alias)
	case len(call.rest) > 0 && !call.rest.is(0, "{"):
		return nil, errGradleComputed
	}
	switch method {
	case "kotlin":
		return s.kotlinModule(call)
	case "variantOf":
		return s.request(first)
	case "testFixtures", "listOf", "create":
		return s.requests(call)
	case "platform", "enforcedPlatform":
		found, err := s.requests(call)
		for i := range found {
			found[i].platform = true
			found[i].enforced = method == "enforcedPlatform"
		}
		return found, err
	}
	return nil, errGradleComputed
}

func (s gradleScope) kotlinModule(call gradleCall) ([]gradleRequest, error) {
	version := call.named("version")
	if version == nil && len(call.arguments) > 1 {
		version = call.arguments[1]
	}
	group := gradleTokens{{kind: gradleText, text: "org.jetbrains.kotlin"}}
	name := append(gradleTokens{{kind: gradleText, text: "kotlin-"}, {kind: gradleSign, text: "+"}}, call.arguments[0]...)
	return s.fromParts(group, name, version)
}

// refine applies the block after a dependency, where `version { strictly ... }` may stand.
func (s gradleScope) refine(request gradleRequest, block gradleTokens) gradleRequest {
	for _, statement := range block.statements() {
		call := statement.call()
		switch {
		case call.name == "force" || call.name == "isForce":
			request.version.strictly = request.version.plain()
		case call.name == "version" && call.rest.is(0, "{"):
			request.version, request.file = s.richVersion(call.rest[0].items)
		case slices.Contains(statement.flat().words(), "version"):
			request.version = gradleVersion{require: gradleUnknown}
		}
	}
	return request
}

// richVersion reads a version block, which replaces the version in the notation.
func (s gradleScope) richVersion(block gradleTokens) (version gradleVersion, file string) {
	for _, statement := range block.statements() {
		call := statement.call()
		value := s.unknown()[0]
		if len(call.arguments) == 1 {
			values := s.values(call.arguments[0])
			if len(values) == 1 {
				value = values[0]
			}
		}
		file = value.file
		switch call.name {
		case "strictly":
			version.strictly = value.text
		case "require":
			version.require = value.text
			version.strictly = ""
		case "prefer":
			version.prefer = value.text
		case "reject":
			version.rejects = true
		default:
			return gradleVersion{require: gradleUnknown}, s.script.file
		}
	}
	return version, file
}
