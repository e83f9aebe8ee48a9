package capture

import (
	"path/filepath"
	"slices"
	"strings"

	"kedge/hooks"
	"kedge/hooks/transcript"
	"kedge/internal/disk"
	"kedge/internal/shell"
	"kedge/vault/catalog"
)

const maxNamed = 8

var packageManagers = []string{"go", "npm", "pnpm", "yarn", "pip", "uv", "poetry", "pdm", "cargo"}

// Found is the conclusions that bear on a tool call.
type Found struct {
	// About are on the files that it touched. Checked have a premise that it could have broken.
	About, Checked []string
	// Fixes are gotchas with its error as their symptom.
	Fixes []string
}

// Lookup finds a tool call in the catalog's tables.
func Lookup(payload *hooks.Payload, cat *catalog.Catalog) (found Found) {
	tool := payload.Get("tool_name").Str
	action := transcript.ActionOf(tool, payload.Get("tool_input"))
	dir := payload.Get("cwd").Str
	absolute := func(file string) string {
		if filepath.IsAbs(file) {
			return file
		}
		return filepath.Join(dir, file)
	}
	touch := func(file string, writes bool) {
		if rel, inside := cat.Project.Checkout.Relative(absolute(file)); inside {
			about, checked := cat.OnFile(rel)
			if found.About = append(found.About, about...); writes {
				found.Checked = append(found.Checked, checked...)
			}
		}
	}
	if action.File != "" {
		touch(action.File, action.Edits)
	} else if tool == "Bash" {
		named := 0
		for _, step := range shell.Steps(head(action.Target, editHead)) {
			program := shell.Program(step)
			// The payload's folder may be the one before the call, or after it.
			if program[0] == "cd" && len(program) == 2 && disk.Exists(absolute(program[1])) {
				dir = absolute(program[1])
			}
			for _, word := range program[1:] {
				word = strings.TrimLeft(word, ">")
				if (strings.ContainsAny(word, "./") || strings.HasSuffix(word, "file")) && !strings.ContainsAny(word, ":*") && named < maxNamed {
					touch(word, !shell.Looks(step))
					named++
				}
			}
			if len(program) > 1 && slices.Contains(packageManagers, program[0]) &&
				strings.Contains(" get mod add install i remove rm uninstall update upgrade up lock sync ", " "+program[1]+" ") {
				found.Checked = append(found.Checked, cat.OnDependencies()...)
			}
		}
	}
	if cat.KnowsErrors() {
		found.Fixes = cat.OnError(errorOf(payload, tool, action.Target))
	}
	return found
}

func errorOf(payload *hooks.Payload, tool, target string) string {
	if payload.Event == hooks.PostToolUseFailure {
		return head(payload.Get("error").Str, outputSpan)
	}
	if transcript.Inert(tool) {
		return ""
	}
	var output string
	for _, part := range payload.Get("[tool_response.stdout,tool_response.stderr,tool_response.result,tool_response.0.text]").Array() {
		output += head(part.Str, outputSpan/2) + "\n"
	}
	if !transcript.QuietFailure(tool, target, output) {
		return ""
	}
	return strings.Join(transcript.ErrorLines(output), "\n")
}
