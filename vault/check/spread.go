package check

import (
	"fmt"

	"kedge/internal/graph"
	"kedge/internal/ident"
	"kedge/vault"
)

// heir returns a conclusion, or the one that superseded it with the very same
// claim, as reaffirming a shared one does.
func (j *Judge) heir(id string) (c *vault.Conclusion) {
	reaffirmed := func(string) []string {
		if c == nil || c.Status != vault.Superseded {
			return nil
		}
		for _, id := range c.SupersededBy {
			if next := j.get(id); next != nil && vault.Fingerprint(next.Claim) == vault.Fingerprint(c.Claim) {
				return []string{id}
			}
		}
		return nil
	}
	for step := range graph.Walk(reaffirmed, id) {
		c = j.get(step.Node)
	}
	return c
}

func (j *Judge) conclusion(id string) result {
	target := j.heir(id)
	switch {
	case target == nil:
		return result{verdict: vault.Unchecked, found: fmt.Sprintf("no conclusion here has the whole id %s", id)}
	case !target.Status.Live():
		return broken("[%s] was %s: %s", ident.Short(id), target.Status, target.Claim)
	case j.hasFallen(id):
		return broken("[%s] no longer holds: %s", ident.Short(id), target.Claim)
	}
	return holds("[%s] stands", ident.Short(id))
}

// hasFallen reports whether a conclusion, or any that it rests on, is retired or
// has a broken premise. As a question of reachability it has one answer, in any
// order of asking, even in a circle made by hand.
func (j *Judge) hasFallen(id string) bool {
	cameFrom := map[string]string{}
	var grounds []string
	for step := range graph.Walk(func(string) []string { return grounds }, id) {
		cameFrom[step.Node] = step.Parent
		grounds = nil
		fallen, known := j.fallen[step.Node]
		if !known {
			fallen, grounds = j.standing(step.Node)
		}
		if fallen {
			for above := step.Node; above != ""; above = cameFrom[above] {
				j.fallen[above] = true
			}
			return true
		}
	}
	for visited := range cameFrom {
		j.fallen[visited] = false
	}
	return false
}

// standing judges a conclusion by its own checks, and lists what it rests on.
func (j *Judge) standing(id string) (fallen bool, grounds []string) {
	c := j.heir(id)
	if c == nil {
		return false, nil
	}
	fallen = !c.Status.Live()
	for _, premise := range c.Premises {
		if ground := premise.RestsOn(); ground != "" {
			grounds = append(grounds, ground)
		} else {
			fallen = fallen || j.premise(c, premise.Check).verdict == vault.Broken
		}
	}
	return fallen, grounds
}
