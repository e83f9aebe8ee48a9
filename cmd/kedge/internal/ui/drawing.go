package ui

import (
	"cmp"
	"fmt"
	"slices"
)

// A column is cut off here, which keeps a drawing readable in a vault of any size.
const columnLimit = 7

// Sizes in pixels. The style sheet fits three lines of text into a box.
const (
	boxWidth, boxHeight  = 196, 84
	columnStep, rowStep  = boxWidth + 120, boxHeight + 14
	restHeight           = 34
	firstTurn, laneWidth = 18, 5
	bend, labelGap       = 26, 8
	drawingMargin        = 28
)

// drawing is the neighbourhood of one node, in columns: what it stands on to
// the left, and what a change to it reaches to the right.
type drawing struct {
	ViewBox       string
	Width, Height int
	Boxes         []*box
	Rests         []rest
	Arrows        []arrow
}

type box struct {
	*node
	X, Y, Width, Height int
	Focus               bool

	// via is the edge that led here from parent.
	via    *edge
	parent *box
	// lane is its place in its column, which keeps its lines apart from those of the others.
	lane int
}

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
	d, drawn := drawing{Boxes: []*box{centre}}, map[*node]*box{focus: centre}
	left, right := []*box{centre}, []*box{centre}
	for hop := 1; hop <= hops; hop++ {
		left = d.addColumn(left, -hop, drawn)
		right = d.addColumn(right, hop, drawn)
	}
	for _, b := range d.Boxes {
		for _, e := range b.up {
			// An edge that skips a column would run behind boxes, and seem to be theirs.
			if upper := drawn[e.other(b.node)]; upper != nil && max(upper.X-b.X, b.X-upper.X) <= columnStep {
				d.Arrows = append(d.Arrows, connect(e, drawn[e.From], drawn[e.To]))
			}
		}
	}
	// Lines share their last stretch, where the one that carries a break must be on top.
	slices.SortStableFunc(d.Arrows, func(a, b arrow) int { return byUrgency(b.To, a.To) })
	d.frame()
	return d
}

// addColumn draws the most urgent neighbours of parents, each near its parent.
func (d *drawing) addColumn(parents []*box, column int, drawn map[*node]*box) []*box {
	found := neighbours(parents, column, drawn)
	slices.SortStableFunc(found, func(a, b *box) int { return cmp.Or(byUrgency(a.node, b.node), len(b.down)-len(a.down)) })
	shown := first(found, columnLimit)
	if len(shown) == 0 {
		return nil
	}
	slices.SortStableFunc(shown, func(a, b *box) int { return a.parent.Y - b.parent.Y })
	drift := 0
	for i, b := range shown {
		if b.Y = b.parent.Y; i > 0 {
			b.Y = max(b.Y, shown[i-1].Y+rowStep)
		}
		drift += b.Y - b.parent.Y
	}
	for i, b := range shown {
		b.Y -= drift / len(shown)
		b.lane, drawn[b.node] = i, b
	}
	d.Boxes = append(d.Boxes, shown...)
	if hidden := found[len(shown):]; len(hidden) > 0 {
		r := rest{X: column * columnStep, Y: shown[len(shown)-1].Y + rowStep, Width: boxWidth, Height: restHeight, Count: len(hidden), Of: hidden[0].parent.node}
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
				found = append(found, &box{node: n, X: column * columnStep, Width: boxWidth, Height: boxHeight, via: e, parent: parent})
			}
		}
	}
	return found
}

func connect(e *edge, from, to *box) arrow {
	x1, y1, x2, y2 := from.X+boxWidth, from.Y+boxHeight/2, to.X, to.Y+boxHeight/2
	if from.X > to.X {
		x1, x2 = from.X, to.X+boxWidth
	}
	a := arrow{edge: e, Main: from.via == e || to.via == e}
	switch {
	case from.X == to.X:
		a.Path = fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1+bend, x1+bend, y1+bend, x1+bend, y2+bend, x1, y2+bend)
		return a
	case !a.Main:
		a.Path = fmt.Sprintf("M%d %dC%d %d %d %d %d %d", x1, y1+bend, (x1+x2)/2, y1+bend, (x1+x2)/2, y2+bend, x2, y2+bend)
		return a
	}
	child := to
	if from.via == e {
		child = from
	}
	// The line turns near the parent, and runs level beside the child, under its label.
	reach := firstTurn + laneWidth*child.parent.lane
	turn := min(x1, x2) + reach
	a.LabelX, a.LabelY, a.LabelAnchor = child.X-labelGap, child.Y+boxHeight/2-labelGap, "end"
	if child.X < 0 {
		turn, a.LabelX, a.LabelAnchor = max(x1, x2)-reach, child.X+boxWidth+labelGap, "start"
	}
	a.Path = fmt.Sprintf("M%d %dH%dV%dH%d", x1, y1, turn, y2, x2)
	return a
}

func (d *drawing) frame() {
	var left, top, right, bottom int
	for _, b := range d.Boxes {
		left, top, right, bottom = min(left, b.X), min(top, b.Y), max(right, b.X+b.Width), max(bottom, b.Y+b.Height)
	}
	for _, r := range d.Rests {
		bottom = max(bottom, r.Y+r.Height)
	}
	d.Width, d.Height = right-left+2*drawingMargin, bottom-top+2*drawingMargin
	d.ViewBox = fmt.Sprintf("%d %d %d %d", left-drawingMargin, top-drawingMargin, d.Width, d.Height)
}
