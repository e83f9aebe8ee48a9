// Package redact takes secrets out of text before it is stored or sent.
//
// A rule is tried only where one of its keywords stands, and compiled only
// then, so that text without secrets costs one pass over its bytes.
package redact

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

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
func (r *Redactor) Text(s string) string { return r.Head(s, math.MaxInt) }

// Head returns a start of what Text would, of at least size bytes if there are as many.
// The costly rules are run over little more than that.
func (r *Redactor) Head(s string, size int) string {
	s = text.Clean(s)
	lower := lowerASCII(s)
	spans := privateSpans(lower)
	for _, pattern := range r.patterns {
		for _, at := range pattern.FindAllStringIndex(s, -1) {
			spans = append(spans, span{at[0], at[1]})
		}
	}
	// Masking shortens a text, so it may take more of it to give the size.
	for end := min(len(s), size); ; end = min(len(s), 2*end+1) {
		head := mask(s, slices.Concat(spans, ruleSpans(s, lower, end+maxBefore)), end)
		if end == len(s) || len(head) >= size {
			return head
		}
	}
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

// mask returns s up to end, and the whole of a character that starts before it.
func mask(s string, spans []span, end int) string {
	for end < len(s) && !utf8.RuneStart(s[end]) {
		end++
	}
	if len(spans) == 0 {
		return s[:end]
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, secret := range spans {
		if secret.start >= end {
			break
		}
		if secret.start >= done && secret.end > secret.start {
			out.WriteString(s[done:secret.start] + Masked)
			done = secret.end
		} else if secret.start < done {
			done = max(done, secret.end)
		}
	}
	return out.String() + s[min(done, end):end]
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
	var lower strings.Builder
	lower.Grow(len(s))
	for i := range len(s) {
		b := s[i]
		if b >= 'A' && b <= 'Z' {
			b += 'a' - 'A'
		}
		lower.WriteByte(b)
	}
	return lower.String()
}

// rule finds one kind of secret.
type rule struct {
	// keywords, in lower case and of three bytes or more, are where pattern is tried.
	keywords []string
	// pattern matches from the keyword on. Its last group is the secret.
	pattern func() *regexp.Regexp
	// lead, when set, is a start of pattern, and is quicker to try.
	lead func() *regexp.Regexp
	// wordStart keeps "sk-" from matching in "task-".
	wordStart bool
	// secret, when set, judges a match by its groups and what precedes it.
	secret func(before string, groups []string) bool
	// find, when set, stands in for all of those, and is given the keyword's place.
	find func(s string, start int) (secret span, found bool)
}

func alphanumeric(b byte) bool {
	return b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

func lazily(pattern string) func() *regexp.Regexp {
	return lazy.Regexp(`^(?:` + pattern + `)`)
}
