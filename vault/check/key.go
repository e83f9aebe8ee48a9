package check

import (
	"errors"
	"fmt"
	"path"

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
	parsed, err := keyfile.Open(files, file)
	if err != nil {
		return unsure(err)
	}
	answer := parsed.Compare(check.Key, string(check.Value))
	if answer.Match == keyfile.Missing && path.Ext(file) == ".tf" {
		file, answer = inModule(files, file, check)
	}
	switch answer.Match {
	case keyfile.Same:
		return holds("%s has %s: %s", file, check.Key, answer.Value)
	case keyfile.Possible:
		return undecided("%s", keyDoubt(file, check, answer))
	case keyfile.Unknown:
		return unsure(errors.New(keyDoubt(file, check, answer)))
	case keyfile.Missing:
		return broken("%s no longer has %s; it was %s", file, check.Key, check.Value)
	}
	if answer.Secret {
		return broken("%s now has another %s (was %s)", file, check.Key, check.Value)
	}
	return broken("%s now has %s: %s (was %s)", file, check.Key, answer.Value, check.Value)
}

// inModule looks for a key in the files beside a Terraform file. They are one
// module, so a block that moves among them means the same.
func inModule(files *source.Files, file string, check vault.Check) (string, keyfile.Answer) {
	entries, _ := files.List(path.Dir(file))
	for _, entry := range entries {
		if path.Ext(entry) != ".tf" {
			continue
		}
		sibling := path.Join(path.Dir(file), entry)
		parsed, err := keyfile.Open(files, sibling)
		if err != nil {
			return sibling, keyfile.Answer{Match: keyfile.Unknown}
		}
		if answer := parsed.Compare(check.Key, string(check.Value)); answer.Match != keyfile.Missing {
			return sibling, answer
		}
	}
	return file, keyfile.Answer{Match: keyfile.Missing}
}

// keyDoubt says why a key neither holds nor is broken, and how to choose where one can.
func keyDoubt(file string, check vault.Check, answer keyfile.Answer) string {
	switch {
	case answer.Several && answer.Selector != "":
		return fmt.Sprintf("the documents of %s differ in %s; to mean one, start the key with its kind, name or position, as in %s.%s",
			file, check.Key, answer.Selector, check.Key)
	case answer.Several:
		return fmt.Sprintf("%s has several values for %s; to mean one, put its position, such as [0], after the name that is repeated",
			file, check.Key)
	case answer.Secret || answer.Value == "":
		return fmt.Sprintf("%s alone does not tell whether %s is %s", file, check.Key, check.Value)
	}
	return fmt.Sprintf("%s has %s: %s, which may or may not mean %s", file, check.Key, answer.Value, check.Value)
}

// Settings returns a check for each value in a file whose name shows it to be settings.
func (j *Judge) Settings(file string) (checks []vault.Check) {
	if !keyfile.Reads(file) {
		return nil
	}
	parsed, err := keyfile.Open(j.files, file)
	if err != nil {
		return nil
	}
	parsed.Settings(func(key, value string) {
		checks = append(checks, vault.Check{Kind: vault.CheckKey, File: file, Key: key, Value: vault.Loose(value)})
	})
	return checks
}

// IsSettings reports whether a file's name shows that key checks can read it.
func IsSettings(file string) bool { return keyfile.Reads(file) && ecosystem.OfManifest(file) == nil }
