package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// asked is the version of one request, taken alone.
func (r gradleRequest) asked() Dependency {
	asked := r.version.plain()
	switch {
	case asked == "":
		err := fmt.Errorf("%s leaves the version of %s to a platform or a plugin", r.file, r.name)
		return Dependency{File: r.file, Err: err}
	case strings.Contains(asked, gradleUnknown):
		return Dependency{File: r.file, Err: fmt.Errorf("%s computes the version of %s", r.file, r.name)}
	}
	d := jvmVersion(asked, r.file)
	if r.version.rejects && d.Version != "" && r.version.strictly == "" {
		return Dependency{Asked: asked, File: r.file, Err: fmt.Errorf("%s rejects some versions of %s", r.file, r.name)}
	}
	return d
}

func gradleNamed(requests []gradleRequest, name string) []gradleRequest {
	return slices.DeleteFunc(slices.Clone(requests), func(r gradleRequest) bool { return r.name != name })
}

func gradleAsked(requests []gradleRequest) (found []Dependency) {
	for _, request := range requests {
		found = append(found, request.asked())
	}
	return found
}

// versions returns the versions that the scripts can give to an artifact.
func (p *gradleProject) versions(name string) (found []Dependency) {
	r := p.requests()
	err := cmp.Or(p.unread, r.unreadLimit, p.rewritten(name))
	if err != nil {
		return []Dependency{{Err: err}}
	}
	requests := gradleNamed(r.declared, name)
	// The build's own class path is resolved apart from the project's.
	libraries := slices.DeleteFunc(slices.Clone(requests), gradleRequest.isForBuild)
	if len(libraries) > 0 {
		requests = libraries
	}
	for _, request := range requests {
		found = append(found, p.forced(request, p.constrained(request))...)
	}
	return found
}

// reaches reports whether a constraint, a platform or a forced version can bear on
// a request. A script's buildscript and subprojects blocks stand apart from the rest of it.
func (r gradleRequest) reaches(request gradleRequest) bool {
	sameScript := r.statement.script == request.statement.script
	if sameScript && r.statement.in("subprojects") && !request.statement.in("subprojects") {
		return request.statement.in("allprojects", "project")
	}
	return r.isForBuild() == request.isForBuild()
}

func (r gradleRequest) isForBuild() bool { return r.statement.in("buildscript") }

// constrained applies the constraints and platforms of the project to a request.
func (p *gradleProject) constrained(request gradleRequest) []Dependency {
	limits, err := p.constraints(request)
	if err != nil {
		return []Dependency{{Err: err}}
	}
	if request.version.plain() == "" {
		limits = append(limits, p.defaults(request.name)...)
		if len(limits) > 0 {
			return gradleAsked(limits)
		}
	}
	own := request.asked()
	if request.version.strictly != "" {
		return []Dependency{own}
	}
	var found []Dependency
	stands := true
	for _, limit := range limits {
		other := limit.asked()
		if limit.version.strictly == "" && older(other.Version, own.Version) {
			continue
		}
		found = append(found, other)
		wins := limit.version.strictly != "" || older(own.Version, other.Version)
		if wins && limit.configuration == request.configuration && limit.statement.isUnconditional() {
			stands = false
		}
	}
	if stands {
		found = append(found, own)
	}
	return found
}

func (s gradleStatement) isUnconditional() bool {
	return s.onlyIn("allprojects", "subprojects", "buildscript", "dependencies", "constraints",
		"configurations", "all", "configureEach", "resolutionStrategy")
}

// constraints returns the project's constraints on a request, with those of the
// platforms that are projects of this build. Of another platform nothing is known,
// which matters if it is enforced or is likely to cover the artifact.
func (p *gradleProject) constraints(request gradleRequest) (found []gradleRequest, err error) {
	r := p.requests()
	found = gradleNamed(r.constraints, request.name)
	for _, platform := range r.declared {
		if !platform.platform || request.platform || request.configuration == "" || !platform.reaches(request) {
			continue
		}
		if platform.project != "" {
			limits, err := p.platformConstraints(platform, request.name)
			if err != nil {
				return nil, err
			}
			found = append(found, limits...)
			continue
		}
		group, _, _ := strings.Cut(platform.name, ":")
		if platform.enforced || strings.HasPrefix(request.name, group) && request.version.strictly == "" {
			return nil, fmt.Errorf("the platform %s may set the version of %s", platform.name, request.name)
		}
	}
	return slices.DeleteFunc(found, func(limit gradleRequest) bool { return !limit.reaches(request) }), nil
}

func (p *gradleProject) platformConstraints(platform gradleRequest, name string) ([]gradleRequest, error) {
	dir := path.Join(p.build.root, strings.ReplaceAll(platform.project, ":", "/"))
	manifest, exists := gradleFile(p.files, dir, "build")
	if !exists {
		return nil, fmt.Errorf("%s uses a platform project that kedge cannot find", p.manifest)
	}
	project, err := readGradleProject(p.files, manifest)
	if err != nil {
		return nil, err
	}
	r := project.requests()
	found := gradleNamed(r.constraints, name)
	for i := range found {
		found[i].configuration = platform.configuration
		if platform.enforced {
			found[i].version.strictly = found[i].version.plain()
		}
	}
	return found, r.unreadLimit
}

// defaults returns the versions for an artifact that is named without one: a
// plugin's from the settings or an ancestor, a library's from dependencyManagement.
func (p *gradleProject) defaults(name string) []gradleRequest {
	isPlugin := strings.HasSuffix(name, ".gradle.plugin")
	found := gradleNamed(p.requests().defaults, name)
	if isPlugin {
		found = append(found, gradleNamed(p.requests().declared, name)...)
	}
	found = slices.DeleteFunc(found, func(r gradleRequest) bool { return r.version.plain() == "" })
	if isPlugin && len(found) == 0 && p.parent != nil {
		return p.parent.defaults(name)
	}
	return found
}

// forced replaces the versions if one is forced on every configuration, and adds
// it to them if it is forced on some.
func (p *gradleProject) forced(request gradleRequest, versions []Dependency) (found []Dependency) {
	for _, force := range gradleNamed(p.requests().forced, request.name) {
		if !force.reaches(request) {
			continue
		}
		found = append(found, force.asked())
		if force.statement.isUnconditional() && force.statement.in("all", "configureEach") {
			versions = nil
		}
	}
	return append(found, versions...)
}

// rewritten reports code that may swap the version of an artifact.
func (p *gradleProject) rewritten(name string) error {
	file := p.build.rewrites
	for _, rule := range p.requests().rules {
		if rule.mayConcern(name) {
			file = rule.script.file
		}
	}
	if file == "" {
		return nil
	}
	return fmt.Errorf("%s has a rule that may change the version of %s", file, name)
}

// mayConcern is false only if a rule picks its artifacts by plain strings, and
// none of those is part of the name.
func (s gradleStatement) mayConcern(name string) bool {
	test := s.tokens
	if !test.is(0, "substitute") {
		if len(s.blocks) == 0 || !s.blocks[len(s.blocks)-1].is(0, "if") {
			return true
		}
		test = s.blocks[len(s.blocks)-1]
	}
	flat := test.flat()
	for i, token := range flat {
		comparesName := flat.is(i, "=") && flat.is(i+1, "=") && i+2 < len(flat) && !flat[i+2].isString()
		if comparesName || token.kind == gradleTemplate || flat.is(i, "!", "~", "|", "in", "matches") {
			return true
		}
	}
	texts := test.texts()
	return len(texts) == 0 || slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(name, text) || strings.Contains(text, name)
	})
}
