// Package redact takes secrets out of text before it is stored or sent.
//
// A rule is tried only where one of its keywords stands, and compiled only
// then, so that text without secrets costs a few substring searches.
package redact

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"kedge/internal/text"
)

// Mask stands where a secret was.
const Mask = "[REDACTED]"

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
	spans := privateSpans(lower)
	for _, rule := range rules {
		spans = rule.find(s, lower, spans)
	}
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
			out.WriteString(s[done:secret.start] + Mask)
			done = secret.end
		} else if secret.start < done {
			done = max(done, secret.end)
		}
	}
	return out.String() + s[done:]
}

// privateSpans finds <private> sections, nested too. One that is never closed
// runs to the end.
func privateSpans(lower string) (spans []span) {
	const opening, closing = "<private>", "</private>"
	for at := 0; ; {
		next := strings.Index(lower[at:], opening)
		if next < 0 {
			return spans
		}
		start := at + next
		at = start + len(opening)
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
	// keywords, in lower case, are where pattern is tried.
	keywords []string
	// pattern matches from the keyword on. Its last group is the secret.
	pattern func() *regexp.Regexp
	// wordStart keeps "sk-" from matching in "task-".
	wordStart bool
	// secret, when set, judges a match by its groups and what precedes it.
	secret func(before string, groups []string) bool
}

// No secret is longer, and the bound keeps a text full of keywords linear.
const maxMatch = 16 << 10

func (r rule) find(s, lower string, spans []span) []span {
	for _, keyword := range r.keywords {
		for at := 0; ; {
			next := strings.Index(lower[at:], keyword)
			if next < 0 {
				break
			}
			start := at + next
			at = start + len(keyword)
			if r.wordStart && start > 0 && alphanumeric(s[start-1]) && (start < 2 || s[start-2] != '\\') {
				continue
			}
			groups := r.pattern().FindStringSubmatch(s[start:min(len(s), start+maxMatch)])
			if groups == nil || r.secret != nil && !r.secret(s[:start], groups) {
				continue
			}
			secret := groups[len(groups)-1]
			begin := start + strings.LastIndex(groups[0], secret)
			at = max(at, begin+len(secret))
			spans = append(spans, span{begin, begin + len(secret)})
		}
	}
	return spans
}

func alphanumeric(b byte) bool {
	return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + pattern + `)`) })
}
