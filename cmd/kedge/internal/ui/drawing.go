package ui

import (
	"cmp"
	"fmt"
	"slices"

	"kedge/internal/graph"
)

// A column is cut off here, which keeps a drawing readable in a vault of any size.
const columnLimit = 7

// Sizes in pixels. The style sheet fits three lines of text into a box.
const (
	boxWidth      = 196
	boxHeight     = 84
	columnStep    = boxWidth + 120
	rowStep       = boxHeight + 14
	restHeight    = 34
	firstTurn     = 18
	laneWidth     = 5
	bend          = 26
	labelGap      = 8
	drawingMargin = 28
)

// drawing is the neighbourhood of one node, in columns: what it stands on to
// the left, and what a change to it reaches to the right.
type drawing struct {
	ViewBox       string
	Width, Height int
	Boxes         []*box
	Rests         []rest
	Arrows        []arrow
	// Upstream and Downstream count what the focus leads to, at any depth, that has no box.
	Upstream, Downstream undrawn
	// Skipped counts the links between two boxes that have no line.
	Skipped int
	// Grounds and Reached are the boxes as two trees, for a screen that is too narrow for columns.
	Grounds, Reached []*box
}

type undrawn struct{ Count, Broken int }

type box struct {
	*node
	X, Y, Width, Height int
	Focus               bool
	// More counts its neighbours that have no box.
	More     int
	Children []*box

	// via is the edge that led here from parent.
	via    *edge
	parent *box
	// lane is its place in its column, which keeps its lines apart from those of the others.
	lane int
}

// Via is the edge that led to the box, seen from its parent.
func (b *box) Via() sentence { return sentence{b.via, b.node, b.via.To == b.node} }

// rest stands for the nodes that did not fit into a column.
type rest struct {
	X, Y, Width, Height int
	Count, Broken       int
	// Of is the node with the most urgent of them.
	Of *node
}

type arrow struct {
	*edge
	Path string
	// Main is true for the edge that brought a box into the drawing. Only those
	// are labelled, each beside its own box, so that no two labels meet.
	Main           bool
	LabelX, LabelY int
	LabelAnchor    string
}

func draw(focus *node, hops int) drawing {
	centre := &box{node: focus, Width: boxWidth, Height: boxHeight, Focus: true}
	d := drawing{Boxes: []*box{centre}}
	drawn := map[*node]*box{focus: centre}
	left := []*box{centre}
	right := []*box{centre}
	for hop := 1; hop <= hops; hop++ {
		left = d.addColumn(left, -hop, drawn)
		right = d.addColumn(right, hop, drawn)
	}
	for _, b := range d.Boxes {
		for _, e := range b.up {
			// An edge that skips a column would run behind boxes, and seem to be theirs.
			upper := drawn[e.other(b.node)]
			switch {
			case upper == nil:
			case max(upper.X-b.X, b.X-upper.X) <= columnStep:
				d.Arrows = append(d.Arrows, connect(e, drawn[e.From], drawn[e.To]))
			default:
				d.Skipped++
			}
		}
		b.More = len(neighbours([]*box{b}, -1, drawn)) + len(neighbours([]*box{b}, 1, drawn))
	}
	d.Upstream = countUndrawn(focus, drawn, func(n *node) []*edge { return n.up })
	d.Downstream = countUndrawn(focus, drawn, func(n *node) []*edge { return n.down })
	for _, b := range centre.Children {
		if b.X < 0 {
			d.Grounds = append(d.Grounds, b)
		} else {
			d.Reached = append(d.Reached, b)
		}
	}
	// Lines share their last stretch, where the one that carries a break must be on top.
	slices.SortStableFunc(d.Arrows, func(a, b arrow) int { return byUrgency(b.To, a.To) })
	d.frame()
	return d
}

func countUndrawn(focus *node, drawn map[*node]*box, edges func(*node) []*edge) (u undrawn) {
	next := func(n *node) (others []*node) {
		for _, e := range edges(n) {
			others = append(others, e.other(n))
		}
		return others
	}
	for _, n := range graph.Reachable(next, focus) {
		if drawn[n] != nil {
			continue
		}
		u.Count++
		if n.Standing == "broken" {
			u.Broken++
		}
	}
	return u
}

