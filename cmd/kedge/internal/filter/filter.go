// Package filter picks conclusions for the commands that work on many at once.
package filter

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"kedge/internal/text"
	"kedge/vault"
)

// Filter is what a person asked for. A conclusion must meet each field that is set, in any of its values.
type Filter struct {
	Kinds, Statuses, Verdicts, Origins, Scopes []string
	// Files are paths, folders or globs, from the project's root.
	Files    []string
	Outdated bool
	// OlderThan and NewerThan are each an age, such as 30d, or a date.
	OlderThan, NewerThan string
}

// Test reports whether a judged conclusion is picked.
type Test func(*vault.Conclusion) bool

// Compile returns the filter's test, or names the value that is wrong.
func (f Filter) Compile(now time.Time) (Test, error) {
	var tests []Test
	for _, field := range []struct {
		flag            string
		wanted, choices []string
		of              func(*vault.Conclusion) string
	}{
		{"kind", f.Kinds, vault.Kinds, func(c *vault.Conclusion) string { return c.Kind }},
		{"status", f.Statuses, Statuses, func(c *vault.Conclusion) string { return string(c.Status) }},
		{"verdict", f.Verdicts, Verdicts, func(c *vault.Conclusion) string { return string(c.Verdict) }},
		{"origin", f.Origins, Origins, func(c *vault.Conclusion) string { return string(c.Origin) }},
		{"scope", f.Scopes, Scopes, func(c *vault.Conclusion) string { return string(c.Scope) }},
	} {
		for _, word := range field.wanted {
			if !has(field.choices, word) {
				return nil, fmt.Errorf("--%s is one of %s, not %q", field.flag, strings.Join(field.choices, ", "), word)
			}
		}
		if len(field.wanted) > 0 {
			tests = append(tests, func(c *vault.Conclusion) bool { return has(field.wanted, field.of(c)) })
		}
	}
	if f.OlderThan != "" {
		limit, err := moment("older-than", f.OlderThan, now)
		if err != nil {
			return nil, err
		}
		tests = append(tests, func(c *vault.Conclusion) bool { return c.Created.Before(limit) })
	}
	if f.NewerThan != "" {
		limit, err := moment("newer-than", f.NewerThan, now)
		if err != nil {
			return nil, err
		}
		tests = append(tests, func(c *vault.Conclusion) bool { return !c.Created.Before(limit) })
	}
	if f.Outdated {
		tests = append(tests, func(c *vault.Conclusion) bool { return len(c.Outdated) > 0 })
	}
	if len(f.Files) > 0 {
		tests = append(tests, f.onFiles)
	}
	return func(c *vault.Conclusion) bool {
		return !slices.ContainsFunc(tests, func(test Test) bool { return !test(c) })
	}, nil
}

// The values that the fields take.
var (
	Statuses = []string{"unreviewed", "kept", "dropped", "superseded", "lapsed"}
	Verdicts = []string{"holds", "broken", "unchecked"}
	Origins  = []string{"person", "agent", "model", "offline", "tools", "import"}
	Scopes   = []string{"project", "shared", "user"}
)

func has(words []string, word string) bool {
	return slices.ContainsFunc(words, func(own string) bool { return text.Letters(own) == text.Letters(word) })
}

// onFiles is true for a conclusion that is about one of the files, rests on it, cites it or was imported from it.
func (f Filter) onFiles(c *vault.Conclusion) bool {
	document, _, _ := strings.Cut(c.Source, "#")
	for _, own := range vault.Distinct(append(c.Paths(), document)) {
		for _, file := range f.Files {
			if file == "." || vault.Covers(file, own) || vault.Covers(own, file) {
				return true
			}
		}
	}
	return false
}

var units = map[string]time.Duration{"h": time.Hour, "d": text.Day, "w": 7 * text.Day, "y": 365 * text.Day}

// moment reads an age or a date.
func moment(flag, value string, now time.Time) (time.Time, error) {
	const longest = 200 * 365 * text.Day
	unit := units[strings.ToLower(value[len(value)-1:])]
	count, err := strconv.Atoi(value[:len(value)-1])
	if err == nil && unit != 0 && count >= 0 {
		return now.Add(-min(time.Duration(count), longest/unit) * unit), nil
	}
	date, err := text.ParseDate(value)
	if err != nil {
		return date, fmt.Errorf("--%s takes an age (12h, 30d, 6w, 1y) or a date (2026-03-14), not %q", flag, value)
	}
	return date, nil
}
