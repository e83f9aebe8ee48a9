package check

import (
	"path"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/vault"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

func init() {
	runners[vault.CheckKey] = func(files *source.Files, check vault.Check) result {
		return inFiles(files, check, key, vault.Holds)
	}
}

func key(files *source.Files, file string, check vault.Check) result {
	documents, err := keyfile.Documents(files, file)
	if err != nil {
		return unsure(err)
	}
	outcome := broken("%s no longer has %s; it was %s", file, check.Key, check.Value)
	dotted := strings.NewReplacer("[", ".", "]", "").Replace(check.Key)
	for _, document := range documents {
		value, found := keyfile.Lookup(document, dotted)
		switch {
		case !found:
		case keyfile.Same(value, string(check.Value)):
			return holds("%s has %s: %s", file, check.Key, keyfile.Spell(value))
		case strings.HasPrefix(path.Base(file), ".env") && len(keyfile.Spell(value)) >= 16:
			// It may be a secret under any name.
			outcome = broken("%s now has another %s (was %s)", file, check.Key, check.Value)
		default:
			outcome = broken("%s now has %s: %s (was %s)", file, check.Key, keyfile.Spell(value), check.Value)
		}
	}
	return outcome
}

// Settings returns a check for each value in a file that key checks can read.
func (j *Judge) Settings(file string) (checks []vault.Check) {
	documents, _ := keyfile.Documents(j.files, file)
	for _, document := range documents {
		keyfile.Flatten(document, "", func(key, value string) {
			checks = append(checks, vault.Check{Kind: vault.CheckKey, File: file, Key: key, Value: vault.Loose(value)})
		})
	}
	return checks
}

// IsSettings reports whether key checks can read a file.
func IsSettings(file string) bool { return keyfile.Reads(file) && ecosystem.OfManifest(file) == nil }
