package vault

import "testing"

func TestAToolsClassIsStoredOrFoundByName(t *testing.T) {
	written := &Anchor{ToolClasses: map[ToolClass][]string{ToolEdit: {"applyPatch"}, ToolShell: {"run", "Writer"}}}
	data, _ := written.Markdown()
	var read Anchor
	if _, err := parseNote(data, "a.md", &read, &read.Header); err != nil {
		t.Fatal(err)
	}
	for tool, want := range map[string]ToolClass{
		"applyPatch": ToolEdit, "run": ToolShell, "Writer": ToolShell,
		"Bash": ToolShell, "Read": ToolRead, "MultiEdit": ToolEdit, "Write": ToolEdit, "WebFetch": "", "": "",
	} {
		if got := read.ClassOf(Entry{Tool: tool}); got != want {
			t.Errorf("%q: got %q, want %q", tool, got, want)
		}
	}
}
