// Package export writes conclusions and concepts in forms that other tools read.
package export

import (
	"fmt"
	"slices"
	"strings"

	"kedge/internal/text"
	"kedge/vault"
)

// Conventions is a block for an instruction file, of the kept conventions that are not in doubt.
func Conventions(judged []*vault.Conclusion) string {
	out := ""
	for _, c := range slices.Backward(judged) {
		inDoubt := c.Verdict == vault.Broken || c.Contested || len(c.Outdated) > 0
		if c.Kind == vault.Convention && c.Status == vault.Kept && !inDoubt {
			out += "- " + text.Line(c.Claim+" "+c.Why) + "\n"
		}
	}
	if out == "" {
		return ""
	}
	return "## Conventions\n\n" + out
}

type node struct{ id, label, class string }

type edge struct{ from, to, label string }

// graph lists the nodes and edges to draw. It numbers the nodes, so that no stored text is ever an identifier.
func graph(judged []*vault.Conclusion, concepts []*vault.Concept) (nodes []node, edges []edge) {
	names := map[string]string{}
	add := func(id, label, class string) {
		if names[id] == "" {
			names[id] = fmt.Sprintf("n%d", len(nodes))
			nodes = append(nodes, node{names[id], text.Clip(text.Line(text.Clean(label)), 80), class})
		}
	}
	link := func(from, to, label string) {
		if names[to] != "" {
			edges = append(edges, edge{names[from], names[to], label})
		}
	}
	toConcept := func(from string, l vault.Link) {
		add(vault.ConceptID(l.To), l.To, "concept")
		link(from, vault.ConceptID(l.To), l.Rel)
	}
	for _, c := range judged {
		add(c.ID, classOf(c)+": "+c.Claim, classOf(c))
	}
	for _, c := range concepts {
		add(c.ID, c.Name, "concept")
	}
	for _, c := range concepts {
		for _, l := range c.Links {
			toConcept(c.ID, l)
		}
	}
	for _, c := range judged {
		for _, l := range c.Links {
			if l.Rel == vault.About {
				toConcept(c.ID, l)
			} else {
				link(c.ID, l.To, l.Rel)
			}
		}
		for _, p := range c.AllPremises() {
			if ground := p.RestsOn(); ground != "" {
				link(c.ID, ground, "rests_on")
			}
		}
	}
	return nodes, edges
}

// classes are the kinds of node: a conclusion's verdict, outdated, or concept.
var classes = []string{"holds", "broken", "outdated", "unchecked", "concept"}

var colours = map[string]string{
	"holds": "#2e7d32", "broken": "#c62828", "outdated": "#b26a00", "unchecked": "#757575", "concept": "#1565c0",
}

func classOf(c *vault.Conclusion) string {
	if c.Verdict != vault.Broken && len(c.Outdated) > 0 {
		return "outdated"
	}
	return string(c.Verdict)
}

// Mermaid is the graph as a flowchart.
func Mermaid(judged []*vault.Conclusion, concepts []*vault.Concept) string {
	escape := strings.NewReplacer("#", "#35;", `"`, "#quot;", "<", "#lt;", ">", "#gt;", "`", "#96;", "&", "#amp;", "%", "#37;")
	nodes, edges := graph(judged, concepts)
	out := &strings.Builder{}
	out.WriteString("flowchart LR\n")
	for _, n := range nodes {
		fmt.Fprintf(out, "  %s[\"%s\"]:::%s\n", n.id, escape.Replace(n.label), n.class)
	}
	for _, e := range edges {
		fmt.Fprintf(out, "  %s -->|%s| %s\n", e.from, e.label, e.to)
	}
	for _, class := range classes {
		fmt.Fprintf(out, "  classDef %s stroke:%s\n", class, colours[class])
	}
	return out.String()
}

// DOT is the graph for Graphviz.
func DOT(judged []*vault.Conclusion, concepts []*vault.Concept) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	nodes, edges := graph(judged, concepts)
	out := &strings.Builder{}
	out.WriteString("digraph kedge {\n  rankdir=LR;\n  node [shape=box];\n")
	for _, n := range nodes {
		fmt.Fprintf(out, "  %s [label=\"%s\", color=\"%s\"];\n", n.id, escape.Replace(n.label), colours[n.class])
	}
	for _, e := range edges {
		fmt.Fprintf(out, "  %s -> %s [label=\"%s\"];\n", e.from, e.to, e.label)
	}
	return out.String() + "}\n"
}
