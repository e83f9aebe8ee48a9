//go:build unix

package test

import (
	"io"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kedge/internal/ident"
	"kedge/vault"
)

func TestMarkNamesWhatItGoesAgainst(t *testing.T) {
	b := newBox(t)
	old := strings.TrimSpace(b.kedge("mark", "use avro for event payloads because the schema travels with them"))
	if unrelated := b.try("mark", "use parquet for the audit archive"); unrelated.err != "" {
		t.Errorf("an unrelated mark got the remark %q", unrelated.err)
	}
	marked := b.try("mark", "scrap avro, go with protobuf")
	id := strings.TrimSpace(marked.out)
	b.Has(marked.err, ident.Short(old), "use avro for event payloads", "kedge settle "+ident.Short(id))
	if c := b.Get(old); !c.Contested || c.Status != vault.Kept {
		t.Fatalf("the old mark is %s, contested %t", c.Status, c.Contested)
	}
	b.kedge("settle", id)

	call := &sdk.CallToolParams{Name: "mark", Arguments: fields{"decided": "no more protobuf", "kind": "convention"}}
	result, err := b.mcpClient().CallTool(t.Context(), call)
	b.Must(err)
	b.Has(result.Content[0].(*sdk.TextContent).Text, "Marked as", "seems to go against "+ident.Short(id))
	if kind := b.Get(b.Get(id).Contests[0]).Kind; kind != vault.Convention {
		t.Errorf("the agent's mark is a %s", kind)
	}
}

func TestMarkTakesAKind(t *testing.T) {
	b := newBox(t)
	id := strings.TrimSpace(b.kedge("mark", "--kind", "gotcha", "the sandbox gateway rounds amounts down"))
	if kind := b.Get(id).Kind; kind != vault.Gotcha {
		t.Errorf("got kind %q", kind)
	}
	b.Has(b.wantStatus(1, "mark", "--kind", "hunch", "it may rain").err, "kind", "convention")
}

func TestNewsIsToldAsCurrentAndTheOldNoteAsInDoubt(t *testing.T) {
	b := newBox(t)
	old := strings.TrimSpace(b.kedge("mark", "rate counters stay in memory because only one replica runs"))
	marked := b.try("mark", "scale to 4 replicas")
	b.Has(marked.err, "in doubt", "only one replica runs", "kedge reaffirm "+ident.Short(old))
	b.Has(b.try("check").out, "1 contested")
	b.Has(b.start(), "CONTESTED", "rate counters", "scale to 4 replicas")
}

// brokenCounters returns a note whose only premise has broken.
func (b box) brokenCounters(claim, why string) string {
	b.Write("values.yaml", "replicas: 1\n")
	premises := keyPremise("Only one replica runs.", "values.yaml", "replicas", "1")
	id := b.add(fields{"claim": claim, "why": why, "premises": premises})[0]
	b.Write("values.yaml", "replicas: 4\n")
	return id
}

func TestReaffirmWithoutATerminalLabelsALostReason(t *testing.T) {
	b := newBox(t)
	id := b.brokenCounters("Counters stay in memory because one replica sees every request.", "")
	b.Has(b.wantStatus(0, "reaffirm", id).err, "kedge reaffirm "+ident.Short(id)+" --why")
	c := b.Get(id)
	b.Lacks(c.Claim, "replica")
	b.Has(c.Why, "Former reason", "one replica sees every request")
	b.kedge("reaffirm", id, "--why", "Clients stick to one host.")
	if why := b.Get(id).Why; why != "Clients stick to one host." {
		t.Errorf("got the reason %q", why)
	}
}

func TestReaffirmLeavesAReasonThatStandsAlone(t *testing.T) {
	b := newBox(t)
	id := b.brokenCounters("Counters stay in memory.", "A network hop is too slow.")
	remarks := b.wantStatus(0, "reaffirm", id).err
	if why := b.Get(id).Why; why != "A network hop is too slow." || remarks != "" {
		t.Errorf("got the reason %q and the remark %q", why, remarks)
	}
}

func TestReaffirmAsksForANewReason(t *testing.T) {
	for _, command := range []string{"reaffirm", "review"} {
		t.Run(command, func(t *testing.T) {
			b := newBox(t)
			id := b.brokenCounters("Counters stay in memory.", "One replica sees every request.")
			args := []string{command}
			if command == "reaffirm" {
				args = append(args, id)
			}
			screen := b.inTerminal(args...)
			after := func(words, keys string) {
				b.eventually(words, func() bool { return strings.Contains(screen.screen(), words) })
				_, _ = io.WriteString(screen, keys)
			}
			if command == "review" {
				after("Counters", "r")
			}
			after("stand?", "Requests stick to a host.\r")
			if command == "review" {
				after("reaffirmed", "q")
			}
			b.Must(screen.wait())
			if c := b.Get(id); c.Why != "Requests stick to a host." || len(c.Premises) != 0 {
				t.Errorf("got the reason %q and premises %v", c.Why, c.Premises)
			}
		})
	}
}
