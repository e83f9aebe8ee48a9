package documents

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// fields is what a record says of itself, by the field's name.
type fields map[string]string

var (
	// nextField finds where another field starts on the same line.
	nextField = regexp.MustCompile(`(?i)[\s|·,;]+((?:status|date|deciders|authors?|owners?)\s*:)`)
	labelled  = regexp.MustCompile(`^([^:：]{1,30})[:：]\s*(.*)$`)
	// bareStatus is a status whose label has no colon.
	bareStatus = regexp.MustCompile(`(?i)^(status)\s+[-–—=]?\s*(.*)$`)
)

// fieldsOf looks in front matter, then under the field's own heading, then in
// labelled lines and tables. What stands among the options is about an option.
func fieldsOf(head header, all []*section) fields {
	found := fields{}
	for _, key := range slices.Sorted(maps.Keys(head)) {
		found.fill(fieldOf(key), head[key])
	}
	opening := true
	inBody := map[*section]bool{}
	for i, s := range all {
		if i > 1 && s.titled(slices.Concat(contextTitles, decisionTitles, optionTitles, []string{"pros and cons"})...) &&
			fieldOf(s.title) == "" && !s.titled(notOutcomes...) {
			opening = false
			for _, child := range below(all, s) {
				inBody[child] = true
			}
			inBody[s] = !s.titled(decisionTitles...)
		}
		if inBody[s] {
			continue
		}
		found.read([]string{s.title})
		if name := fieldOf(s.title); name != "" {
			found.fill(name, s.value(name, below(all, s)))
		}
		found.read(s.lines)
		if opening || s.titled("meta") {
			found.read(s.columns)
		}
	}
	return found
}

func (f fields) fill(name, value string) {
	if name != "" {
		f[name] = cmp.Or(f[name], strings.TrimSpace(value))
	}
}

// read takes the lines of the form "Label: value". The value may be on the next line.
func (f fields) read(lines []string) {
	lines = strings.Split(nextField.ReplaceAllStringFunc(strings.Join(lines, "\n"), breakBefore), "\n")
	for i, line := range lines {
		match := labelled.FindStringSubmatch(line)
		if match == nil || fieldOf(match[1]) == "" {
			match = bareStatus.FindStringSubmatch(line)
		}
		if match == nil {
			continue
		}
		if match[2] == "" && i+1 < len(lines) && !labelled.MatchString(lines[i+1]) {
			match[2] = lines[i+1]
		}
		f.fill(fieldOf(match[1]), match[2])
	}
}

func breakBefore(field string) string { return "\n" + nextField.FindStringSubmatch(field)[1] }

// value is what stands under a field's heading.
func (s *section) value(name string, children []*section) string {
	if len(s.lines) == 0 && len(children) > 0 {
		return children[0].title
	}
	inTable := fields{}
	inTable.read(s.columns)
	return cmp.Or(inTable[name], strings.Join(s.lines, "\n"))
}

// addTable reads a table's fields. They run by column if its head names one and holds no value.
func (s *section) addTable(rows [][]string) {
	head := rows[0]
	isLabel := func(cell string) bool { return fieldOf(cell) != "" }
	isValue := func(cell string) bool {
		return !isLabel(cell) && (strings.ContainsAny(cell, "0123456789") || statusWord.MatchString(cell))
	}
	byRow := slices.ContainsFunc(rows[1:], func(row []string) bool { return isLabel(row[0]) })
	if byRow || len(rows) == 1 || !slices.ContainsFunc(head, isLabel) || slices.ContainsFunc(head, isValue) {
		for _, row := range rows {
			s.lines = append(s.lines, strings.TrimSuffix(row[0], ":")+": "+strings.Join(row[1:], " "))
		}
		return
	}
	for i, label := range head {
		var history []string
		for _, row := range rows[1:] {
			history = append(history, row[i])
		}
		s.columns = append(s.columns, strings.TrimSuffix(label, ":")+": "+strings.Join(history, " → "))
	}
}
