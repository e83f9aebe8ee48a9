package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/vault/internal/source"
)

var (
	pipCommentPattern = lazy.Regexp(`(^|\s)#.*`)
	pipOptionPattern  = lazy.Regexp(`^(--requirement|--constraint|--editable|-[rce])[\s=]*(.+)`)
)

// pipLines returns the lines of a requirements file, joined and without comments.
func pipLines(content string) (lines []string, _ error) {
	pending := ""
	for line := range strings.Lines(content + "\n\n") {
		if strings.Contains(line, "#") {
			line = pipCommentPattern().ReplaceAllString(line, " ")
		}
		line, continues := strings.CutSuffix(strings.TrimRight(line, "\r\n"), `\`)
		// A compiled file is mostly hashes.
		if !strings.HasPrefix(strings.TrimSpace(line), "--hash") {
			pending += line
		}
		if continues {
			continue
		}
		if whole := strings.TrimSpace(pending); whole != "" {
			lines = append(lines, whole)
		}
		pending = ""
	}
	return lines, nil
}

// pipReader follows a requirements file and those that it names.
type pipReader struct {
	files   *source.Files
	project *pythonProject
	seen    map[pipFile]bool
}

type pipFile struct {
	name string
	// constraints is true for a file that limits versions and installs nothing.
	constraints bool
}

func (p *pythonProject) readRequirements(files *source.Files, name string) {
	p.include(files, name)
	// pip-tools compiles x.in to x.txt.
	input, isInput := strings.CutSuffix(name, ".in")
	if isInput && mayExist(files, input+".txt") {
		p.locks = []string{input + ".txt"}
	}
}

func (p *pythonProject) include(files *source.Files, name string) {
	pipReader{files, p, map[pipFile]bool{}}.read(pipFile{name: name})
}

func (r pipReader) read(file pipFile) {
	if r.seen[file] {
		return
	}
	r.seen[file] = true
	lines, err := source.Parse(r.files, "requirements", file.name, pipLines)
	if err != nil {
		r.fail(file, err)
	}
	for _, line := range lines {
		option, value := "", line
		if match := pipOptionPattern().FindStringSubmatch(line); match != nil {
			option = match[1]
			value = strings.Trim(match[2], `"'`)
		}
		switch option {
		case "-r", "--requirement":
			r.follow(file, value, false)
		case "-c", "--constraint":
			r.follow(file, value, true)
		default:
			r.requirement(file, value)
		}
	}
}

func (r pipReader) follow(from pipFile, target string, constraints bool) {
	file := pipFile{path.Join(path.Dir(from.name), target), constraints}
	if strings.ContainsAny(target, ":$") || path.IsAbs(target) || source.Missing(r.files.Stat(file.name)) {
		r.fail(file, fmt.Errorf("%s includes %s, which is not in this project", from.name, target))
		return
	}
	r.read(file)
}

// fail records a file that cannot be read. Any may pin a version.
func (r pipReader) fail(file pipFile, err error) {
	r.project.unsure = cmp.Or(r.project.unsure, err)
	if !file.constraints {
		r.project.incomplete = cmp.Or(r.project.incomplete, err)
	}
}

func (r pipReader) requirement(file pipFile, line string) {
	line, _, _ = strings.Cut(line, " --")
	if address, egg, named := strings.Cut(line, "#egg="); named && !strings.Contains(address, " @") {
		egg, _, _ = strings.Cut(egg, "&")
		egg, _, _ = strings.Cut(egg, "==")
		line = egg + " @ " + address
	}
	d, ok := pythonRequirement(line, file.name)
	switch {
	case strings.HasPrefix(line, "-"):
	case file.constraints && ok:
		r.project.limits = append(r.project.limits, d)
	case file.constraints:
	case ok && !strings.HasSuffix(d.Name, ".whl") && !strings.HasSuffix(d.Name, ".tar.gz"):
		r.project.require(d)
	default:
		r.unnamed(file, line)
	}
}

// unnamed reads a line that installs a folder or an address, and so has no name.
func (r pipReader) unnamed(file pipFile, line string) {
	line, _, _ = strings.Cut(line, ";")
	line = strings.TrimSpace(line)
	folder, extras, _ := strings.Cut(strings.TrimPrefix(line, "file:"), "[")
	if strings.Contains(folder, " ") || !strings.ContainsAny(folder, "./") {
		// Some files with such a name are prose.
		return
	}
	manifest := path.Join(packageFolder(file.name), folder, "pyproject.toml")
	root, err := optionalRoot(r.files, manifest)
	if err == nil && (hasKey(root, "project.dependencies") || hasKey(root, "project.optional-dependencies")) {
		lists := []string{"project.dependencies.*"}
		for extra := range strings.SplitSeq(strings.TrimSuffix(extras, "]"), ",") {
			lists = append(lists, "project.optional-dependencies."+strings.TrimSpace(extra)+".*")
		}
		for _, d := range pythonRequirements(root, manifest, lists...) {
			r.project.require(d)
		}
		return
	}
	// The project's own setup.py is found as a manifest by itself.
	if path.Clean(folder) != "." {
		r.project.incomplete = cmp.Or(r.project.incomplete, fmt.Errorf("%s installs %s, which kedge cannot name", file.name, line))
	}
}

// require adds a package that is installed with every other of the manifest.
func (p *pythonProject) require(d Dependency) {
	p.declared = append(p.declared, d)
	if !d.conditional && !slices.Contains(p.limits, d) {
		p.limits = append(p.limits, d)
	}
}

// compiledRequirements reads the output of pip-compile as the lock file that it is.
func compiledRequirements(files *source.Files, name string) (packageList, error) {
	return source.Memo(files, "compiled requirements", name, func() (packageList, error) {
		p, err := pythonProjectOf(files, name)
		list := newPackageList()
		for _, d := range p.declared {
			key := plainName(d.Name)
			list.Versions[key] = append(list.Versions[key], listedVersion{Version: d.Version})
		}
		return list, err
	})
}
