package graph_test

import (
	"slices"
	"testing"

	"kedge/internal/graph"
)

type edges map[string][]string

func (e edges) from(node string) []string { return e[node] }

func TestWalk(t *testing.T) {
	type steps = []graph.Step[string]
	tests := []struct {
		name   string
		edges  edges
		starts []string
		want   steps
	}{
		{"no start", edges{"a": {"b"}}, nil, nil},
		{"no edges", nil, []string{"a"}, steps{{"a", "", 0}}},
		{
			"breadth first", edges{"a": {"b", "c"}, "b": {"d"}}, []string{"a"},
			steps{{"a", "", 0}, {"b", "a", 1}, {"c", "a", 1}, {"d", "b", 2}},
		},
		{
			"the shortest path names the parent", edges{"a": {"b", "c"}, "b": {"c"}}, []string{"a"},
			steps{{"a", "", 0}, {"b", "a", 1}, {"c", "a", 1}},
		},
		{"a cycle", edges{"a": {"a", "b"}, "b": {"a"}}, []string{"a"}, steps{{"a", "", 0}, {"b", "a", 1}}},
		{
			"several starts, one repeated", edges{"a": {"b", "c"}}, []string{"a", "b", "a"},
			steps{{"a", "", 0}, {"b", "", 0}, {"c", "a", 1}},
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := slices.Collect(graph.Walk(test.edges.from, test.starts...))
			if !slices.Equal(got, test.want) {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}

func TestWalkExpandsANodeOnlyAfterItsVisit(t *testing.T) {
	var calls []string
	neighbors := func(node string) []string {
		calls = append(calls, "expand "+node)
		return []string{node + "x"}
	}
	for step := range graph.Walk(neighbors, "a") {
		calls = append(calls, "visit "+step.Node)
		if step.Depth == 1 {
			break
		}
	}
	want := []string{"visit a", "expand a", "visit ax"}
	if !slices.Equal(calls, want) {
		t.Errorf("got %q, want %q", calls, want)
	}
}

func TestReachable(t *testing.T) {
	cycle := edges{"a": {"b"}, "b": {"c", "d"}, "c": {"a"}}
	for start, want := range map[string][]string{"a": {"b", "c", "d"}, "c": {"a", "b", "d"}, "d": nil} {
		got := graph.Reachable(cycle.from, start)
		if !slices.Equal(got, want) {
			t.Errorf("from %s: got %q, want %q", start, got, want)
		}
	}
}