// addColumn draws the most urgent neighbours of parents, each near its parent.
func (d *drawing) addColumn(parents []*box, column int, drawn map[*node]*box) []*box {
	found := neighbours(parents, column, drawn)
	slices.SortStableFunc(found, func(a, b *box) int {
		return cmp.Or(byUrgency(a.node, b.node), len(b.down)-len(a.down))
	})
	shown := first(found, columnLimit)
	if len(shown) == 0 {
		return nil
	}
	slices.SortStableFunc(shown, func(a, b *box) int { return a.parent.Y - b.parent.Y })
	drift := 0
	for i, b := range shown {
		b.Y = b.parent.Y
		if i > 0 {
			b.Y = max(b.Y, shown[i-1].Y+rowStep)
		}
		drift += b.Y - b.parent.Y
	}
	for i, b := range shown {
		b.Y -= drift / len(shown)
		b.lane = i
		b.parent.Children = append(b.parent.Children, b)
		drawn[b.node] = b
	}
	d.Boxes = append(d.Boxes, shown...)
	if hidden := found[len(shown):]; len(hidden) > 0 {
		r := rest{
			X:      column * columnStep,
			Y:      shown[len(shown)-1].Y + rowStep,
			Width:  boxWidth,
			Height: restHeight,
			Count:  len(hidden),
			Of:     hidden[0].parent.node,
		}
		for _, b := range hidden {
			if b.Standing == "broken" {
				r.Broken++
			}
		}
		d.Rests = append(d.Rests, r)
	}
	return shown
}

func neighbours(parents []*box, column int, drawn map[*node]*box) (found []*box) {
	seen := map[*node]bool{}
	for _, parent := range parents {
		edges := parent.down
		if column < 0 {
			edges = parent.up
		}
		for _, e := range edges {
			if n := e.other(parent.node); drawn[n] == nil && !seen[n] {
				seen[n] = true
				b := &box{node: n, X: column * columnStep, Width: boxWidth, Height: boxHeight, via: e, parent: parent}
				found = append(found, b)
			}
		}
	}
	return found
}

func connect(e *edge, from, to *box) arrow {
	x1 := from.X + boxWidth
	y1 := from.Y + boxHeight/2
	x2 := to.X
	y2 := to.Y + boxHeight/2
	if from.X > to.X {
		x1 = from.X
		x2 = to.X + boxWidth
	}
	a := arrow{edge: e, Main: from.via == e || to.via == e}
	switch {
	case from.X == to.X:
		a.Path = curve(x1, y1+bend, x1+bend, x1, y2+bend)
		return a
	case !a.Main:
		a.Path = curve(x1, y1+bend, (x1+x2)/2, x2, y2+bend)
		return a
	}
	child := to
	if from.via == e {
		child = from
	}
	// The line turns near the parent, and runs level beside the child, under its label.
	reach := firstTurn + laneWidth*child.parent.lane
	turn := min(x1, x2) + reach
	a.LabelX = child.X - labelGap
	a.LabelY = child.Y + boxHeight/2 - labelGap
	a.LabelAnchor = "end"
	if child.X < 0 {
		turn = max(x1, x2) - reach
		a.LabelX = child.X + boxWidth + labelGap
		a.LabelAnchor = "start"
	}
	a.Path = fmt.Sprintf("M%d %dH%dV%dH%d", x1, y1, turn, y2, x2)
	return a
}

// curve is an SVG path that leaves and arrives level, with both control points at controlX.
func curve(x1, y1, controlX, x2, y2 int) string {
	return fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1, controlX, y1, controlX, y2, x2, y2)
}

// frame sizes the drawing to fit its boxes.
func (d *drawing) frame() {
	var left, top, right, bottom int
	for _, b := range d.Boxes {
		left = min(left, b.X)
		top = min(top, b.Y)
		right = max(right, b.X+b.Width)
		bottom = max(bottom, b.Y+b.Height)
	}
	for _, r := range d.Rests {
		bottom = max(bottom, r.Y+r.Height)
	}
	d.Width = right - left + 2*drawingMargin
	d.Height = bottom - top + 2*drawingMargin
	d.ViewBox = fmt.Sprintf("%d %d %d %d", left-drawingMargin, top-drawingMargin, d.Width, d.Height)
}
