package check

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"kedge/internal/front"
	"kedge/internal/redact"
	"kedge/internal/text"
	"kedge/vault"
)

var errNoTime = errors.New("there was no time to check it")

// result is the outcome of one check against one tree.
type result struct {
	verdict vault.Verdict
	found   string
	// gone is true when the check failed only because its file is not there.
	gone bool
	due  bool
}

func holds(format string, args ...any) result  { return verdict(vault.Holds, format, args) }
func broken(format string, args ...any) result { return verdict(vault.Broken, format, args) }
func unsure(err error) result                  { return verdict(vault.Unchecked, "%v", []any{err}) }

// What was found comes from a project's files, and those may hold secrets.
func verdict(v vault.Verdict, format string, args []any) result {
	return result{verdict: v, found: text.Clip(text.Line(redact.BuiltIn.Text(fmt.Sprintf(format, args...))), 240)}
}

func gone(file string) result {
	r := broken("%s is gone", file)
	r.gone = true
	return r
}

type remembered[T any] struct {
	value T
	err   error
}

func remember[T any](memory map[string]remembered[T], key string, compute func(string) (T, error)) (T, error) {
	known, ok := memory[key]
	if !ok {
		known.value, known.err = compute(key)
		memory[key] = known
	}
	return known.value, known.err
}

// reader runs checks against one tree, reading and parsing each file once.
type reader struct {
	ctx  context.Context
	tree tree
	// touched, when set, collects the paths that the outcome depends on.
	touched map[string]bool
	ignored func() []string

	present   map[string]remembered[bool]
	listings  map[string]remembered[[]string]
	texts     map[string]remembered[string]
	tokens    map[string]remembered[string]
	prose     map[string]remembered[string]
	documents map[string]remembered[[]any]
	packages  map[string]remembered[[]requirement]
	results   map[string]result
}

func newReader(ctx context.Context, t tree) *reader {
	return &reader{
		ctx: ctx, tree: t, ignored: sync.OnceValue(func() []string { return t.ignored(ctx) }), present: map[string]remembered[bool]{},
		listings: map[string]remembered[[]string]{}, texts: map[string]remembered[string]{}, tokens: map[string]remembered[string]{},
		prose: map[string]remembered[string]{}, documents: map[string]remembered[[]any]{}, packages: map[string]remembered[[]requirement]{}, results: map[string]result{},
	}
}

func (r *reader) touch(name string) {
	if r.touched != nil {
		r.touched[name] = true
	}
}

func (r *reader) stat(name string) error {
	_, err := remember(r.present, name, func(name string) (bool, error) { return true, r.tree.stat(name) })
	return err
}

func (r *reader) text(name string) (string, error) {
	return remember(r.texts, name, func(name string) (string, error) {
		data, err := r.tree.read(name)
		if err != nil {
			return "", err
		}
		content := text.Decode(data)
		if line := front.ConflictLine(content); line > 0 {
			return "", fmt.Errorf("%s has a merge conflict at line %d", name, line)
		}
		return content, nil
	})
}

// run tests any check but one that names a conclusion.
func (r *reader) run(check vault.Check) result {
	key := check.Kind + "\x00" + check.File + "\x00" + check.Key + "\x00" + string(check.Value)
	known, ok := r.results[key]
	if !ok {
		known = r.evaluate(check)
		r.results[key] = known
	}
	return known
}

func (r *reader) evaluate(check vault.Check) result {
	if r.ctx.Err() != nil {
		return unsure(errNoTime)
	}
	past := time.Now().Format(time.DateOnly) > string(check.Value)
	switch check.Kind {
	case vault.CheckUntil:
		if past {
			return broken("its date, %s, has passed", check.Value)
		}
		return holds("it runs until %s", check.Value)
	case vault.CheckRecheck:
		if past {
			return result{verdict: vault.Unchecked, found: "due for review since " + string(check.Value), due: true}
		}
		return result{verdict: vault.Unchecked, found: "to be reviewed after " + string(check.Value)}
	case vault.CheckDependency:
		return r.dependency(check)
	}
	files, err := r.match(check.File)
	switch {
	case err != nil:
		return unsure(err)
	case len(files) == 0 && (check.Kind == vault.CheckAbsent || check.Kind == vault.CheckLacks):
		return holds("%s does not exist", check.File)
	case len(files) == 0:
		return gone(check.File)
	case check.Kind == vault.CheckExists:
		return holds("%s exists", files[0])
	case check.Kind == vault.CheckAbsent:
		return broken("%s now exists", files[0])
	}
	return r.inFiles(check, files)
}

// inFiles holds if any file has what contains or key asks for, or none has what
// lacks forbids.
func (r *reader) inFiles(check vault.Check, files []string) result {
	test, decisive := r.contains, vault.Holds
	switch check.Kind {
	case vault.CheckLacks:
		test, decisive = r.lacks, vault.Broken
	case vault.CheckKey:
		test = r.key
	}
	var outcome result
	for _, file := range files {
		if r.touch(file); r.ctx.Err() != nil {
			return unsure(errNoTime)
		}
		if file != check.File && r.isFolder(file) {
			continue
		}
		found := test(file, check)
		if found.verdict == decisive {
			return found
		}
		if outcome.verdict == "" || found.verdict == vault.Unchecked {
			outcome = found
		}
	}
	if outcome.verdict == "" {
		return unsure(fmt.Errorf("%s matches only folders", check.File))
	}
	return outcome
}

func (r *reader) isFolder(name string) bool {
	siblings, _ := remember(r.listings, path.Dir(name), r.tree.list)
	return slices.Contains(siblings, path.Base(name)+"/")
}
