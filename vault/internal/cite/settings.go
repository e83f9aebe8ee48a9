package cite

import (
	"cmp"

	"kedge/internal/lazy"
	"kedge/vault"
	"kedge/vault/internal/keyfile"
	"kedge/vault/internal/source"
)

var dottedKey = lazy.Regexp(`^[A-Za-z_][\w-]*(\.[A-Za-z_][\w-]*)+$`)

// answerIn compares a dotted key in a settings file with a value.
func answerIn(files *source.Files, file, key, value string) (keyfile.Answer, error) {
	parsed, err := keyfile.Open(files, file)
	if err != nil {
		return keyfile.Answer{}, err
	}
	return parsed.Compare(key, value), nil
}

func findSetting(s *subject, m mention) (vault.Citation, bool) {
	if !dottedKey().MatchString(m.text) || len(m.text) < 6 || s.Fenced {
		return vault.Citation{}, false
	}
	var c vault.Citation
	for file := range s.locate(m.text) {
		if !keyfile.Reads(file) || classOf(file) != inSource {
			continue
		}
		if answer, err := answerIn(s.files, file, m.text, ""); err != nil || answer.Match == keyfile.Missing {
			continue
		}
		for _, value := range valuesIn(m.sentence) {
			if answer, _ := answerIn(s.files, file, m.text, value.plain); answer.Match == keyfile.Same {
				return vault.Citation{Name: m.text, Value: vault.Loose(value.plain), File: file}, true
			}
		}
		c = cmp.Or(c, vault.Citation{Name: m.text, File: file})
	}
	return c, c.File != ""
}

func settingInPlace(files *source.Files, c vault.Citation) State {
	answer, err := answerIn(files, c.File, c.Name, string(c.Value))
	switch {
	case err != nil:
		return unread(err)
	case answer.Match == keyfile.Missing:
		return State{Standing: Missing}
	case c.Value == "" || answer.Match == keyfile.Same:
		return State{Standing: Stands}
	case answer.Match != keyfile.Different:
		return State{}
	case answer.Secret:
		return changed(c, c.File, "", "%s now gives %s another value", c.File, c.Name)
	}
	return changedValue(c, c.File, answer.Value, answer.Value)
}

func searchSetting(t *Tree, c vault.Citation) State {
	state := searchName(t, c)
	if state.Standing == Moved {
		// Code still reads it, and may have the value as its default.
		state = State{}
	}
	for file, class := range t.candidates(c.Name) {
		if class != inSource || !keyfile.Reads(file) {
			continue
		}
		there := c
		there.File = file
		switch found := settingInPlace(t.files, there); found.Standing {
		case Stands:
			return movedTo(file)
		case Changed:
			state = found
		}
	}
	return state
}
