package mask_test

import (
	"encoding/json"
	"testing"

	"kedge/cmd/kedge/internal/mask"
)

func patterns(t testing.TB, all ...string) *mask.Mask {
	m, err := mask.Patterns(all)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestMasking(t *testing.T) {
	sentences := mask.Sentences([]string{"Yes. Failed retries stop at 7.", "请不要在周五发布新版本"})
	for _, test := range []struct {
		name     string
		apply    func(string) string
		in, want string
	}{
		{"a wrapped sentence", sentences.Text, "So **failed** retries\n> stop at 7!", "So **[forgotten]!"},
		{"another number", sentences.Text, "Failed retries stop at 70.", "Failed retries stop at 70."},
		{"a short sentence", sentences.Text, "Yes.", "Yes."},
		{"no spaces", sentences.Text, "他说请不要在周五发布新版本吧", "他说[forgotten]吧"},
		{"a value's case", mask.Value("Hunter.2").Text, "hunter.2 hunterx2", "[forgotten] hunterx2"},
		{"a value's slug", mask.Value("Hunter.2").Name, "is-hunter-2-ok.md", "is-forgotten-ok.md"},
		{"a mark", patterns(t, `[A-Z]{4,}`).Text, "[REDACTED] ACME", "[REDACTED] [REDACTED]"},
		{"an empty match", patterns(t, `x*`).Text, "abc", "abc"},
		{"a name's id", patterns(t, `\d{6}`).Name, "a-884213-ab123456cdef.md", "a-redacted-ab123456cdef.md"},
		{"an id shown", patterns(t, `\d{6}`).Output, "ab123456cdef 884213", "ab123456cdef [REDACTED]"},
		{"a path shown", patterns(t, `ACME \d+`).Output, "in /x/acme-12.md: bad", "in /x/redacted.md: bad"},
	} {
		got := test.apply(test.in)
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
		if again := test.apply(got); again != got {
			t.Errorf("%s: masking again gives %q", test.name, again)
		}
	}
}

func FuzzJSONStaysValid(f *testing.F) {
	f.Add(`{"claim": "a \"1\" \\", "x": [{"id": "1"}, "}1"], "path" : "/1.md"}`)
	m := patterns(f, `[1"\\]`)
	f.Fuzz(func(t *testing.T, data string) {
		if json.Valid([]byte(data)) && !json.Valid(m.JSON([]byte(data))) {
			t.Errorf("got %s", m.JSON([]byte(data)))
		}
	})
}
