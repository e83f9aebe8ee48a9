package deps

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// packageItem is a PackageReference, a GlobalPackageReference or a PackageVersion.
type packageItem struct {
	kind, name string
	// file includes the item, and versionFile gives its version.
	file, versionFile string
	present           truth
	version, override msbuildValue
}

// errConditional is the error of a reference that may be for other projects.
var errConditional = errors.New("under a condition that kedge cannot decide")

var packageItemKinds = []string{"packagereference", "globalpackagereference", "packageversion"}

// items applies every Include, Update and Remove in order.
func (p *msbuildProject) items() (items []packageItem) {
	for _, group := range p.groups {
		reached := min(group.reached, p.holds(group.msbuildElement, group.file))
		for _, e := range group.Children {
			if !slices.Contains(packageItemKinds, e.name()) {
				continue
			}
			happens := min(reached, p.holds(e, group.file))
			if happens == never {
				continue
			}
			for i := range items {
				if items[i].kind == e.name() {
					removed := min(happens, p.selects(e.attribute("Remove"), items[i].name, group.file))
					items[i].present = min(items[i].present, removed.not())
					updated := min(happens, p.selects(e.attribute("Update"), items[i].name, group.file))
					p.setVersion(&items[i], e, group.file, updated)
				}
			}
			items = append(items, p.included(e, group.file, happens)...)
		}
	}
	return slices.DeleteFunc(items, func(item packageItem) bool { return item.present == never })
}

func (p *msbuildProject) included(e msbuildElement, file string, happens truth) (items []packageItem) {
	names := p.expand(e.attribute("Include"), file)
	if len(names) > 1 {
		happens = perhaps
	}
	for name := range strings.SplitSeq(strings.Join(names, ";"), ";") {
		name = strings.TrimSpace(name)
		if !isExpanded(name) {
			p.hidden = cmp.Or(p.hidden, fmt.Errorf("%s names a package as %s, which kedge cannot work out", file, name))
			continue
		}
		present := min(happens, p.selects(e.attribute("Exclude"), name, file).not())
		item := packageItem{kind: e.name(), name: name, file: file, present: present}
		item.version = msbuildValue{""}
		item.override = msbuildValue{""}
		p.setVersion(&item, e, file, always)
		if name != "" {
			items = append(items, item)
		}
	}
	return items
}

// selects reports whether a list of names and wildcards has a package.
func (p *msbuildProject) selects(list, name, file string) truth {
	if list == "" {
		return never
	}
	patterns, known := p.expand(list, file).only()
	if !known {
		return perhaps
	}
	for pattern := range strings.SplitSeq(strings.ToLower(patterns), ";") {
		matched, _ := path.Match(strings.TrimSpace(pattern), strings.ToLower(name))
		if matched {
			return always
		}
	}
	return never
}

// setVersion reads Version and VersionOverride, as attributes or as elements.
func (p *msbuildProject) setVersion(item *packageItem, e msbuildElement, file string, happens truth) {
	set := func(name, text string, happens truth) {
		switch {
		case happens == never:
			return
		case strings.EqualFold(name, "Version"):
			item.version = item.version.assign(p.expand(strings.TrimSpace(text), file), happens)
		case strings.EqualFold(name, "VersionOverride"):
			item.override = item.override.assign(p.expand(strings.TrimSpace(text), file), happens)
		default:
			return
		}
		item.versionFile = file
	}
	for _, attribute := range e.Attributes {
		set(attribute.Name.Local, attribute.Value, happens)
	}
	for _, child := range e.Children {
		set(child.name(), child.Text, min(happens, p.holds(child, file)))
	}
}

// references lists the project's packages, once for each version that may be asked for.
func (p *msbuildProject) references() (all []Dependency) {
	items := p.items()
	central := always
	if setting := p.properties["managepackageversionscentrally"]; setting != nil {
		central = equalValues(setting, msbuildValue{"true"})
	}
	for _, item := range items {
		if item.kind == "packageversion" || item.kind == "globalpackagereference" && central == never {
			continue
		}
		for _, d := range item.candidates(items, central) {
			d.Manifest = p.name
			d.Err = p.unread
			// A shared file's condition may well be there to leave this project out.
			if item.present == perhaps && item.file != p.name {
				d.Err = fmt.Errorf("%s references %s %w", item.file, d.Name, errConditional)
			}
			all = append(all, d)
		}
	}
	return all
}

// candidates takes VersionOverride first, then Version, then the central PackageVersion.
func (item packageItem) candidates(items []packageItem, central truth) (all []Dependency) {
	add := func(value msbuildValue, file string) {
		for _, asked := range value {
			if asked != "" {
				all = append(all, Dependency{Name: item.name, Asked: asked, File: file})
			}
		}
	}
	// Only a value that may be empty leaves the choice to the next.
	if central != never {
		add(item.override, item.versionFile)
		if !slices.Contains(item.override, "") {
			return all
		}
	}
	add(item.version, item.versionFile)
	if !slices.Contains(item.version, "") {
		return all
	}
	for _, shared := range items {
		if central != never && shared.kind == "packageversion" && strings.EqualFold(shared.name, item.name) {
			add(shared.version, shared.versionFile)
		}
	}
	if all == nil {
		return []Dependency{{Name: item.name, File: item.file}}
	}
	return all
}
