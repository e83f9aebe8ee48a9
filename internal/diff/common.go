package diff

import "slices"

// A line is not matched if its copies in the two versions make more pairs than this.
const maxPairs = 1 << 20

// pair is a line's index in each version.
type pair struct{ old, now int }

// common returns the longest run of lines that both versions have in the same order.
func common(old, now []string) (pairs []pair) {
	start := 0
	for start < len(old) && start < len(now) && old[start] == now[start] {
		pairs = append(pairs, pair{start, start})
		start++
	}
	end := pair{len(old), len(now)}
	for end.old > start && end.now > start && old[end.old-1] == now[end.now-1] {
		end = pair{end.old - 1, end.now - 1}
	}
	for _, match := range longestChain(old[start:end.old], now[start:end.now]) {
		pairs = append(pairs, pair{start + match.old, start + match.now})
	}
	for i := range len(old) - end.old {
		pairs = append(pairs, pair{end.old + i, end.now + i})
	}
	return pairs
}

// link is the last match of a chain.
type link struct {
	pair
	previous *link
}

// longestChain is the Hunt-Szymanski algorithm, whose cost goes by the number of equal pairs.
func longestChain(old, now []string) (pairs []pair) {
	places := map[string][]int{}
	for i, line := range now {
		places[line] = append(places[line], i)
	}
	copies := map[string]int{}
	for _, line := range old {
		copies[line]++
	}
	// ends[n] is the chain of n+1 matches that ends earliest in the new version.
	var ends []*link
	for i, line := range old {
		if copies[line]*len(places[line]) > maxPairs {
			continue
		}
		for _, place := range slices.Backward(places[line]) {
			n, taken := slices.BinarySearchFunc(ends, place, func(end *link, place int) int { return end.now - place })
			if taken {
				continue
			}
			next := &link{pair: pair{i, place}}
			if n > 0 {
				next.previous = ends[n-1]
			}
			if n == len(ends) {
				ends = append(ends, nil)
			}
			ends[n] = next
		}
	}
	if len(ends) == 0 {
		return nil
	}
	for match := ends[len(ends)-1]; match != nil; match = match.previous {
		pairs = append(pairs, match.pair)
	}
	slices.Reverse(pairs)
	return pairs
}
