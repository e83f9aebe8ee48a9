package keyfile

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"
)

const propertySpace = " \t\f"

// parseProperties reads a file as java.util.Properties does, into a flat mapping.
// The usual library for this imports net/http, which has no place in a hook.
func parseProperties(content string) ([]any, error) {
	document := map[string]any{}
	// Spring starts another profile at #---, so a name set again there replaces nothing.
	for profile := range strings.SplitSeq(content, "\n#---\n") {
		values := map[string]string{}
		for _, line := range propertyLines(profile) {
			name, value, err := splitProperty(line)
			if err != nil {
				return nil, err
			}
			values[name] = value
		}
		for name, value := range values {
			add(document, name, value)
		}
	}
	return []any{document}, nil
}

// propertyLines drops blank lines and comments, and joins the lines that a backslash continues.
func propertyLines(content string) (lines []string) {
	var joined strings.Builder
	for line := range strings.SplitSeq(content+"\n\n", "\n") {
		line = strings.TrimLeft(line, propertySpace)
		if joined.Len() == 0 && (line == "" || line[0] == '#' || line[0] == '!') {
			continue
		}
		backslashes := len(line) - len(strings.TrimRight(line, `\`))
		if backslashes%2 == 1 {
			joined.WriteString(line[:len(line)-1])
			continue
		}
		joined.WriteString(line)
		lines = append(lines, joined.String())
		joined.Reset()
	}
	return lines
}

// splitProperty ends the name at the first =, : or space that is not escaped.
func splitProperty(line string) (name, value string, err error) {
	end := 0
	for end < len(line) && !strings.ContainsRune("=:"+propertySpace, rune(line[end])) {
		if line[end] == '\\' {
			end++
		}
		end++
	}
	end = min(end, len(line))
	value = strings.TrimLeft(line[end:], propertySpace)
	if value != "" && (value[0] == '=' || value[0] == ':') {
		value = strings.TrimLeft(value[1:], propertySpace)
	}
	name, err = unescapeProperty(line[:end])
	if err != nil {
		return "", "", err
	}
	value, err = unescapeProperty(value)
	return name, value, err
}

var propertyEscapes = map[rune]rune{'t': '\t', 'n': '\n', 'r': '\r', 'f': '\f'}

func unescapeProperty(escaped string) (string, error) {
	if !strings.Contains(escaped, `\`) {
		return escaped, nil
	}
	// Two \u escapes may be the halves of one character.
	var units []uint16
	runes := []rune(escaped)
	for i := 0; i < len(runes); i++ {
		r := runes[i]
		if r == '\\' && i+1 < len(runes) {
			i++
			r = runes[i]
			if r == 'u' {
				digits := string(runes[i+1 : min(i+5, len(runes))])
				unit, err := strconv.ParseUint(digits, 16, 16)
				if err != nil || len(digits) < 4 {
					return "", errors.New(`a \u is not followed by four hexadecimal digits`)
				}
				units = append(units, uint16(unit))
				i += 4
				continue
			}
			if control, ok := propertyEscapes[r]; ok {
				r = control
			}
		}
		units = utf16.AppendRune(units, r)
	}
	return string(utf16.Decode(units)), nil
}
