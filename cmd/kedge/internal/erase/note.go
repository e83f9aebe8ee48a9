package erase

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"kedge/cmd/kedge/internal/mask"
	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/lazy"
)

// note is a Markdown file of any type. Its front matter stays a tree, so that keys which a person added survive.
type note struct {
	head *yaml.Node
	body string
}

// lineLabel starts a heading, or a line of a trace or a handover.
var lineLabel = lazy.Regexp(`(?m)^(?:#+ |- \*\*[A-Za-z -]+\*\*: )`)

func parseNote(content string) (*note, error) {
	var header struct{}
	body, err := front.Parse([]byte(content), &header)
	if err != nil {
		return nil, err
	}
	// Only the first document is read, which ends where the body starts.
	head, _, _ := strings.Cut(strings.TrimSpace(content), "\n---")
	root, err := front.YAML(head)
	if root == nil {
		root = &yaml.Node{Kind: yaml.MappingNode}
	}
	return &note{root, body}, err
}

func (j Job) editNote(f file, n *note, content string) (edited, title string) {
	e := noteEditor{mask: j.Mask}
	if j.Subject != nil && f.kind == noteFile {
		if j.Subject.session != "" {
			title, _ = front.Title(n.body)
			return content, title
		}
		// Another note is somebody's own statement, and loses only what it quotes.
		e.onlyQuotes = true
	}
	e.node("", n.head)
	if !e.onlyQuotes {
		n.body = e.body(n.body)
	}
	title, _ = front.Title(n.body)
	if e.changes == 0 {
		return content, title
	}
	data, err := front.Render(n.head, n.body)
	if err != nil {
		return content, title
	}
	return string(data), title
}

type noteEditor struct {
	mask       *mask.Mask
	onlyQuotes bool
	changes    int
}

func (e *noteEditor) text(s string) string {
	masked := e.mask.Text(s)
	if masked != s {
		e.changes++
	}
	return masked
}

func (e *noteEditor) body(body string) string {
	labels := lineLabel().FindAllString(body, -1)
	var out strings.Builder
	for i, words := range lineLabel().Split(body, -1) {
		out.WriteString(e.text(words))
		if i < len(labels) {
			out.WriteString(labels[i])
		}
	}
	return out.String()
}

// node masks the value of a key, and reports whether that changed it.
func (e *noteEditor) node(key string, n *yaml.Node) bool {
	before := e.changes
	e.comments(n)
	switch n.Kind {
	case yaml.ScalarNode:
		if !mask.Fixed(key, n.Value) && (key == "quote" || !e.onlyQuotes) {
			if masked := e.text(n.Value); masked != n.Value {
				n.SetString(masked)
			}
		}
	case yaml.SequenceNode:
		// A citation or a check that is masked could only give a false alarm, so it goes.
		n.Content = slices.DeleteFunc(n.Content, func(item *yaml.Node) bool {
			return e.node(key, item) && key == "citations"
		})
	case yaml.MappingNode:
		var kept []*yaml.Node
		for pair := range slices.Chunk(n.Content, 2) {
			e.comments(pair[0])
			changed := e.node(pair[0].Value, pair[1])
			if !changed || pair[0].Value != "check" {
				kept = append(kept, pair...)
			} else if len(n.Content) == 2 {
				// A premise needs words or a check.
				kept = scalars("text", "Its check was erased.")
			}
		}
		n.Content = kept
	}
	return e.changes > before
}

func (e *noteEditor) comments(n *yaml.Node) {
	if !e.onlyQuotes {
		n.HeadComment = e.text(n.HeadComment)
		n.LineComment = e.text(n.LineComment)
		n.FootComment = e.text(n.FootComment)
	}
}

func scalars(values ...string) (nodes []*yaml.Node) {
	for _, value := range values {
		node := &yaml.Node{}
		node.SetString(value)
		nodes = append(nodes, node)
	}
	return nodes
}

// withID writes its id into a note that takes it from its file's name, before that name changes.
// edited is nil if the content needs no other change.
func withID(edited []byte, content, name string) []byte {
	if edited != nil {
		content = string(edited)
	}
	n, err := parseNote(content)
	if err != nil || idIn(content) != "" {
		return edited
	}
	n.head.Content = append(scalars("id", ident.Of(name)), n.head.Content...)
	data, err := front.Render(n.head, n.body)
	if err != nil {
		return edited
	}
	return data
}
