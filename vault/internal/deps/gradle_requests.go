package deps

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// gradleRequests is what the statements of a project say about artifacts.
type gradleRequests struct {
	declared []gradleRequest
	// constraints raise a version, and defaults only stand in for a missing one.
	constraints, defaults []gradleRequest
	forced                []gradleRequest
	// rules are the statements that swap versions in code.
	rules []gradleStatement
	// unread says why there may be more declared, and unreadLimit why there may be
	// more that is constrained or forced.
	unread, unreadLimit error
}

// declares reports whether a statement adds to a configuration.
func (s gradleStatement) declares() bool {
	call := s.tokens.call()
	blocks := []string{"dependencies", "constraints", "defaultDependencies", "withDependencies"}
	isInBlock := slices.Contains(blocks, s.block())
	// Elsewhere, "dependencies" names what goes into a jar or a published POM.
	if s.in("shadowJar", "ShadowJar", "pom") || !isInBlock && !strings.Contains("."+call.name, ".dependencies.") {
		return false
	}
	isAssignment := s.tokens.is(0, "def", "val", "var", "String") || s.tokens.is(1, "=")
	isBlock := s.tokens.is(0, "constraints", "components", "modules", "ext") && s.tokens.is(1, "{")
	return !isAssignment && !isBlock
}

func (s gradleStatement) forces(call gradleCall) bool {
	isStrategy := s.in("resolutionStrategy") || strings.Contains(call.name, "resolutionStrategy")
	return isStrategy && slices.Contains([]string{"force", "forcedModules", "setForcedModules"}, call.method())
}

func (p *gradleProject) requests() *gradleRequests {
	r, _ := source.Memo(p.files, "Gradle requests", p.manifest, func() (*gradleRequests, error) {
		r := &gradleRequests{}
		for _, statement := range p.statements {
			r.read(p, statement)
		}
		return r, nil
	})
	return r
}

func (r *gradleRequests) read(p *gradleProject, statement gradleStatement) {
	call := statement.tokens.call()
	method := call.method()
	list := &r.declared
	problem := &r.unread
	switch {
	case method == "useVersion" || method == "useTarget" || method == "substitute":
		r.rules = append(r.rules, statement)
		return
	case statement.forces(call):
		list = &r.forced
		problem = &r.unreadLimit
		if statement.tokens.is(len(statement.tokens)-2, "=") {
			call.arguments = []gradleTokens{statement.tokens[len(statement.tokens)-1:]}
		}
	case method == "mavenBom":
	case !statement.declares():
		r.readPlugins(p, statement)
		return
	case statement.in("dependencyManagement"):
		list = &r.defaults
		// A default that cannot be read leaves the version unknown anyway.
		problem = new(error)
	case statement.block() == "constraints" || strings.Contains(call.name, "constraints."):
		list = &r.constraints
		problem = &r.unreadLimit
	}
	found, err := p.arguments(statement, call)
	*list = append(*list, found...)
	*problem = cmp.Or(*problem, statement.unread(err))
}

func (r *gradleRequests) readPlugins(p *gradleProject, statement gradleStatement) {
	found, err := p.plugins(statement)
	r.unread = cmp.Or(r.unread, statement.unread(err))
	for _, plugin := range found {
		plugin.statement = statement
		switch {
		case statement.in("pluginManagement"):
			r.defaults = append(r.defaults, plugin)
		case p.isArtifact(plugin):
			r.declared = append(r.declared, plugin)
		}
	}
}

// arguments returns the artifacts that a statement names.
func (p *gradleProject) arguments(statement gradleStatement, call gradleCall) ([]gradleRequest, error) {
	configuration := call.name
	if call.method() == "add" && len(call.arguments) > 1 {
		configuration = cmp.Or(call.arguments[0].texts()...)
		call.arguments = call.arguments[1:]
	}
	if len(call.arguments) == 0 || len(call.rest) > 0 && !call.rest.is(0, "{") {
		return nil, errGradleComputed
	}
	scope := p.scope(statement)
	found, err := scope.requests(call)
	for i := range found {
		if call.rest.is(0, "{") {
			found[i] = scope.refine(found[i], call.rest[0].items)
		}
		found[i].configuration = configuration
		found[i].statement = statement
	}
	return found, err
}

func (s gradleStatement) unread(why error) error {
	if why == nil {
		return nil
	}
	return fmt.Errorf("%s names a dependency that kedge cannot read: %w", s.script.file, why)
}
