package deps

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"kedge/vault/internal/source"
)

// msbuildProject evaluates a project for one target framework. Like MSBuild it
// first reads all properties and imports in order, and then the items.
type msbuildProject struct {
	files *source.Files
	name  string
	// framework is empty while the project's frameworks are being found.
	framework string
	// properties has names in lower case.
	properties map[string]msbuildValue
	imported   []string
	groups     []msbuildGroup
	// unread is an import that could not be read, and so may change anything.
	unread error
	// hidden says why there may be more references.
	hidden error
}

// msbuildGroup is an ItemGroup that waits for the properties to be final.
type msbuildGroup struct {
	msbuildElement
	file    string
	reached truth
}

// Each build chooses these, so their defaults in a file decide nothing.
var chosenByBuild = []string{"configuration", "platform", "runtimeidentifier"}

// Imports from these folders are part of the build tools, and reference no packages.
var msbuildToolFolders = []string{"$(msbuildtoolspath", "$(msbuildbinpath", "$(msbuildextensionspath", "$(vstoolspath"}

func evaluateProject(files *source.Files, name, framework string) *msbuildProject {
	p := &msbuildProject{files: files, name: name, framework: framework}
	p.properties = map[string]msbuildValue{
		"msbuildprojectname":      {strings.TrimSuffix(path.Base(name), path.Ext(name))},
		"msbuildprojectfile":      {path.Base(name)},
		"msbuildprojectextension": {path.Ext(name)},
		"msbuildprojectdirectory": {path.Join(msbuildRoot, path.Dir(name))},
	}
	if framework != "" {
		p.properties["targetframework"] = msbuildValue{framework}
	}
	p.importNearest("Directory.Build.props", "DirectoryBuildProps")
	p.importNearest("Directory.Packages.props", "DirectoryPackagesProps")
	p.importFile(name, always)
	p.importNearest("Directory.Build.targets", "DirectoryBuildTargets")
	return p
}

// importNearest imports a file that MSBuild looks for by itself. Two properties
// that are named after setting can turn it off or name another file.
func (p *msbuildProject) importNearest(base, setting string) {
	reached := always
	if enabled := p.properties[strings.ToLower("Import"+setting)]; enabled != nil {
		reached = equalValues(enabled, msbuildValue{"true"})
	}
	target := p.properties[strings.ToLower(setting+"Path")]
	if target == nil {
		nearest, _ := p.fileAbove(".", base)
		target = msbuildValue{nearest}
	}
	p.importPaths(target, p.name, reached)
}

func (p *msbuildProject) importPaths(target msbuildValue, file string, reached truth) {
	if reached == never {
		return
	}
	if len(target) > 1 {
		reached = perhaps
	}
	for _, spelled := range strings.Split(strings.Join(target, ";"), ";") {
		spelled = strings.TrimSpace(spelled)
		isTool := func(folder string) bool { return strings.HasPrefix(strings.ToLower(spelled), folder) }
		name, inside := msbuildPath(spelled, file)
		switch {
		case spelled == "" || slices.ContainsFunc(msbuildToolFolders, isTool):
		case !isExpanded(spelled) || !inside:
			shown := strings.TrimPrefix(spelled, msbuildRoot+"/")
			p.unread = cmp.Or(p.unread, fmt.Errorf("%s imports %s, which kedge cannot find in the project", file, shown))
		case strings.ContainsAny(name, "*?"):
			matches, err := p.files.Match(name)
			p.unread = cmp.Or(p.unread, err)
			for _, match := range slices.Sorted(slices.Values(matches)) {
				p.importFile(match, reached)
			}
		default:
			p.importFile(name, reached)
		}
	}
}

// importFile reads a file once, as MSBuild does, which also ends a cycle.
func (p *msbuildProject) importFile(name string, reached truth) {
	if slices.Contains(p.imported, name) {
		return
	}
	p.imported = append(p.imported, name)
	root, err := readMSBuild(p.files, name)
	if source.Missing(err) {
		//nolint:errorlint // A missing import must not read as a missing manifest.
		err = fmt.Errorf("%s needs %s, which cannot be read: %v", p.name, name, err)
	}
	if err != nil {
		p.unread = cmp.Or(p.unread, err)
		return
	}
	p.noteSDKs(root.attribute("Sdk"), name)
	p.evaluate(root, name, reached)
}

