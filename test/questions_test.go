//go:build unix

package test

import (
	"testing"

	"kedge/vault"
)

func TestAFinishedQuestionIsNoLongerOpenInAPack(t *testing.T) {
	b := newBox(t)
	const first, second = "Does the import count as a worker?", "Who owns the lease?"
	id := b.add(fields{"claim": "Jobs are locked with an in-process mutex.", "open": []string{first, second}})[0]
	b.kedge("keep", id)
	pack := func() string { return b.prompt(b.Session(), "Why are jobs locked with an in-process mutex?") }
	b.Has(pack(), "Open: "+first)
	var items []vault.WorkItem
	b.json(&items, "work")
	ids := map[string]string{}
	for _, item := range items {
		ids[item.Title] = item.ID
	}
	b.kedge("work", "done", ids[first])
	b.Has(pack(), "Open: "+second)
	b.kedge("work", "done", ids[second])
	b.Lacks(pack(), "Open:")
	b.kedge("work", "reopen", ids[first])
	b.Has(pack(), "Open: "+first)
}
