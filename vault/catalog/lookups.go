package catalog

import (
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"kedge/internal/checkkind"
	"kedge/internal/ecosystem"
	"kedge/internal/ident"
	"kedge/vault"
)

const (
	frontSize = 100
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
	places := map[string]int{}
	for line := range strings.Lines(c.lines(keyGroups)) {
		revision, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		// A lender's group of the same name is part of this one.
		if at, known := places[name]; known {
			groups[at].Revision += revision
			continue
		}
		places[name] = len(groups)
		groups = append(groups, Group{name, revision})
	}
	return groups
}

// Checks returns the distinct checks in a group.
func (c *Catalog) Checks(group string) (checks []Watched) { return items[Watched](c, keyGroup+group) }

// OnFile lists the live conclusions that are about a file or rest on it, and
// apart from that, those whose checks an edit to it could break.
func (c *Catalog) OnFile(file string) (about, checked []string) {
	names := []string{file}
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		names = append(names, dir)
	}
	globs := items[string](c, keyGlobs)
	names = append(names, slices.DeleteFunc(globs, func(glob string) bool { return !vault.Covers(glob, file) })...)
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

// lookups gathers the derived keys of a table.
type lookups struct {
	values map[string][]byte
	globs  map[string]bool
	into   map[string][]Edge
	groups map[string]map[string]*Watched
}

func (l *lookups) add(key, id string) { l.values[key] = append(append(l.values[key], id...), '\n') }

func (l *lookups) put(key string, v any) {
	// Nothing that is put here can fail to encode.
	l.values[key], _ = json.Marshal(v)
}

// addLookups takes conclusions newest first.
func addLookups(values map[string][]byte, all []*vault.Conclusion) {
	l := &lookups{values, map[string]bool{}, map[string][]Edge{}, map[string]map[string]*Watched{}}
	var kept, unreviewed []*vault.Conclusion
	for _, c := range all {
		l.add(keyIDs, c.ID)
		for _, evidence := range c.Evidence {
			if evidence.Record != "" {
				l.add(keyRecord+evidence.Record, c.ID)
			}
		}
		switch c.Status {
		case vault.Kept:
			kept = append(kept, c)
		case vault.Unreviewed:
			unreviewed = append(unreviewed, c)
		}
	}
	rules := 0
	for i, c := range append(kept, unreviewed...) {
		if c.Kind == vault.Convention && rules < frontSize {
			l.add(keyRules, c.ID)
			rules++
		}
		if i < frontSize {
			l.add(keyFront, c.ID)
		}
		l.addLive(c)
	}
	l.put(keyGlobs, slices.Sorted(maps.Keys(l.globs)))
	for id, edges := range l.into {
		l.put(keyInto+id, edges)
	}
	for _, name := range slices.Sorted(maps.Keys(l.groups)) {
		var checks []*Watched
		for _, key := range slices.Sorted(maps.Keys(l.groups[name])) {
			checks = append(checks, l.groups[name][key])
		}
		l.put(keyGroup+name, checks)
		l.add(keyGroups, ident.Of(string(values[keyGroup+name]))+" "+name)
	}
}

func (l *lookups) addLive(c *vault.Conclusion) {
	if c.Contested {
		l.add(keyContested, c.ID)
	}
	if slices.Contains(c.Tags, RouteTag) {
		l.add(keyRoutes, c.ID)
	}
	for _, file := range c.Paths() {
		l.add(keyFile+file, c.ID)
		if vault.IsGlob(file) {
			l.globs[file] = true
		}
	}
	for _, link := range c.Links {
		to := link.To
		if link.Rel == vault.About {
			to = vault.ConceptID(to)
		}
		l.into[to] = append(l.into[to], Edge{c.ID, link.Rel})
	}
	for _, premise := range c.AllPremises() {
		if ground := premise.RestsOn(); ground != "" {
			l.into[ground] = append(l.into[ground], Edge{c.ID, RestsOn})
		}
		if premise.Check != nil {
			l.addCheck(c.ID, premise.Check)
		}
	}
	for _, citation := range c.Citations {
		check := citation.Check()
		l.addCheck(c.ID, &check)
	}
	if !c.IsCited() {
		l.add(keyUncited, c.ID)
	}
	if c.Kind == vault.Gotcha || c.Fix != "" {
		l.addSymptoms(c)
	}
}

func (l *lookups) addCheck(id string, check *vault.Check) {
	name := GroupOf(check)
	key := check.File + " " + check.In + " " + check.String()
	l.add(keyChecked+name, id)
	if l.groups[name] == nil {
		l.groups[name] = map[string]*Watched{}
	}
	if l.groups[name][key] == nil {
		l.groups[name][key] = &Watched{Check: *check}
	}
	l.groups[name][key].IDs = append(l.groups[name][key].IDs, id)
}
