package offer

import (
	"fmt"
	"strings"
	"testing"
)

func TestListsAsAgentsLayThemOut(t *testing.T) {
	for _, message := range []string{
		"1. Mutex: fast\n2. Row lock: safe",
		"1. **Mutex** - fast\r\n2. **Row lock** - safe\r\n",
		"- **A) Mutex** — fast\n- **B) Row lock** — safe",
		"### Option 1: Mutex\n\nfast\n\n```\n2. code\n```\n\n### Option 2: Row lock\n\nsafe",
		"**A) Mutex**\n- fast\n\n**B) Row lock**\n- safe",
		"方案A：Mutex：fast\n方案B：Row lock：safe",
		"- Mutex: fast\n- Row lock: safe",
		"## Option (a) — Mutex\n\nfast\n\n## Option (b) — Row lock\n\nsafe",
		"| | Lock | Gain |\n|---|---|---|\n| **A** | Mutex | fast |\n| **B** | Row lock | safe |",
		"| Way | Gain |\n|:--|--|\n| 1. Mutex | fast. |\n| 2. Row lock | safe. |",
		"| Option 1 | Mutex | fast\n| Option 2 | Row lock | safe\n\n| File | Lines |\n| a.go | 2 |",
	} {
		var got []string
		for _, l := range Lists(message) {
			for _, option := range l.Options {
				got = append(got, option.Title+"="+option.Detail)
			}
		}
		if strings.Join(got, ",") != "Mutex=fast,Row lock=safe" {
			t.Errorf("%q: got %q", message, got)
		}
	}
}

func TestWhichLabelsAReplyPicks(t *testing.T) {
	lists := Lists("1. Mutex\n2. Row lock\n3. Queue\n\nA) Now\nB) Later")
	for reply, want := range map[string]string{
		"2": "[1] []", "1 and 3": "[0 2] []", "3, not 2": "[2] [1]", "B)": "[1] []", "a": "[0] []", "the first one": "[0] []", "２": "[1] []",
		"add a cache": "[] []", "use 3 workers": "[] []", "9": "[] []", "see #2": "[] []", "test it first": "[] []",
	} {
		pick, _ := ByLabel(lists, reply)
		if got := fmt.Sprint(pick.Chosen, pick.Refused); got != want {
			t.Errorf("%q: got %s, want %s", reply, got, want)
		}
	}
}

func FuzzAPickIsAmongItsOptions(f *testing.F) {
	f.Add("1. **Mutex**: fast\n   more\n2. Row lock", "2 rather than Mutex")
	f.Fuzz(func(t *testing.T, message, reply string) {
		for _, l := range Lists(message) {
			pick, _ := ByLabel([]*List{l}, reply)
			for _, at := range append(pick.Chosen, l.ByName(reply).Chosen...) {
				if at < 0 || at >= len(l.Options) || !strings.Contains(message, l.Options[at].Line) {
					t.Fatalf("option %d of %+v", at, l)
				}
			}
		}
	})
}
