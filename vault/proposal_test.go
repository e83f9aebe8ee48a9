package vault_test

import (
	"slices"
	"testing"

	"kedge/vault"
)

func TestRestsOn(t *testing.T) {
	on := func(id vault.Loose) vault.Premise {
		return vault.Premise{Check: &vault.Check{Kind: vault.CheckConclusion, Value: id}}
	}
	words := vault.Premise{Text: "One worker runs."}
	date := vault.Premise{Check: &vault.Check{Kind: vault.CheckUntil, Value: "2030-01-01"}}
	tests := []struct {
		name     string
		proposal vault.Proposal
		want     []string
	}{
		{"no premises", vault.Proposal{}, nil},
		{"other premises", vault.Proposal{Premises: []vault.Premise{words, date}}, nil},
		{"in order", vault.Proposal{Premises: []vault.Premise{on("b"), words, on("a")}}, []string{"b", "a"}},
		{"a rejected option", vault.Proposal{Rejected: []vault.Rejected{{Premises: []vault.Premise{on("a")}}}}, nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := test.proposal.RestsOn()
			if !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
