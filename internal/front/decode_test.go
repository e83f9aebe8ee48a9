package front

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type meta struct {
	Kind    string
	Nested  struct{ Last int }
	Unknown map[string]any `yaml:",inline"`
}

func keys(indent string, count int) string {
	var lines strings.Builder
	for n := range count {
		fmt.Fprintf(&lines, "%sk%d: %d\n", indent, n, n)
	}
	return lines.String()
}

func TestLargeMappingsMeanWhatTheyDoToTheLibrary(t *testing.T) {
	for name, head := range map[string]string{
		"at the top":   keys("", 100) + "kind: decision\nempty:\n",
		"in a struct":  "nested:\n" + keys("  ", 100) + "  last: 7\n",
		"in a map":     "own:\n" + keys("  ", 100) + "  empty:\n",
		"with a merge": "base: &base {k99: other, extra: 1}\nown:\n  <<: *base\n" + keys("  ", 100),
		"as an alias":  "own: &own\n" + keys("  ", 100) + "again: *own\n",
	} {
		var got, want meta
		_, err := Parse([]byte("---\n"+head+"---\n"), &got)
		wantErr := yaml.Unmarshal([]byte(head), &want)
		if err != nil || wantErr != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v and %v, want %v and %v", name, got, err, want, wantErr)
		}
	}
}

func TestFrontMatterThatWouldSwellIsRefused(t *testing.T) {
	tests := []struct{ head, want string }{
		{strings.Repeat("a: 1\n", 100_000), `line 3: mapping key "a" already defined at line 2`},
		{keys("", 100) + "k0: 1\n", `line 102: mapping key "k0" already defined at line 2`},
		{"a: &a " + strings.Repeat("x", 9000) + "\nb: [" + strings.Repeat("*a,", 9000) + "]\n", "line 3: alias"},
		{"a: &a [*a]\n", "line 2: aliases add"},
	}
	for _, test := range tests {
		_, err := Parse([]byte("---\n"+test.head+"---\n"), &meta{})
		if err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("got %v, want %q", err, test.want)
		}
	}
}

func BenchmarkManyKeys(b *testing.B) {
	for _, count := range []int{1000, 100_000} {
		data := []byte("---\n" + keys("", count) + "---\n")
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			b.SetBytes(int64(len(data)))
			for b.Loop() {
				if _, err := Parse(data, &meta{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
