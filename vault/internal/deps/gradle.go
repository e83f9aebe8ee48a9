package deps

import (
	"cmp"

	"kedge/vault/internal/source"
)

// A Gradle script is a program, and kedge never runs one. The reader follows the
// usual ways to name a dependency, and gives an error for whatever else it meets.
func init() {
	readers["Gradle"] = &reader{declared: gradleDeclared, resolve: gradleResolve, sameName: sameJVMName}
}

func gradleDeclared(files *source.Files, manifest string) ([]Dependency, error) {
	p, err := readGradleProject(files, manifest)
	if err != nil {
		return nil, err
	}
	requests := p.requests()
	table := jvmTable{}
	for _, request := range requests.declared {
		if request.project == "" {
			table.add(request.name, []Dependency{request.asked()})
		}
	}
	return table.declared(manifest), cmp.Or(p.unread, requests.unread, p.build.unread, strayScript(files, p.build))
}

func gradleResolve(files *source.Files, d Dependency) []Dependency {
	p, err := readGradleProject(files, d.Manifest)
	if err != nil {
		d.Err = err
		return []Dependency{d}
	}
	table := jvmTable{}
	table.add(d.Name, p.withLock(d.Name, p.versions(d.Name)))
	return table.resolve(d)
}
