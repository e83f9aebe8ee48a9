package check

import (
	"os"
	"path/filepath"
	"slices"

	"kedge/config/lean"
	"kedge/vault"
	"kedge/vault/internal/runtimes"
	"kedge/vault/internal/verified"
)

// Showable returns, by name, the redacted text of those of some files that a model may be
// shown: tracked source that is not excluded, holds no keys and is no link.
func (j *Judge) Showable(files []string, settings lean.Capture) map[string]string {
	redactor, err := settings.Redactor()
	if err != nil || len(files) == 0 {
		return nil
	}
	// Without git nothing is tracked, so nothing is shown.
	tracked, _ := j.project.Checkout.Tracked(j.ctx)
	shown := map[string]string{}
	for _, file := range files {
		if !slices.Contains(tracked, file) || j.hidden(file, settings) {
			continue
		}
		info, err := os.Lstat(filepath.Join(j.project.Checkout.Root, file))
		if err != nil || !info.Mode().IsRegular() || info.Size() > verified.MaxFile {
			continue
		}
		if content, isSource := verified.Source([]byte(j.Text(file))); isSource {
			shown[file] = redactor.Text(content)
		}
	}
	return shown
}

func (j *Judge) hidden(file string, settings lean.Capture) bool {
	return file != "" && (j.excluded(file, settings) || !verified.Eligible(file))
}

func (j *Judge) excluded(file string, settings lean.Capture) bool {
	return settings.ExcludesPath(file) || settings.InExcludedFolder(j.project.Checkout.Root)(file)
}

// Runtimes returns a check for the series of each language or image that is pinned and among some words.
func (j *Judge) Runtimes(words []string) (checks []vault.Check) {
	named := map[string]bool{}
	for _, word := range words {
		named[runtimes.Name(word)] = true
	}
	// What could be read is enough, since each check is tested before it is stored.
	pins, _ := runtimes.Pins(j.files, "")
	for _, pin := range pins {
		if named[pin.Name] && pin.Version != "" {
			checks = append(checks, vault.Check{Kind: "runtime", File: pin.File, Key: pin.Name, Value: vault.Loose("~" + pin.Version)})
			delete(named, pin.Name)
		}
	}
	return checks
}
