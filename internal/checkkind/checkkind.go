// Package checkkind is the table of the kinds of check. Validation, the
// catalog's lookups, the model's prompt and the MCP schema are derived from it.
//
// The code that runs a kind is in a file of vault/check, which registers itself
// there. It is kept apart because kedge-capture needs this table and no parser.
package checkkind

import (
	"slices"
	"strings"

	"kedge/internal/ecosystem"
	"kedge/internal/text"
)

// Cited is the kind of the check that stands for a citation. Nobody can write
// one, so it has no row.
const Cited = "cited"

// Kind describes one kind of check.
type Kind struct {
	Name string
	// Needs lists the fields that must be filled in, of file, key and value.
	Needs []string
	// Dated is true if the value is a date.
	Dated bool
	// Sources are globs for the ends of the paths that a check finds by itself.
	// Without them it reads its own file, if it has one.
	Sources []string
	// Expects words a check, with its fields in braces.
	Expects string
	// Usage tells a model which fields to fill in.
	Usage string
}

var (
	file      = []string{"file"}
	fileValue = []string{"file", "value"}
	fileKey   = []string{"file", "key"}
	key       = []string{"key"}
	value     = []string{"value"}
)

// All lists the kinds.
var All = []Kind{
	{Name: "exists", Needs: file, Expects: "{file} exists", Usage: "file"},
	{Name: "absent", Needs: file, Expects: "{file} does not exist", Usage: "file"},
	{Name: "contains", Needs: fileValue, Expects: "{file} contains `{value}`", Usage: "file, value"},
	{Name: "lacks", Needs: fileValue, Expects: "{file} lacks `{value}`", Usage: "file, value"},
	{Name: "key", Needs: fileKey, Expects: "{file} has {key}: {value}", Usage: "file, dotted key, value"},
	{
		Name: "dependency", Needs: key, Sources: ecosystem.Files(), Expects: "the project depends on {key} {value}",
		Usage: `package in use as key, range such as "<5" as value`,
	},
	{
		Name: "runtime", Needs: key, Sources: ecosystem.RuntimeFiles(), Expects: "the project pins {key} {value}",
		Usage: "pinned language or image as key, range as value",
	},
	{Name: "until", Needs: value, Dated: true, Expects: "it is not past {value}", Usage: "YYYY-MM-DD as value"},
	{Name: "recheck", Needs: value, Dated: true, Expects: "to be looked at again after {value}", Usage: "YYYY-MM-DD as value"},
	{Name: "conclusion", Needs: value, Expects: "conclusion {value} stands", Usage: "a note's id as value"},
}

// Named returns the kind with a name, and whether there is one.
func Named(name string) (Kind, bool) {
	at := slices.IndexFunc(All, func(kind Kind) bool { return kind.Name == name })
	if at < 0 {
		return Kind{}, false
	}
	return All[at], true
}

// Word says what a check with these fields expects.
func (k Kind) Word(file, key, value string) string {
	// Code is quoted on one line.
	if strings.Contains(k.Expects, "`") {
		value = text.Line(value)
	}
	var words strings.Builder
	for part := range strings.SplitSeq(k.Expects, "{") {
		field, rest, _ := strings.Cut(part, "}")
		switch field {
		case "file":
			part = file + rest
		case "key":
			part = key + rest
		case "value":
			part = value + rest
		}
		words.WriteString(part)
	}
	return strings.TrimSpace(words.String())
}

// Names lists the names of the kinds.
func Names() []string {
	names := make([]string, len(All))
	for i, kind := range All {
		names[i] = kind.Name
	}
	return names
}

// Usage describes every kind to a model: "exists or absent (file), ...".
func Usage() string {
	var usage strings.Builder
	for i, kind := range All {
		usage.WriteString(kind.Name)
		if i+1 < len(All) && All[i+1].Usage == kind.Usage {
			usage.WriteString(" or ")
		} else {
			usage.WriteString(" (" + kind.Usage + "), ")
		}
	}
	return strings.TrimSuffix(usage.String(), ", ")
}
