// Package front reads and writes Markdown files with YAML front matter.
package front

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// ErrNone means that a file does not start with front matter.
var ErrNone = errors.New("line 1: no front matter: the file must start with ---")

// split returns a file's front matter and body. The front matter keeps its
// place, so that YAML errors name the file's own line numbers.
func split(content string) (head, body string, err error) {
	number, offset, start := 0, 0, -1
	for line := range strings.Lines(content) {
		number++
		fence := strings.TrimSpace(line)
		switch {
		case start < 0 && fence == "":
		case start < 0 && fence != "---":
			return "", content, ErrNone
		case start < 0:
			start, head = offset+len(line), strings.Repeat("\n", number)
		case line[0] != ' ' && (fence == "---" || fence == "..."):
			return head + content[start:offset], content[offset+len(line):], nil
		}
		offset += len(line)
	}
	if start < 0 {
		return "", content, ErrNone
	}
	return "", "", fmt.Errorf("line %d: the front matter is not closed by ---", number)
}

// Text decodes a Markdown file. A no-break space, which word processors and web
// pages bring, would turn a heading or a key into plain text.
func Text(data []byte) string { return strings.ReplaceAll(text.Decode(data), "\u00a0", " ") }

// Parse fills meta from a file's front matter and returns its body. The keys
// named as lists may also be given one plain value.
func Parse(data []byte, meta any, lists ...string) (body string, err error) {
	content := Text(data)
	if line := ConflictLine(content); line > 0 {
		return "", fmt.Errorf("line %d: an unresolved merge conflict", line)
	}
	head, body, err := split(content)
	if err != nil {
		return "", err
	}
	root, err := YAML(head)
	if err == nil && root != nil {
		for pair := range slices.Chunk(root.Content, 2) {
			if pair[1].Kind == yaml.ScalarNode && pair[1].Tag != "!!null" && slices.Contains(lists, pair[0].Value) {
				pair[1] = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{pair[1]}}
			}
		}
		err = decode(root, meta)
	}
	return strings.Trim(body, "\n"), err
}

// Skim returns a key's value from front matter as Render writes it, without parsing any YAML.
func Skim(head, key string) string {
	_, rest, _ := strings.Cut(head, "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(value, `"`)
}

// ConflictLine is the number of the line that opens a git conflict, or 0.
func ConflictLine(content string) int {
	at := strings.Index("\n"+content, "\n<<<<<<< ")
	if at < 0 || !strings.Contains(content[at:], "\n>>>>>>> ") {
		return 0
	}
	return strings.Count(content[:at], "\n") + 1
}

// YAML parses a mapping and puts its keys in lower case. It is nil when the
// source is empty.
func YAML(source string) (*yaml.Node, error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		return nil, tidy(err)
	}
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return nil, nil
	}
	root := document.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("line %d: expected lines of the form key: value", root.Line)
	}
	return root, lowerKeys(root, 0)
}

func lowerKeys(node *yaml.Node, depth int) error {
	if depth > jsonscan.MaxDepth {
		return fmt.Errorf("line %d: %w", node.Line, jsonscan.ErrDeep)
	}
	for i, child := range node.Content {
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode {
			child.Value = strings.ToLower(child.Value)
		} else if err := lowerKeys(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

// tidy turns the library's multi-line errors into "line N: cause".
func tidy(err error) error {
	if err == nil {
		return nil
	}
	if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok {
		line, cause, _ := strings.Cut(mismatch.Errors[0], ": cannot unmarshal ")
		if cause == "" {
			return errors.New(line)
		} else if strings.Contains(cause, " into []") {
			return errors.New(line + ": expected a list, with each item on a line that starts with -")
		}
		kind := map[string]string{"string": "text", "bool": "true or false", "int": "a whole number"}[cause[strings.LastIndexByte(cause, ' ')+1:]]
		return fmt.Errorf("%s: expected %s", line, cmp.Or(kind, "lines of the form key: value"))
	}
	return errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
}

// Render is the inverse of Parse.
func Render(meta any, body string) ([]byte, error) {
	out := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(meta), encoder.Close()); err != nil {
		return nil, err
	}
	out.WriteString("---\n\n" + strings.TrimRight(body, "\n") + "\n")
	return out.Bytes(), nil
}

// Title splits a body into its first paragraph, without the marks of a
// heading, and the rest.
func Title(body string) (title, rest string) {
	body = strings.TrimSpace(body)
	for strings.HasPrefix(body, "<!--") && strings.Contains(body, "-->") {
		_, body, _ = strings.Cut(body, "-->")
		body = strings.TrimSpace(body)
	}
	end := "\n\n"
	if heading := strings.TrimLeft(body, "#"); heading != body && text.HasAnyPrefix(heading, " ", "\t") {
		body, end = heading, "\n"
	}
	if first, below, _ := strings.Cut(body, "\n"); strings.HasPrefix(below, "===") {
		return text.Line(first), strings.TrimSpace(strings.TrimLeft(below, "="))
	}
	title, rest, _ = strings.Cut(body, end)
	return text.Line(title), strings.TrimSpace(rest)
}
