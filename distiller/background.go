package distiller

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"kedge/distiller/internal/glimpse"
	"kedge/internal/instruction"
	"kedge/internal/redact"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/check"
)

const (
	// lookedAt is how many files are read for one request.
	lookedAt   = 60
	searchTime = 2 * time.Second
)

// section is a part of the background. Its items are best first, and each is shown whole or not at all.
type section struct {
	title string
	// share is its part of the room, in percent. What it leaves passes to the next.
	share int
	items []string
}

// background is what a model needs in order to skip what is known, to correct it, and to write checks.
func (j *job) background(b batch, last bool) string {
	said := b.spoken()
	talk := glimpse.Of(said)
	files := j.filesOf(b, said)
	sections := []section{
		{"Commit messages", 10, j.commitMessages(b)},
		{"Checks that hold now", 15, j.candidates(talk, said, files)},
		{"Known notes", 40, j.knownNotes(b, last)},
		{"The project's instruction files say", 15, talk.Lines(j.instructionTexts())},
	}
	if j.config.Distiller.Excerpts {
		sections = append(sections, section{"Excerpts of the code", 20, talk.Excerpts(files)})
	}
	// A batch that had to be split is in a window smaller than was thought.
	return "Date: " + b[0].anchor.Time.Format(time.DateOnly) + "\n" + j.fit(sections, j.budget.background>>j.halvings)
}

// fit writes out as much of some sections as there is room for, in bytes.
func (j *job) fit(sections []section, room int) string {
	var out strings.Builder
	allowed := 0
	for _, s := range sections {
		allowed += room * s.share / 100
		heading := s.title + ":\n"
		for _, item := range vault.Distinct(s.items) {
			// Masks can make an item longer.
			item = heading + j.redactor.Text(frameBreaker.Replace(item)) + "\n"
			if out.Len()+len(item) <= allowed {
				out.WriteString(item)
				heading = ""
			}
		}
	}
	return out.String()
}

// commitMessages leaves out those that were written during a pause, or are about an excluded file.
func (j *job) commitMessages(b batch) (items []string) {
	from := b[0].anchor.Time.Time
	until := b[len(b)-1].anchor.Time.Add(time.Hour)
	for _, m := range j.project.Checkout.Messages(j.ctx, from, until) {
		// Git keeps whole seconds.
		if !j.policy.WithholdsAny(m.Written, m.Written.Add(time.Second)) && !j.touchesExcluded(m.Commit) {
			items = append(items, "- "+text.Clip(text.Line(m.Text), 400))
		}
	}
	return items
}

func (j *job) touchesExcluded(commit string) bool {
	if !j.policy.ExcludesAny() {
		return false
	}
	files, err := j.project.Checkout.ChangedBy(j.ctx, commit)
	return err != nil || slices.ContainsFunc(files, j.policy.ExcludesFile)
}

// filesOf returns the text of the files that a batch names something in, or touched, if they may be shown.
func (j *job) filesOf(b batch, said string) map[string]string {
	words := &vault.Conclusion{Proposal: vault.Proposal{Why: said}}
	j.judge.Cite(words, time.Now().Add(searchTime))
	var names []string
	for _, citation := range words.Citations {
		names = append(names, citation.File)
	}
	for _, a := range b.anchors() {
		names = append(names, a.Files...)
	}
	names = vault.Distinct(names)
	return j.judge.Showable(names[:min(len(names), lookedAt)], j.config.Capture)
}

// candidates are checks on the versions, keys and constants that the talk names, ready to be copied.
func (j *job) candidates(talk glimpse.Talk, said string, files map[string]string) (items []string) {
	var checks []vault.Check
	for _, premise := range j.deriver().Mentioned(said) {
		checks = append(checks, *premise.Check)
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if !check.IsSettings(file) {
			checks = append(checks, talk.Constants(file, files[file])...)
			continue
		}
		for _, setting := range j.judge.Settings(file) {
			parts := strings.Split(setting.Key, ".")
			named := talk.Names(parts[len(parts)-1]) || talk.Names(strings.Join(parts[max(0, len(parts)-2):], "."))
			// The file's text is redacted, so a secret value is not in it.
			if named && len(setting.Value) < 40 && strings.Contains(files[file], string(setting.Value)) {
				checks = append(checks, setting)
			}
		}
	}
	// "go" and "python" are seldom about a version unless one follows.
	runtimes := slices.DeleteFunc(slices.Clone(talk.Words), func(word string) bool {
		return terms.Everyday(strings.ToLower(word)) && !regexp.MustCompile(word+` v?\d`).MatchString(said)
	})
	for _, c := range slices.Concat(checks, j.judge.Runtimes(runtimes), talk.Quoted(files)) {
		pair := fmt.Sprintf("%s: %s", c.Key, c.Value)
		if c.File != "" && j.policy.ExcludesFile(c.File) || strings.Contains(j.redactor.Text(pair), redact.Masked) {
			continue
		}
		// A check is made of strings, so it cannot fail to encode.
		data, _ := json.Marshal(c)
		items = append(items, "- "+string(data))
	}
	return items
}

// instructionTexts reads the project's instruction files. One that is not in the repository is shown
// only where excerpts of the code are. The person's files for all projects are never shown.
func (j *job) instructionTexts() (texts []string) {
	for _, file := range j.instructionFiles() {
		private := slices.Contains([]string{"local", "memory"}, file.Kind)
		if file.Kind == instruction.UserKind || private && !j.config.Distiller.Excerpts || j.policy.ExcludesFile(file.Path) {
			continue
		}
		// A file that cannot be read is reported by the check of instructions.
		data, _ := os.ReadFile(file.Path)
		// It is redacted whole, since a line of a key is not known for one.
		texts = append(texts, j.redactor.Text(text.Decode(data[:min(len(data), vault.MaxNote)])))
	}
	return texts
}
