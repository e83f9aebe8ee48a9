package ui

import (
	"cmp"
	"html/template"
	"strconv"
	"strings"
	"time"

	"kedge/cmd/kedge/internal/review"
	"kedge/internal/ident"
	"kedge/internal/lazy"
	"kedge/internal/text"
	"kedge/vault"
)

var helpers = template.FuncMap{
	"inline": inline, "clean": text.Clean, "clip": text.Clip,
	"short": ident.Short, "count": text.Count, "number": number, "ago": text.Ago,
	"date":     func(t time.Time) string { return text.ShortDate(t.Local()) },
	"moment":   func(t time.Time) string { return text.ShortDate(t.Local()) + t.Local().Format(", 15:04") },
	"standing": standing, "sign": sign, "failures": failures, "relation": relation,
	"reason": reasonIn, "maxTitle": func() int { return vault.MaxWorkTitle },
}

var codeSpan = lazy.Regexp("`+[^`]*`+")

// inline is one line of stored text, with only its code spans set apart.
func inline(line string) template.HTML {
	escaped := template.HTMLEscapeString(text.Clean(line))
	return template.HTML(codeSpan().ReplaceAllStringFunc(escaped, func(span string) string {
		if strings.Count(span, "`") != 2 || span == "``" {
			return span
		}
		return "<code>" + strings.Trim(span, "`") + "</code>"
	}))
}

const retired = "retired"

// standing is the one word that a conclusion is coloured by.
func standing(c *vault.Conclusion) string {
	switch reason := review.ReasonFor(c); {
	case !c.Status.Live():
		return retired
	case c.Verdict == vault.Broken || reason == "" || reason == review.Unreviewed:
		return string(c.Verdict)
	default:
		return string(reason)
	}
}

var signs = map[string]string{
	"holds": "✓", "broken": "✕", "reopened": "↺", "contested": "⇄", "outdated": "≠",
	"due": "◷", "unreviewed": "○", retired: "–", "concept": "◇",
}

// sign is a shape that says what a colour says.
func sign(word string) string { return cmp.Or(signs[word], "?") }

// failures lists what the checks of a conclusion's broken or overdue premises found.
func failures(c *vault.Conclusion) (found []string) {
	for _, premise := range c.AllPremises() {
		if c.Status.Live() && (premise.Verdict == vault.Broken || premise.Due) {
			found = append(found, premise.Found)
		}
	}
	return vault.Distinct(found)
}

func relation(rel string) string { return strings.ReplaceAll(rel, "_", " ") }

// number groups the digits of a count: 12,345.
func number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}
