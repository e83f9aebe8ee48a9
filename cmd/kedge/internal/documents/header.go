package documents

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"kedge/internal/front"
	"kedge/internal/text"
)

// header is front matter, with its keys as plain letters and nested keys beside the others.
type header map[string]string

var (
	headerKey     = regexp.MustCompile(`^(\s*)["']?(\pL[\pL\d_ -]*?)["']?\s*[:=](?:\s+(.*)|([^/].*))?$`)
	headerComment = regexp.MustCompile(`(?m)(^|\s)#(\s.*)?$`)
	headerBlock   = regexp.MustCompile(`(?ms)\A(?:---|\+\+\+)[ \t]*\n(.*?)^(?:---|\+\+\+|\.\.\.)[ \t]*$`)
	blockScalar   = regexp.MustCompile(`^[>|][+-]?\d?\s*\n`)
)

// splitHeader takes every block of front matter off a file. Agents write it as
// prose, which YAML would refuse at a colon or cut at a #, so it is read by lines.
func splitHeader(content string) (header, string, error) {
	if line := front.ConflictLine(content); line > 0 {
		return nil, "", fmt.Errorf("line %d: an unresolved merge conflict", line)
	}
	head := header{}
	for {
		match := headerBlock.FindStringSubmatch(strings.TrimLeft(content, " \t\n"))
		if match == nil || !head.read(match[1]) {
			return head, content, nil
		}
		content = strings.TrimLeft(content, " \t\n")[len(match[0]):]
	}
}

// read adds a block's keys. It is false for prose that only stands between two rules.
func (h header) read(block string) bool {
	var key string
	var indent int
	var value []string
	for line := range strings.SplitSeq(block, "\n") {
		match := headerKey.FindStringSubmatch(line)
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || strings.HasPrefix(line, "#"):
		case match != nil && (key == "" || len(match[1]) <= indent || value[0] == "" && !isProse(key)):
			h.set(key, value)
			key = text.Letters(match[2])
			indent = len(match[1])
			value = []string{match[3] + match[4]}
		case key == "":
			return false
		default:
			value = append(value, trimmed)
		}
	}
	h.set(key, value)
	return true
}

func isProse(key string) bool { return key == "description" || key == "title" || key == "name" }

func (h header) set(key string, lines []string) {
	value := strings.TrimSpace(strings.Join(lines, "\n"))
	var quoted string
	if text.HasAnyPrefix(value, `"`, "'") && yaml.Unmarshal([]byte("v: "+text.Line(value)), new(any)) == nil {
		_ = yaml.Unmarshal([]byte(text.Line(value)), &quoted)
		value = quoted
	} else if !isProse(key) {
		value = headerComment.ReplaceAllString(value, "")
	}
	value = text.Line(blockScalar.ReplaceAllString(value, ""))
	if value != "" && value != "null" && value != "~" {
		h[key] = value
	}
}
