package check

import (
	"fmt"
	"slices"

	"kedge/internal/ident"
	"kedge/vault"
)

// heir returns a conclusion, or the one that superseded it with the very same
// claim, as reaffirming a shared one does.
func (j *Judge) heir(id string) *vault.Conclusion {
	c := j.get(id)
	for seen := []string{id}; c != nil && c.Status == vault.Superseded; seen = append(seen, c.ID) {
		at := slices.IndexFunc(c.SupersededBy, func(id string) bool {
			next := j.get(id)
			return next != nil && !slices.Contains(seen, id) && vault.Fingerprint(next.Claim) == vault.Fingerprint(c.Claim)
		})
		if at < 0 {
			break
		}
		c = j.get(c.SupersededBy[at])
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
	cameFrom := map[string]string{id: ""}
	for next := []string{id}; len(next) > 0; next = next[1:] {
		fallen, known := j.fallen[next[0]]
		var grounds []string
		if !known {
			fallen, grounds = j.standing(next[0])
		}
		if fallen {
			for step := next[0]; step != ""; step = cameFrom[step] {
				j.fallen[step] = true
			}
			return true
		}
		for _, ground := range grounds {
			if _, seen := cameFrom[ground]; !seen {
				cameFrom[ground], next = next[0], append(next, ground)
			}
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
		if check := premise.Check; check != nil && check.Kind == vault.CheckConclusion {
			grounds = append(grounds, string(check.Value))
		} else {
			fallen = fallen || j.premise(c, check).verdict == vault.Broken
		}
	}
	return fallen, grounds
}