// noteSDKs records an SDK other than .NET's own, which may add references.
func (p *msbuildProject) noteSDKs(names, file string) {
	for name := range strings.SplitSeq(names, ";") {
		name = strings.TrimSpace(name)
		if name != "" && !strings.HasPrefix(strings.ToLower(name), "microsoft.net.sdk") {
			p.hidden = cmp.Or(p.hidden, fmt.Errorf("%s uses the SDK %s, which may reference more packages", file, name))
		}
	}
}

func (p *msbuildProject) evaluate(parent msbuildElement, file string, reached truth) {
	for _, e := range parent.Children {
		switch e.name() {
		case "propertygroup":
			p.setProperties(e, file, min(reached, p.holds(e, file)))
		case "itemgroup":
			p.groups = append(p.groups, msbuildGroup{e, file, reached})
		case "importgroup":
			p.evaluate(e, file, min(reached, p.holds(e, file)))
		case "import":
			p.evaluateImport(e, file, reached)
		case "sdk":
			p.noteSDKs(e.attribute("Name"), file)
		case "choose":
			remaining := reached
			for _, branch := range e.Children {
				taken := p.holds(branch, file)
				p.evaluate(branch, file, min(remaining, taken))
				remaining = min(remaining, taken.not())
			}
		case "target":
			if e.addsPackages() {
				p.hidden = cmp.Or(p.hidden, fmt.Errorf("%s references packages while it builds", file))
			}
		}
	}
}

func (p *msbuildProject) evaluateImport(e msbuildElement, file string, reached truth) {
	if sdk := e.attribute("Sdk"); sdk != "" {
		p.noteSDKs(sdk, file)
		return
	}
	spelled := e.attribute("Project")
	target := p.expand(spelled, file)
	happens := p.holds(e, file)
	// An import that only asks whether its own file exists starts from the file that it is in.
	condition := strings.ReplaceAll(e.attribute("Condition"), " ", "")
	if only, known := target.only(); known && strings.EqualFold(condition, "Exists('"+spelled+"')") {
		name, inside := msbuildPath(only, file)
		if inside && only != "" {
			happens = truthOf(!source.Missing(p.files.Stat(name)))
		}
	}
	p.importPaths(target, file, min(reached, happens))
}

func (p *msbuildProject) setProperties(group msbuildElement, file string, reached truth) {
	for _, e := range group.Children {
		name := e.name()
		if slices.Contains(chosenByBuild, name) || name == "targetframework" && p.framework != "" {
			continue
		}
		happens := p.holds(e, file)
		// A property that is set only if it is empty has that default, unless a file set it before.
		condition := strings.ToLower(strings.ReplaceAll(e.attribute("Condition"), " ", ""))
		if p.properties[name] == nil && condition == "'$("+name+")'==''" {
			happens = always
		}
		happens = min(reached, happens)
		if happens != never {
			value := p.expand(strings.TrimSpace(e.Text), file)
			p.properties[name] = p.property(e.XMLName.Local, file).assign(value, happens)
		}
	}
}

// frameworks lists the target frameworks if the project has a list of them, and
// has an empty one for any that is not known.
func (p *msbuildProject) frameworks() []string {
	single, _ := p.properties["targetframework"].only()
	list := p.properties["targetframeworks"]
	if single != "" || list == nil {
		return []string{""}
	}
	var all []string
	for framework := range strings.SplitSeq(strings.Join(list, ";"), ";") {
		framework = strings.TrimSpace(framework)
		if !isExpanded(framework) {
			all = append(all, "")
		} else if framework != "" {
			all = append(all, framework)
		}
	}
	if all == nil || len(p.properties["targetframework"]) > 1 {
		all = append(all, "")
	}
	slices.Sort(all)
	return slices.Compact(all)
}
