package ui

import (
	"cmp"
	"net/url"
	"slices"

	"kedge/internal/graph"
	"kedge/vault"
	"kedge/vault/catalog"
)

// The kinds of node. A conclusion's node has the conclusion's kind.
const (
	conceptNode = "concept"
	checkNode   = "check"
)

// The relations from a conclusion to the checks of its claim, and of its rejections.
const (
	assumes   = "assumes"
	rejectsOn = "rejects_on"
)

// network is the graph of conclusions, concepts and checks. Conclusions with
// the same check share its node, which is where a break is seen to start.
type network struct {
	nodes map[string]*node
	// starts are the concepts, and what a break starts at: a broken check or a retired conclusion.
	starts []*node
}

type node struct {
	ID, Kind, Label string
	// Standing is the word that it is coloured by.
	Standing string
	// Detail is what a check found, or a concept's definition.
	Detail string

	// up leads to what it stands on, and down to what a change to it reaches.
	up, down []*edge
}

// IsConclusion reports whether the node has a page of its own.
func (n *node) IsConclusion() bool { return n.Kind != conceptNode && n.Kind != checkNode }

// Href is the graph around the node.
func (n *node) Href() string { return "graph?at=" + url.QueryEscape(n.ID) }

// Reach counts what is directly downstream.
func (n *node) Reach() int {
	reached := map[*node]bool{}
	for _, e := range n.down {
		reached[e.other(n)] = true
	}
	return len(reached)
}

// edge reads as a sentence: From, Rel, To.
type edge struct {
	From, To  *node
	Rel, Note string
}

func (e *edge) other(n *node) *node {
	if e.From == n {
		return e.To
	}
	return e.From
}

// Carries reports whether a break travels along the edge.
func (e *edge) Carries() bool {
	return e.Rel == assumes || e.Rel == rejectsOn || e.Rel == catalog.RestsOn
}

// Broken reports whether a break has travelled along it.
func (e *edge) Broken() bool {
	return e.Carries() && (e.To.Standing == string(vault.Broken) || e.To.Standing == retired)
}

// With these relations the subject is upstream of the object.
var downstream = []string{"grounds", vault.Feeds, vault.Writes, vault.PartOf, vault.Owns}

func newNetwork(all []*vault.Conclusion, concepts []*vault.Concept) *network {
	net := &network{nodes: make(map[string]*node, 2*len(all))}
	for _, c := range all {
		net.nodes[c.ID] = &node{ID: c.ID, Kind: c.Kind, Label: c.Claim, Standing: standing(c)}
	}
	for _, concept := range concepts {
		net.concept(concept.Name).Detail = concept.Definition
	}
	for _, concept := range concepts {
		for _, link := range concept.Links {
			net.join(net.concept(concept.Name), link.Rel, net.concept(link.To), link.Note)
		}
	}
	for _, c := range all {
		net.addEdges(c)
	}
	slices.SortStableFunc(net.starts, func(a, b *node) int { return len(b.down) - len(a.down) })
	return net
}

func (net *network) addEdges(c *vault.Conclusion) {
	from := net.nodes[c.ID]
	for _, link := range c.Links {
		if link.Rel != vault.About {
			net.join(from, link.Rel, net.nodes[link.To], link.Note)
		} else if c.Status.Live() {
			net.join(from, link.Rel, net.concept(link.To), link.Note)
		}
	}
	if !c.Status.Live() {
		return
	}
	for i, premise := range c.AllPremises() {
		rel := assumes
		if i >= len(c.Premises) {
			rel = rejectsOn
		}
		ground := premise.RestsOn()
		if premise.Verdict == vault.Broken {
			net.breakAt(net.nodes[ground])
		}
		switch {
		case premise.Check == nil:
		case net.nodes[ground] == nil:
			net.join(from, rel, net.check(premise), "")
		case rel == assumes:
			net.join(from, catalog.RestsOn, net.nodes[ground], "")
		default:
			net.join(from, rel, net.nodes[ground], "")
		}
	}
}

// breakAt lists a conclusion that breaks others by being retired. One that is live only passes a break on.
func (net *network) breakAt(ground *node) {
	if ground != nil && ground.Standing == retired && !slices.Contains(net.starts, ground) {
		net.starts = append(net.starts, ground)
	}
}

func (net *network) concept(name string) *node {
	id := vault.ConceptID(name)
	if net.nodes[id] == nil {
		net.nodes[id] = &node{ID: id, Kind: conceptNode, Label: name, Standing: conceptNode}
		net.starts = append(net.starts, net.nodes[id])
	}
	return net.nodes[id]
}

// check returns the node of a premise's check. It shows the worst verdict: the
// same check can be broken for one conclusion, and unchecked for another that
// comes from an unmerged branch.
func (net *network) check(premise *vault.Premise) *node {
	id := premise.Check.String()
	n := net.nodes[id]
	if n == nil {
		n = &node{ID: id, Kind: checkNode, Label: id}
		net.nodes[id] = n
	}
	if n.Standing == "" || premise.Verdict == vault.Broken && n.Standing != string(vault.Broken) {
		n.Standing = string(premise.Verdict)
		n.Detail = premise.Found
		if premise.Verdict == vault.Broken {
			net.starts = append(net.starts, n)
		}
	}
	return n
}

func (net *network) join(from *node, rel string, to *node, note string) {
	if to == nil || to == from {
		return
	}
	e := &edge{From: from, To: to, Rel: rel, Note: note}
	if slices.Contains(downstream, rel) {
		from.down = append(from.down, e)
		to.up = append(to.up, e)
	} else {
		to.down = append(to.down, e)
		from.up = append(from.up, e)
	}
}

// restingOn lists the conclusions that a break of one would reach, the nearest first.
func (net *network) restingOn(id string) []string {
	direct := func(id string) (ids []string) {
		for _, e := range net.nodes[id].down {
			if e.Rel == catalog.RestsOn {
				ids = append(ids, e.From.ID)
			}
		}
		return ids
	}
	return graph.Reachable(direct, id)
}

// sentence is an edge, seen from one of its ends.
type sentence struct {
	*edge
	Other    *node
	Outgoing bool
}

// sentences lists a node's edges, those to what needs a person first.
func (n *node) sentences() (all []sentence) {
	for _, e := range slices.Concat(n.up, n.down) {
		all = append(all, sentence{e, e.other(n), e.From == n})
	}
	slices.SortStableFunc(all, func(a, b sentence) int { return byUrgency(a.Other, b.Other) })
	return all
}

var urgency = map[string]int{
	"broken": -6, "reopened": -5, "outdated": -4, "contested": -3, "due": -2, conceptNode: -1, retired: 1,
}

func byUrgency(a, b *node) int { return cmp.Compare(urgency[a.Standing], urgency[b.Standing]) }
