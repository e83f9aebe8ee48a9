package export

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/text"
	"kedge/vault"
)

var (
	marker   = regexp.MustCompile(`<!-- kedge (\S+) -->`)
	numbered = regexp.MustCompile(`^\d+`)
)

// SourceOf returns the id of the conclusion that a record was written from, or "".
func SourceOf(record string) string {
	if match := marker.FindStringSubmatch(record); match != nil {
		return match[1]
	}
	return ""
}

// Records adds to a folder of records those decisions that it lacks, numbered
// after its last. It rewrites no file, and returns the ones that it wrote earlier
// and that now differ.
func Records(dir string, decisions []*vault.Conclusion) (written int, outdated []string, err error) {
	// names has the file of each conclusion, by id. exported has the text of each
	// file that kedge wrote earlier, by name.
	names := map[string]string{}
	exported := map[string]string{}
	last := 0
	for _, name := range disk.Names(dir) {
		number, _ := strconv.Atoi(numbered.FindString(name))
		last = max(last, number)
		data, _ := disk.Read(filepath.Join(dir, name), vault.MaxNote)
		record := text.Decode(data)
		if id := SourceOf(record); id != "" {
			names[id] = name
			exported[name] = record
		}
	}
	var missing []*vault.Conclusion
	for _, c := range decisions {
		// A decision that was imported from this folder has its record already.
		source := filepath.Base(c.Source)
		if c.Source != "" && disk.Exists(filepath.Join(dir, source)) {
			names[c.ID] = source
		} else if names[c.ID] == "" {
			last++
			names[c.ID] = fmt.Sprintf("%04d-%s.md", last, text.Slug(c.Claim))
			missing = append(missing, c)
		}
	}
	// What stays in exported is outdated.
	for _, c := range decisions {
		if exported[names[c.ID]] == Record(c, names) {
			delete(exported, names[c.ID])
		}
	}
	for i, c := range missing {
		path := filepath.Join(dir, names[c.ID])
		record := Record(c, names)
		if err := disk.Write(path, []byte(record), disk.Public); err != nil {
			return i, nil, err
		}
	}
	return len(missing), slices.Sorted(maps.Keys(exported)), nil
}

// Record is a conclusion as a decision record in MADR's form, which import reads back.
// files names the records of other conclusions, by id.
func Record(c *vault.Conclusion, files map[string]string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "# %s\n\nDate: %s\n\n## Status\n\n%s", c.Claim, c.Created.Format(time.DateOnly), recordStatus(c.Status))
	if len(c.SupersededBy) > 0 && files[c.SupersededBy[0]] != "" {
		fmt.Fprintf(&out, " by [%[1]s](%[1]s)", files[c.SupersededBy[0]])
	}
	section := func(title string, lines ...string) {
		lines = vault.Distinct(lines)
		if len(lines) > 0 {
			fmt.Fprintf(&out, "\n\n## %s\n\n%s", title, strings.Join(lines, "\n"))
		}
	}
	var premises, options, cons, open []string
	for _, p := range c.Premises {
		premises = append(premises, "* "+p.Text)
	}
	for _, r := range c.Rejected {
		option := text.Line(r.Option)
		options = append(options, "* "+option)
		if r.Because != "" {
			cons = append(cons, fmt.Sprintf("### %s\n\n* Bad, because %s\n", option, text.Line(r.Because)))
		}
	}
	for _, question := range c.Open {
		open = append(open, "* "+text.Line(question))
	}
	if options != nil {
		options = append([]string{"* " + c.Claim}, options...)
	}
	section("Outdated", doubts(c)...)
	section("Context", c.Why)
	section("Premises", premises...)
	section("Considered Options", options...)
	section("Decision Outcome", strings.TrimSpace(c.Claim+"\n\n"+c.Fix))
	section("Pros and Cons of the Options", cons...)
	section("Open Questions", open...)
	return strings.TrimSpace(out.String()) + "\n\n<!-- kedge " + c.ID + " -->\n"
}

// doubts lists what in the checkout now goes against a live decision.
func doubts(c *vault.Conclusion) (lines []string) {
	if !c.Status.Live() {
		return nil
	}
	for _, p := range c.Premises {
		if p.Verdict == vault.Broken {
			lines = append(lines, "* No longer holds: "+p.Text)
		}
	}
	for _, o := range c.Outdated {
		lines = append(lines, "* "+text.Line(o.Found)+".")
	}
	return lines
}

// recordStatus is MADR's word for a status.
func recordStatus(status vault.Status) string {
	switch status {
	case vault.Kept:
		return "accepted"
	case vault.Unreviewed:
		return "proposed"
	case vault.Superseded:
		return "superseded"
	}
	return "deprecated"
}
