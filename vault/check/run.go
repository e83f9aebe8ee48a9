package check

import (
	"fmt"

	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/internal/source"
)

// runner tests one kind of check against a tree.
type runner func(files *source.Files, check vault.Check) result

// runners is filled by the file of each kind in checkkind.All. A conclusion
// check reads no tree, so the Judge runs it itself.
var runners = map[string]runner{}

// result is the outcome of one check against one tree.
type result struct {
	verdict vault.Verdict
	found   string
	// gone is true when the verdict follows only from its file not being there.
	gone bool
	due  bool
	// late is true when there was no time to run it.
	late bool
	// plausible is true for a result that would be "holds" on one of several readings.
	plausible bool
}

func holds(format string, args ...any) result  { return verdict(vault.Holds, format, args) }
func broken(format string, args ...any) result { return verdict(vault.Broken, format, args) }
func unsure(err error) result                  { return verdict(vault.Unchecked, "%v", []any{err}) }

func verdict(v vault.Verdict, format string, args []any) result {
	return result{verdict: v, found: shown(fmt.Sprintf(format, args...))}
}

// shown makes what was found fit to show. It comes from a project's files, and those may hold secrets.
func shown(found string) string { return text.Clip(text.Line(redact.BuiltIn.Text(found)), 240) }

// undecided is for files that can be read in several ways, of which some satisfy
// the check and some do not. A new check with this result is accepted.
func undecided(format string, args ...any) result {
	r := verdict(vault.Unchecked, format, args)
	r.plausible = true
	return r
}

func gone(file string) result {
	r := broken("%s is gone", file)
	r.gone = true
	return r
}

func outOfTime() result {
	r := unsure(source.ErrNoTime)
	r.late = true
	return r
}

// fieldsOf tells one check from another.
func fieldsOf(check vault.Check) string {
	return check.Kind + "\x00" + check.File + "\x00" + check.Key + "\x00" + string(check.Value) + "\x00" + check.In
}

// run tests a check against a tree, once.
func run(files *source.Files, check vault.Check) result {
	runner := runners[check.Kind]
	if runner == nil {
		return unsure(fmt.Errorf("this kedge knows no check of the kind %q: upgrade it, or correct the spelling", check.Kind))
	}
	r, err := source.Memo(files, "check", fieldsOf(check), func() (result, error) {
		if files.Late() {
			return result{}, source.ErrNoTime
		}
		return runner(files, check), nil
	})
	if err != nil {
		return outOfTime()
	}
	return r
}

// inFiles tests each file that a check names, until one gives the decisive
// verdict: one file is enough to have a value, and to have what is forbidden.
func inFiles(files *source.Files, check vault.Check, test func(*source.Files, string, vault.Check) result, decisive vault.Verdict) result {
	names, err := files.Match(check.File)
	switch {
	case err != nil:
		return unsure(err)
	case len(names) == 0 && decisive == vault.Broken:
		r := holds("%s does not exist", check.File)
		r.gone = true
		return r
	case len(names) == 0:
		return gone(check.File)
	}
	var outcome result
	for _, name := range names {
		if files.Late() {
			return outOfTime()
		}
		if name != check.File && files.IsFolder(name) {
			continue
		}
		found := test(files, name, check)
		if found.verdict == decisive {
			return found
		}
		if outcome.verdict == "" || found.verdict == vault.Unchecked && !outcome.plausible {
			outcome = found
		}
	}
	if outcome.verdict == "" {
		return unsure(fmt.Errorf("%s matches only folders", check.File))
	}
	return outcome
}
