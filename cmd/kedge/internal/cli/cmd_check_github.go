package cli

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/internal/instruction"
	"kedge/vault"
	"kedge/vault/check"
)

// annotation is a workflow command of GitHub Actions, which shows a message
// beside a line of a pull request.
type annotation struct {
	// fails is true for what makes the check fail.
	fails bool
	// file and line may be missing.
	file           string
	line           int
	title, message string
}

var (
	// The runner also takes "##[" anywhere in a line for the start of a command.
	messageEscaper  = strings.NewReplacer("%", "%25", "##[", "## [")
	propertyEscaper = strings.NewReplacer("%", "%25", "##[", "## [", ":", "%3A", ",", "%2C")
)

// String is always one line, so that no text in it can start a command of its own.
func (a annotation) String() string {
	level := "warning"
	if a.fails {
		level = "error"
	}
	place := ""
	if filepath.IsLocal(a.file) {
		place = "file=" + propertyEscaper.Replace(render.Words(a.file)) + ","
		if a.line > 0 {
			place += fmt.Sprintf("line=%d,", a.line)
		}
	}
	title := propertyEscaper.Replace(render.Words(a.title))
	return fmt.Sprintf("::%s %stitle=%s::%s", level, place, title, messageEscaper.Replace(render.Words(a.message)))
}

func lineAnnotation(finding instruction.Finding, fails bool) annotation {
	return annotation{
		fails:   fails,
		file:    finding.File,
		line:    finding.Line,
		title:   "Outdated instruction",
		message: finding.Place() + " " + finding.Found + ".",
	}
}

func (c *checkCommand) printAnnotations(view *workspace.View, notes checkedNotes) {
	for _, note := range notes.reported {
		kept := note.Status == vault.Kept
		say := func(a annotation, title, message string) {
			a.title = title + " [" + ident.Short(note.ID) + "]"
			a.message = note.Claim + " " + message + "."
			if a.file == "" && note.Scope == vault.Shared {
				a.file, _ = view.Project.Checkout.Relative(note.Path)
			}
			c.say("%s", a)
		}
		sayBroken := func(premises []vault.Premise, title, intro string) {
			for _, premise := range premises {
				if premise.Verdict == vault.Broken {
					file, line := placeOf(view.Judge, premise)
					message := intro + ": " + strings.TrimSuffix(premise.Text, ".") + "; " + premise.Found
					say(annotation{fails: kept && notes.broken[note.ID], file: file, line: line}, title, message)
				}
			}
		}
		sayBroken(note.Premises, "No longer holds", "It assumed")
		for _, rejected := range note.Rejected {
			sayBroken(rejected.Premises, "Reopened", strings.TrimSuffix(rejected.Option, ".")+" was rejected on the premise")
		}
		for _, outdated := range note.Outdated {
			say(annotation{fails: kept && c.strict, file: outdated.File, line: outdated.Line}, "Outdated", outdated.Found)
		}
	}
}

// placeOf is the file in which a premise broke, and the line if just one has what
// its check looks for. Either may be missing.
func placeOf(judge *check.Judge, premise vault.Premise) (file string, line int) {
	file = premise.Check.File
	if file == "" || vault.IsGlob(file) {
		// Such a check starts its finding with the file that it read, if there is one.
		file, _, _ = strings.Cut(premise.Found, " ")
		if judge.Text(file) == "" {
			return "", 0
		}
	}
	file = judge.Whereabouts(file)
	sought := cmp.Or(premise.Check.Key, string(premise.Check.Value))
	if premise.Check.Kind == vault.CheckKey {
		sought = sought[strings.LastIndex(sought, ".")+1:]
	}
	content := judge.Text(file)
	if sought == "" || strings.Count(content, sought) != 1 {
		return file, 0
	}
	before, _, _ := strings.Cut(content, sought)
	return file, 1 + strings.Count(before, "\n")
}
