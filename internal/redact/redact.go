// Package redact takes secrets out of text before it is stored or sent.
//
// A rule is tried only where one of its keywords stands, and compiled only
// then, so that text without secrets costs one pass over its bytes.
package redact

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

// Masked stands in the place of a secret.
const Masked = "[REDACTED]"

// Redactor applies the built-in rules and a user's own patterns.
type Redactor struct {
	patterns []*regexp.Regexp
}

// BuiltIn has the built-in rules alone.
var BuiltIn = &Redactor{}

// New compiles a user's patterns.
func New(patterns []string) (*Redactor, error) {
	r := &Redactor{}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("the pattern %q is not a regular expression: %w", pattern, err)
		}
		r.patterns = append(r.patterns, compiled)
	}
	return r, nil
}

type span struct{ start, end int }

// Text returns s, cleaned of control characters, with each secret masked.
func (r *Redactor) Text(s string) string {
	s = text.Clean(s)
	lower := lowerASCII(s)
	spans := append(privateSpans(lower), ruleSpans(s, lower)...)
	for _, pattern := range r.patterns {
		for _, at := range pattern.FindAllStringIndex(s, -1) {
			spans = append(spans, span{at[0], at[1]})
		}
	}
	return mask(s, spans)
}

// All redacts, in place, every string that pointer leads to, so that a field
// added to a type later cannot be forgotten.
func (r *Redactor) All(pointer any) { Strings(pointer, r.Text) }

// Strings replaces every string that pointer leads to.
func Strings(pointer any, replace func(string) string) { walk(reflect.ValueOf(pointer), replace) }

func walk(v reflect.Value, replace func(string) string) {
	switch v.Kind() {
	case reflect.String:
		if v.CanSet() && v.Len() > 0 {
			v.SetString(replace(v.String()))
		}
	case reflect.Pointer:
		walk(v.Elem(), replace)
	case reflect.Interface:
		if !v.IsNil() && v.CanSet() {
			v.Set(replaced(v.Elem(), replace))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).IsExported() {
				walk(v.Field(i), replace)
			}
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), replace)
		}
	case reflect.Map:
		for _, key := range v.MapKeys() {
			v.SetMapIndex(key, replaced(v.MapIndex(key), replace))
		}
	}
}

// replaced walks a copy, for a value that cannot be changed where it is.
func replaced(v reflect.Value, replace func(string) string) reflect.Value {
	settable := reflect.New(v.Type()).Elem()
	settable.Set(v)
	walk(settable, replace)
	return settable
}

func mask(s string, spans []span) string {
	if len(spans) == 0 {
		return s
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, secret := range spans {
		if secret.start >= done && secret.end > secret.start {
			out.WriteString(s[done:secret.start] + Masked)
			done = secret.end
		} else if secret.start < done {
			done = max(done, secret.end)
		}
	}
	return out.String() + s[done:]
}

// privateSpans finds <private> sections, nested too. One that is never closed
// runs to the end, unless it is a type's parameter or is quoted as code.
func privateSpans(lower string) (spans []span) {
	const opening, closing = "<private>", "</private>"
	lastClosing := strings.LastIndex(lower, closing)
	for at := 0; ; {
		next := strings.Index(lower[at:], opening)
		if next < 0 {
			return spans
		}
		start := at + next
		at = start + len(opening)
		if mentioned := start > 0 && (alphanumeric(lower[start-1]) || lower[start-1] == '`'); mentioned && lastClosing < at {
			continue
		}
		for depth := 1; depth > 0 && at < len(lower); {
			end := strings.Index(lower[at:], closing)
			if end < 0 {
				at = len(lower)
				break
			}
			depth += strings.Count(lower[at:at+end], opening) - 1
			at += end + len(closing)
		}
		spans = append(spans, span{start, at})
	}
}

// lowerASCII keeps every byte at its offset, which strings.ToLower does not.
func lowerASCII(s string) string {
	lower := []byte(s)
	for i, b := range lower {
		if b >= 'A' && b <= 'Z' {
			lower[i] = b + 'a' - 'A'
		}
	}
	return string(lower)
}

// rule finds one kind of secret.
type rule struct {
	// keywords, in lower case and of three bytes or more, are where pattern is tried.
	keywords []string
	// pattern matches from the keyword on. Its last group is the secret.
	pattern func() *regexp.Regexp
	// wordStart keeps "sk-" from matching in "task-".
	wordStart bool
	// secret, when set, judges a match by its groups and what precedes it.
	secret func(before string, groups []string) bool
	// find, when set, stands in for all of those, and is given the keyword's place.
	find func(s string, start int) (secret span, found bool)
}

// No secret is longer, and the bound keeps a text full of keywords linear.
const maxMatch = 16 << 10

// trigger is a keyword and the position of its rule.
type trigger struct {
	keyword string
	rule    int
}

const triggerSlots = 2048

func slotOf(s string) int { return (int(s[0])*961 + int(s[1])*31 + int(s[2])) % triggerSlots }

// triggers files the keywords by their first three bytes.
var triggers = sync.OnceValue(func() (table *[triggerSlots][]trigger) {
	table = new([triggerSlots][]trigger)
	for i, rule := range rules {
		for _, keyword := range rule.keywords {
			table[slotOf(keyword)] = append(table[slotOf(keyword)], trigger{keyword, i})
		}
	}
	return table
})

func ruleSpans(s, lower string) (spans []span) {
	table, done := triggers(), map[int]int{}
	for at := 0; at+3 <= len(lower); at++ {
		for _, t := range table[slotOf(lower[at:])] {
			if !strings.HasPrefix(lower[at:], t.keyword) || at < done[t.rule] {
				continue
			}
			if secret, found := rules[t.rule].match(s, at); found {
				spans, done[t.rule] = append(spans, secret), secret.end
			}
		}
	}
	return spans
}

// match tries the rule where one of its keywords starts.
func (r rule) match(s string, start int) (secret span, found bool) {
	if r.find != nil {
		return r.find(s, start)
	}
	if r.wordStart && start > 0 && alphanumeric(s[start-1]) && (start < 2 || s[start-2] != '\\') {
		return secret, false
	}
	groups := r.pattern().FindStringSubmatch(s[start:min(len(s), start+maxMatch)])
	if groups == nil || r.secret != nil && !r.secret(s[:start], groups) {
		return secret, false
	}
	begin := start + strings.LastIndex(groups[0], value(groups))
	return span{begin, begin + len(value(groups))}, true
}

func alphanumeric(b byte) bool {
	return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func lazily(pattern string) func() *regexp.Regexp {
	return lazy.Regexp(`^(?:` + pattern + `)`)
}
