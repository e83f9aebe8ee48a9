//go:build unix

package test

import (
	"fmt"
	"slices"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"kedge/hooks"
	"kedge/internal/checkkind"
	"kedge/vault"
)

func (b box) mcpClient() *sdk.ClientSession {
	cmd := b.command("", "kedge", "mcp")
	cmd.Stdin = nil
	client, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(b.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	b.Must(err)
	b.Cleanup(func() { _ = client.Close() })
	return client
}

func TestAnAgentIsToldOfEveryKindOfCheck(t *testing.T) {
	b := newBox(t)
	tools, err := b.mcpClient().ListTools(t.Context(), &sdk.ListToolsParams{})
	b.Must(err)
	b.Has(fmt.Sprint(tools.Tools[slices.IndexFunc(tools.Tools, func(tool *sdk.Tool) bool { return tool.Name == "propose" })]), checkkind.Names()...)
}

func TestAnAgentCanReadAndProposeButNotKeep(t *testing.T) {
	b := newBox(t)
	id := b.add(fields{"claim": "Jobs are locked with a mutex.", "files": []string{"README.md"}})[0]
	s := b.Session().User("Invoices must round half to even.")
	b.fire(hooks.PostToolUse, s, nil)
	client := b.mcpClient()
	call := func(tool string, arguments fields) string {
		result, err := client.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments})
		b.Must(err)
		return result.Content[0].(*sdk.TextContent).Text
	}
	for tool, arguments := range map[string]fields{"search": {"query": "mutex"}, "show": {"id": id[:4]}, "why": {"path": "README.md"}, "pack": {"root": id}} {
		b.Has(call(tool, arguments), "locked with a mutex")
	}
	b.Has(call("propose", fields{"conclusions": []fields{{"kind": "decision", "claim": "Fine."}, {"kind": "hunch", "claim": "Bad."}}}), "conclusion 2: kind", "nothing was stored")
	b.Has(call("propose", fields{
		"conclusions": []fields{{"kind": "convention", "claim": "Round half to even.", "status": "kept", "scope": "shared", "evidence": []fields{{"quote": "must round half to even"}}}},
		"concepts":    []fields{{"name": "invoices", "type": "table"}}, "handover": fields{"next": "Backfill old invoices"},
	}), "stored for review")
	b.Has(call("search", fields{"query": "even"}), "Round half to even.")
	b.Has(call("challenge", fields{"id": id, "reason": "The lock is per process, and two processes run."}), "contested")
	for _, c := range b.list() {
		if c.ID != id && (c.Status != vault.Unreviewed || c.Scope != vault.InProject || c.Kind == vault.Convention && c.Evidence[0].Record != s.Last) {
			t.Errorf("got %+v", c)
		}
	}
	b.end(s)
	b.Has(b.start(), "CONTESTED", "Next: Backfill old invoices")
	b.Has(b.kedge("concept"), "invoices")
}
