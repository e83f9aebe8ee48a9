package keyfile

import (
	"encoding/json"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

// Match says how what a file has compares with a check's value.
type Match int

// A list or a mapping matches as well as the worst of its members, so the order matters.
const (
	// Missing means that the file does not have the key.
	Missing Match = iota
	// Different means that it has another value.
	Different
	// Unknown means that the value comes from outside the file.
	Unknown
	// Possible means that it is the same on one reading, but not on all.
	Possible
	// Same means that it is the same, however it is spelled.
	Same
)

// Answer is what a file has for a key.
type Answer struct {
	Match Match
	// Value is the file's value as text, if it has one that can be shown.
	Value string
	// Secret is true if Value should stay out of messages.
	Secret bool
	// Several is true if the key means values that match differently.
	Several bool
	// Selector, if they are in several documents, is how a key would start to mean one.
	Selector string
}

// Compare looks up a key, and compares what it finds with a check's text.
func (f *File) Compare(key, want string) Answer {
	answer := f.answer(key, want)
	if answer.Match == Unknown && answer.Value == "" {
		// The list that the key points into may have become a mapping.
		if namedKey, value, ok := byName(key, want); ok {
			return f.answer(namedKey, value)
		}
	}
	return answer
}

func (f *File) answer(key, want string) Answer {
	values, documents := f.values(key)
	if len(values) == 0 {
		return Answer{Match: Missing}
	}
	answer := Answer{Value: f.show(values[0])}
	answer.Match, answer.Several = f.compareAll(values, want)
	answer.Secret = f.format.secret && len(answer.Value) >= 16
	if len(documents) > 1 {
		answer.Selector = f.selector(documents[0])
	}
	return answer
}

// show adds what a local comes to, since that is what was compared.
func (f *File) show(value any) string {
	if reference, ok := value.(expression); ok {
		if resolved, found := f.local(reference); found {
			return reference.text + " = " + Spell(resolved)
		}
	}
	return Spell(value)
}

func (f *File) compareAll(values []any, want string) (match Match, disagree bool) {
	var matches []Match
	for _, value := range values {
		matches = append(matches, f.compare(value, want))
	}
	best := slices.Max(matches)
	if best == slices.Min(matches) {
		return best, false
	}
	return min(best, Possible), true
}

func (f *File) compare(value any, want string) Match {
	want = strings.TrimSpace(want)
	switch value := value.(type) {
	case repeated:
		match, _ := f.compareAll(value, want)
		return match
	case expression:
		return f.compareExpression(value, want)
	case iniValue:
		short := f.compareText(value.short, want)
		if !value.certain {
			short = min(short, Possible)
		}
		return max(short, f.compareText(value.written, want))
	case map[string]any, []any:
		return f.compareCollection(value, want)
	case nil:
		return sameIf(want == "" || want == "~" || strings.EqualFold(unquoted(want), "null"))
	case bool, truthWord:
		if f.format.family == yamlFamily {
			return sameIf(truthOf(Spell(value)) == truthOf(unquoted(want)))
		}
	case int64, float64, json.Number, number:
		return f.compareNumber(Spell(value), unquoted(want))
	}
	return f.compareText(Spell(value), want)
}

func sameIf(same bool) Match {
	if same {
		return Same
	}
	return Different
}

func unquoted(want string) string { return strings.Trim(want, `"'`) }

func (f *File) compareExpression(value expression, want string) Match {
	isHCL := f.format.family == hclFamily
	switch {
	case value.text == "":
	case value.text == want, isHCL && sameHCL(value.text, want):
		return Same
	case value.text == inherited.text:
		return max(Unknown, f.compare(nil, want))
	}
	if resolved, found := f.local(value); found {
		return f.compare(resolved, want)
	}
	if value.likely != nil && f.compare(value.likely, want) >= Possible {
		return Possible
	}
	// One expression has become another.
	if value.text != "" && isHCL && isHCLExpression(want) {
		return Different
	}
	return Unknown
}

func (f *File) compareText(got, want string) Match {
	// An accented letter can be one character or two.
	got = norm.NFC.String(strings.TrimSpace(got))
	want = norm.NFC.String(want)
	isINI := f.format.family == iniFamily
	if isINI {
		// How a long value is broken into lines means nothing.
		got = strings.Join(strings.Fields(got), " ")
		want = strings.Join(strings.Fields(want), " ")
	}
	switch {
	case got == want, got == unquoted(want), sameDate(got, want):
		return Same
	case strings.EqualFold(got, want) && strings.EqualFold(got, truthOf(got)):
		return Same
	case isINI && truthOf(got) != "" && truthOf(got) == truthOf(want):
		// Most programs that read INI take yes for true, but not for every key.
		return Possible
	case !hasPlaceholder(got):
		return Different
	case withDefaults(got) == unquoted(want), samePlaceholders(got, want):
		return Possible
	case hasPlaceholder(want):
		return Different
	}
	return Unknown
}

func sameDate(got, want string) bool {
	if len(got) < 8 || len(want) < 8 || !strings.Contains(got, "20") {
		return false
	}
	a, errA := text.ParseDate(got)
	b, errB := text.ParseDate(want)
	return errA == nil && errB == nil && a.Equal(b)
}

var versionLike = lazy.Regexp(`^\d+\.\d*[1-9]\d*$`)

// compareNumber is only for what the file has as a number: the string "3.10" is not "3.1".
func (f *File) compareNumber(got, want string) Match {
	if got == want {
		return Same
	}
	a := parseNumber(got)
	b := parseNumber(want)
	if a == nil || b == nil || a.Cmp(b) != 0 {
		return Different
	}
	if f.format.family != yamlFamily || !versionLike().MatchString(got) || !versionLike().MatchString(want) {
		return Same
	}
	// YAML leaves versions unquoted, so a check that says 1.10 means it. But 0.50
	// is as likely a fraction, and a check that says 1.1 may have meant the number.
	if len(want) > len(got) && !strings.HasPrefix(want, "0.") {
		return Different
	}
	return Possible
}

// parseNumber also reads 0644, 0xFF and 1_000. It is nil for anything else.
func parseNumber(written string) *big.Float {
	if whole, err := strconv.ParseInt(written, 0, 64); err == nil {
		return new(big.Float).SetInt64(whole)
	}
	parsed, _, err := big.ParseFloat(written, 0, 128, big.ToNearestEven)
	if err != nil {
		return nil
	}
	return parsed
}
