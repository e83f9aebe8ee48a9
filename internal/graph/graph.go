// Package graph walks a directed graph that is given as a function from a node
// to its neighbors.
package graph

import "iter"

// Step is a node that a walk has reached, and how it got there.
type Step[T comparable] struct {
	Node T
	// Parent is the node that first led here. It is the zero value for a start.
	Parent T
	// Depth counts the edges from the nearest start, which has depth 0.
	Depth int
}

// Walk yields the starts and then every node that they lead to, breadth first.
// Each node is yielded once, so cycles are safe.
//
// neighbors is called for a node only after the loop's body has run for it. A
// loop that breaks therefore does no further work, and the body can decide
// whether a node leads anywhere.
func Walk[T comparable](neighbors func(T) []T, starts ...T) iter.Seq[Step[T]] {
	return func(yield func(Step[T]) bool) {
		var queue []Step[T]
		seen := map[T]bool{}
		enqueue := func(step Step[T]) {
			if !seen[step.Node] {
				seen[step.Node] = true
				queue = append(queue, step)
			}
		}
		for _, start := range starts {
			enqueue(Step[T]{Node: start})
		}
		for len(queue) > 0 {
			step := queue[0]
			queue = queue[1:]
			if !yield(step) {
				return
			}
			for _, node := range neighbors(step.Node) {
				enqueue(Step[T]{Node: node, Parent: step.Node, Depth: step.Depth + 1})
			}
		}
	}
}

// Reachable lists the nodes that start leads to, nearest first. It leaves out
// start itself, even if a cycle leads back to it.
func Reachable[T comparable](neighbors func(T) []T, start T) []T {
	var nodes []T
	for step := range Walk(neighbors, start) {
		if step.Depth > 0 {
			nodes = append(nodes, step.Node)
		}
	}
	return nodes
}
