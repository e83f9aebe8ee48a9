package cite

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"kedge/vault/internal/source"
)

// memory is a flat project.
type memory map[string]string

func (m memory) Read(name string) ([]byte, error) { return []byte(m[name]), m.Stat(name) }

func (m memory) List(string) ([]string, error) { return slices.Sorted(maps.Keys(m)), nil }

func (m memory) Stat(name string) error {
	if _, known := m[name]; !known && name != "." {
		return fs.ErrNotExist
	}
	return nil
}

func (m memory) Ignored(context.Context) ([]string, error) { return nil, nil }

func TestWhatATextTurnsDown(t *testing.T) {
	for words, want := range map[string]string{
		"Use a_a, not b_b.":                      "b_b",
		"Replace a_a with b_b.":                  "a_a",
		"Don't call a_a, b_b or c_c; call d_d.":  "a_a b_b c_c",
		"Never edit a_a by hand.":                "",
		"a_a is not thread-safe, so use b_b.":    "",
		"`a_a` (deprecated) gave way to `b_b`.":  "a_a",
		"We chose a_a over b_b.":                 "b_b",
		"❌ a_a()":                                "a_a",
		"Nimm a_a statt b_b.":                    "b_b",
		"a_a ではなく b_b を使う。":                      "a_a",
		"Используйте a_a вместо b_b.":            "b_b",
		"It does not retry, because a_a is set.": "",
	} {
		var got []string
		for _, m := range mentionsIn(words, false) {
			if m.rejected && isCompound(m.text) {
				got = append(got, m.text)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", words, got, want)
		}
	}
}

func TestALineTakesItsFoldersFromWhatEnclosesIt(t *testing.T) {
	lines := Lines("api/NOTES.md", strings.Join([]string{
		"## Server (`srv/`)", "Routes are in `routes/`:", "- `a.py`", "", "Other words.", "- `b.py`",
		"## Layout", "```", "lib/", "├── db/", "│   └── c.py", "└── d.py", "```", "<!--", "hidden", "-->", "## Deprecated", "- `e.py`",
	}, "\n"))
	for number, want := range map[int]string{3: "srv/ routes/", 6: "srv/", 11: "lib/ db/", 12: "lib/"} {
		if got := strings.Join(lines[number].Folders, " "); got != want || lines[number].Dir != "api" {
			t.Errorf("line %d: got %q, want %q", number, got, want)
		}
	}
	if lines[15].Text != "" || lines[18].Text != "" {
		t.Errorf("a comment or a list of what is deprecated is read: %v", lines)
	}
}

func TestAFilterHasEveryWordOfItsTextAndFewOthers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var words []string
	for range 2000 {
		words = append(words, fmt.Sprint("name_", random.Uint64()))
	}
	f := filterOf(strings.Join(words[:1000], ". "))
	wrong := 0
	for i, w := range words {
		eachWord(w, func(hash uint64) {
			has := f.mayHave([]uint64{hash})
			if i < 1000 && !has {
				t.Fatalf("%s is missing", w)
			}
			if i >= 1000 && has {
				wrong++
			}
		})
	}
	if wrong > 10 {
		t.Errorf("%d of 1000 other words pass", wrong)
	}
}

// Whatever the words and the files, a citation stands in the tree in which it was found.
func FuzzANewCitationStands(f *testing.F) {
	f.Add("MAX_SIZE is 5, see `a.py` and run `make seed`", "MAX_SIZE = 5\nseed:\n")
	f.Add("`x/y-z`, a.bb_b is `on`; --dry-run 2", "A_B = \"x/y-z\"\na:\n  bb_b: on\nflag('--dry-run', 2)")
	f.Add("## `/a`\n```\n├── $A_{b}\n", "")
	f.Fuzz(func(t *testing.T, words, content string) {
		files := source.New(t.Context(), memory{"a.py": content, "a.yaml": content, "Makefile": content, "package.json": content})
		tree := NewTree(files, Digests{})
		passages := Lines("a.md", words)
		passages[0] = Passage{Text: words, Files: []string{"a.py"}}
		for _, passage := range passages {
			for _, c := range tree.Cite(passage) {
				if state := InPlace(files, c); state.Standing != Stands {
					t.Errorf("%+v is %+v", c, state)
				}
				// A search must cope with it, too.
				tree.Search(c)
			}
		}
	})
}
