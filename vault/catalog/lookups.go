package catalog

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"kedge/internal/checkkind"
	"kedge/internal/ecosystem"
	"kedge/vault"
)

const (
	// RouteTag marks a conclusion that says how to reach a host.
	RouteTag = "route"
)

// Manifests are the files that dependency checks read, as patterns for the end of a path.
//
// Deprecated: the lookups take them from the table of check kinds.
var Manifests = ecosystem.Files()

// Group is the checks that read the same files, so that they can be skipped together.
type Group struct {
	Name string
	// Revision changes when the group's checks do.
	Revision string
}

// Watched is a check and the live conclusions that have it.
type Watched struct {
	Check vault.Check
	IDs   []string
}

// GroupOf names the group of a check: its file, or its kind if it has none or
// finds its files by itself.
func GroupOf(check *vault.Check) string {
	kind, _ := checkkind.Named(check.Kind)
	if check.File == "" || kind.Sources != nil {
		return ":" + check.Kind
	}
	return check.File
}

// Groups lists the groups of all live checks.
func (c *Catalog) Groups() (groups []Group) {
	sums := map[string]uint64{}
	for _, l := range c.layers {
		for _, group := range splitLines(c.read(l, keyGroups)) {
			number, name, _ := strings.Cut(string(group), " ")
			if _, known := sums[name]; !known {
				groups = append(groups, Group{Name: name})
			}
			// A layer writes a number at the start of every line.
			sum, _ := strconv.ParseUint(number, 10, 64)
			sums[name] += sum
		}
	}
	for i, group := range groups {
		groups[i].Revision = strconv.FormatUint(sums[group.Name], 36)
	}
	slices.SortFunc(groups, func(a, b Group) int { return strings.Compare(a.Name, b.Name) })
	return groups
}

// Checks returns the distinct checks in a group.
func (c *Catalog) Checks(group string) (checks []Watched) {
	ids := map[string][]string{}
	for _, l := range c.lines(keyGroup + group) {
		ids[l.value()] = append(ids[l.value()], l.id())
	}
	for _, encoded := range slices.Sorted(maps.Keys(ids)) {
		watched := Watched{IDs: ids[encoded]}
		if json.Unmarshal([]byte(encoded), &watched.Check) == nil {
			checks = append(checks, watched)
		}
	}
	return checks
}

// OnPaths lists the live conclusions that are about a path for which wanted is true. It asks once for each path.
func (c *Catalog) OnPaths(wanted func(path string) bool) (ids []string) {
	answers := map[string]bool{}
	for _, l := range c.lines(keyNamed) {
		if _, asked := answers[l.value()]; !asked {
			answers[l.value()] = wanted(l.value())
		}
		if answers[l.value()] {
			ids = append(ids, l.id())
		}
	}
	return vault.Distinct(ids)
}

// OnFile lists the live conclusions that are about a file or rest on it, and
// apart from that, those whose checks an edit to it could break.
func (c *Catalog) OnFile(file string) (about, checked []string) {
	names := []string{file}
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		names = append(names, dir)
	}
	for _, glob := range c.lines(keyGlobs) {
		if !slices.Contains(names, glob.value()) && vault.Covers(glob.value(), file) {
			names = append(names, glob.value())
		}
	}
	for _, name := range names {
		about = append(about, c.list(keyFile+name)...)
		checked = append(checked, c.list(keyChecked+name)...)
	}
	for _, kind := range checkkind.All {
		if ecosystem.Matches(kind.Sources, file) {
			checked = append(checked, c.list(keyChecked+":"+kind.Name)...)
		}
	}
	return vault.Distinct(about), vault.Distinct(checked)
}

// OnDependencies lists the live conclusions with a dependency check.
func (c *Catalog) OnDependencies() []string { return c.list(keyChecked + ":" + vault.CheckDependency) }

// addLive adds the lines by which a live conclusion is found.
func (r *record) addLive(c *vault.Conclusion) {
	r.add(keyFront)
	if c.Kind == vault.Convention {
		r.add(keyRules)
	}
	if len(c.Contests) > 0 {
		r.add(keyContested)
	}
	if slices.Contains(c.Tags, RouteTag) {
		r.add(keyRoutes)
	}
	for _, file := range c.Paths() {
		r.add(keyFile + file)
		r.addValue(keyNamed, file)
		if vault.IsGlob(file) {
			r.addValue(keyGlobs, file)
		}
	}
	for _, link := range c.Links {
		to := link.To
		if link.Rel == vault.About {
			to = vault.ConceptID(to)
		}
		r.addValue(keyInto+to, link.Rel)
	}
	for _, premise := range c.AllPremises() {
		if ground := premise.RestsOn(); ground != "" {
			r.addValue(keyInto+ground, RestsOn)
		}
		if premise.Check != nil {
			r.addCheck(*premise.Check)
		}
	}
	for _, citation := range c.Citations {
		r.addCheck(citation.Check())
	}
	if !c.IsCited() {
		r.add(keyUncited)
	}
	if c.Kind == vault.Gotcha || c.Fix != "" {
		r.addSymptoms(c)
	}
}

func (r *record) addCheck(check vault.Check) {
	// A check is made of strings, so it cannot fail to encode.
	encoded, _ := json.Marshal(check)
	r.add(keyChecked + GroupOf(&check))
	r.addValue(keyGroup+GroupOf(&check), string(encoded))
}
