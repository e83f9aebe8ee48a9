package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"kedge/cmd/kedge/internal/render"
	"kedge/internal/instruction"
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
