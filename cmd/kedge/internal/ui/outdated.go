package ui

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"kedge/cmd/kedge/internal/review"
	"kedge/hooks"
	"kedge/internal/disk"
	"kedge/internal/git"
	"kedge/internal/instruction"
	"kedge/internal/lazy"
	"kedge/internal/text"
	"kedge/vault"
)

// Each one that is shown costs runs of git.
const outdatedShown = 6

// drift is something that a note or a line names, and the commit that changed it.
type drift struct {
	vault.Outdated
	git.Change
}

type outdatedNote struct {
	*vault.Conclusion
	Drifts []drift
}

// outdatedLine is a line of an instruction file, with all that is outdated in it.
type outdatedLine struct {
	instruction.Finding
	Text   string
	Drifts []drift
}

// outdatedData is the first few notes and lines, and how many there are of each.
type outdatedData struct {
	Notes                []outdatedNote
	Lines                []outdatedLine
	NoteCount, LineCount int
	Remarks              []string
}

func (v *visit) outdatedNow() outdatedData {
	p := v.workspace.Project
	files := hooks.Instructions(v.ctx, p.Checkout.Root)
	// The minute stands in for the files that the lines cite, which have no stamp.
	stamp := v.version + v.latest.Load().checkout + time.Now().Truncate(time.Minute).String()
	for _, file := range files {
		stamp += disk.Stamp(file.Path)
	}
	return v.drifted.get(stamp, func() outdatedData {
		notes := filter{Verdict: "outdated"}.apply(v.all)
		data := v.outdatedLines()
		data.NoteCount = len(notes)
		for _, c := range first(notes, outdatedShown) {
			data.Notes = append(data.Notes, outdatedNote{c, v.drifts(c.Outdated...)})
		}
		return data
	})
}

func (v *visit) outdatedLines() outdatedData {
	report, err := review.CheckInstructions(v.ctx, &v.workspace, instruction.Options{})
	if err != nil {
		return outdatedData{Remarks: []string{err.Error()}}
	}
	data := outdatedData{LineCount: instruction.CountLines(report.Findings), Remarks: report.Remarks}
	for _, f := range report.Findings {
		at := slices.IndexFunc(data.Lines, func(l outdatedLine) bool { return l.Place() == f.Place() })
		if at < 0 && len(data.Lines) == outdatedShown {
			break
		}
		if at < 0 {
			at = len(data.Lines)
			data.Lines = append(data.Lines, outdatedLine{Finding: f, Text: v.redacted(v.lineOf(f.File, f.Line))})
		}
		o := vault.Outdated{Name: f.Name, Found: f.Found, File: f.CitedFile, Line: f.CitedLine, Was: f.Was, Now: f.Now}
		data.Lines[at].Drifts = append(data.Lines[at].Drifts, v.drifts(o)...)
	}
	return data
}

func (v *visit) drifts(all ...vault.Outdated) (found []drift) {
	for _, o := range all {
		change := v.workspace.Project.Checkout.ChangeOf(v.ctx, o.File, v.changedWords(o))
		change.Subject = v.redacted(change.Subject)
		found = append(found, drift{o, change})
	}
	return found
}

// lastName finds "seed" in "make seed", and "Close" in "pool.Close()".
var lastName = lazy.Regexp(`([\pL\pN_-]+)[^\pL\pN_]*$`)

// changedWords is what came into the cited file, or else what left it.
func (v *visit) changedWords(o vault.Outdated) string {
	if o.Line > 0 && filepath.IsLocal(o.File) {
		return v.lineOf(o.File, o.Line)
	}
	if o.Now != "" {
		return o.Now
	}
	if match := lastName().FindStringSubmatch(o.Name); match != nil {
		return match[1]
	}
	return ""
}

const maxFileRead = 16 << 20

// lineOf is empty if the file cannot be read, or has no such line.
func (v *visit) lineOf(file string, number int) string {
	if !filepath.IsAbs(file) {
		file = filepath.Join(v.workspace.Project.Checkout.Root, file)
	}
	content, _ := disk.Read(file, maxFileRead)
	lines := strings.Split(text.Clean(string(content)), "\n")
	if number < 1 || number > len(lines) {
		return ""
	}
	return strings.TrimSpace(lines[number-1])
}

// redacted is for words from the checkout, which have not passed the write boundary.
func (v *visit) redacted(words string) string {
	redactor, err := v.workspace.Config.Capture.Redactor()
	if err != nil {
		return ""
	}
	return redactor.Text(words)
}
