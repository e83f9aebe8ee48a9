//go:build unix

package check_test

import (
	"strings"
	"testing"

	"kedge/config/lean"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
)

func TestCommentedOutCode(t *testing.T) {
	for _, c := range []struct {
		name, file, before, value, in, after string
		want                                 vault.Verdict
	}{
		{"a line", "a.go", "retry(7)", "retry(7)", "code", "// retry(7)", vault.Broken},
		{"a docstring", "a.py", "retry(7)", "retry(7)", "code", "'''\nretry(7)\n'''", vault.Broken},
		{"the first of two lines", "a.go", "a()\nb()", "a()\nb()", "code", "// a()\nb()", vault.Broken},
		{"an old URL", "a.go", `u = "http://a"`, "http://a", "code", "// u = \"http://a\"\nu = \"http://b\"", vault.Broken},
		{"a comment added inside", "a.go", "f(1, 2)", "f(1, 2)", "code", "f(1, // one\n2, /* two */\n)", vault.Holds},
		{"a comment", "a.go", "// one worker runs", "one worker", "comment", "// Just one\n// worker runs", vault.Holds},
		{"its own marks", "a.go", "//go:build unix\nbuild()", "//go:build unix", "comment", "//go:build unix\n", vault.Holds},
		{"code and comment", "a.go", "f(1, // one\n2)", "f(1, // one\n2)", "code", "f(1, // one\n2 /* two */)", vault.Holds},
		{"both commented out", "a.go", "n = 7 // window", "n = 7 // window", "code", "// n = 7 // window", vault.Broken},
		{"from within a comment", "a.go", "// the window\nn = 7", "window\nn = 7", "comment", "// a window\nn = 7", vault.Holds},
		{"no language", "a.md", "# Title", "Title", "code", "// Title", vault.Holds},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := testbox.New(t)
			b.Write(c.file, c.before)
			id := b.Keep("Claim.", vault.Check{Kind: "contains", File: c.file, Value: vault.Loose(c.value), In: "anything"})
			in := b.Get(id).Premises[0].Check.In
			if in != c.in {
				t.Errorf("in is %q, want %q", in, c.in)
			}
			b.Write(c.file, c.after)
			want(b, id, c.want)
		})
	}
}

func TestAGlobNamesTheFileThatHasItCommentedOut(t *testing.T) {
	b := testbox.New(t)
	b.Write("src/a.go", "package src\n")
	b.Write("src/b.go", "retry(7)\n")
	id := b.Keep("Claim.", vault.Check{Kind: "contains", File: "src/*.go", Value: "retry(7)"})
	b.Write("src/b.go", "// retry(7)\n")
	want(b, id, vault.Broken, "src/b.go has `retry(7)` only commented out")
	b.Write("src/b.go", "\n")
	want(b, id, vault.Broken, "src/*.go no longer has")
}

func TestLacksCountsComments(t *testing.T) {
	b := testbox.New(t)
	b.Write("a.go", "package a\n")
	id := b.Keep("Claim.", vault.Check{Kind: "lacks", File: "a.go", Value: "retry"})
	b.Write("a.go", "// retry\n")
	want(b, id, vault.Broken, "now has")
}

func TestGitSettlesACheckThatDoesNotSayWhereItsValueStood(t *testing.T) {
	b := testbox.New(t)
	b.Write("a.go", "first()\nthird()\n// always\n")
	b.Commit()
	b.Write("a.go", "first()\n// third()\n// always\n")
	b.Commit()
	_, judge := b.Judge()
	branch, written := judge.Head()
	b.Write("a.go", "first()\nsecond()\n// third()\n// always\n// later\n")
	b.Commit()
	b.Write("a.go", "// first()\n// second()\n// third()\n// always\n// later\n// uncommitted\n")
	for _, c := range []struct {
		value, commit string
		want          vault.Verdict
	}{
		{"first()", written, vault.Broken},
		{"second()", written, vault.Broken},
		{"third()", written, vault.Holds},
		{"later", written, vault.Holds},
		{"first()", "", vault.Broken},
		{"always", "", vault.Holds},
		{"uncommitted", "", vault.Unchecked},
		{"// uncommitted", "", vault.Holds},
	} {
		note := &vault.Conclusion{Branch: branch, Commit: c.commit}
		note.Premises = []vault.Premise{{Check: &vault.Check{Kind: "contains", File: "a.go", Value: vault.Loose(c.value)}}}
		_, judge := b.Judge()
		if judge.Apply(note).Verdict != c.want {
			t.Errorf("%s at %q: got %s (%s), want %s", c.value, c.commit, note.Verdict, note.Premises[0].Found, c.want)
		}
	}
}

func TestAnEditKeepsWhereAValueStood(t *testing.T) {
	b := testbox.New(t)
	b.Write("a.go", "retry(7)\n")
	id := b.Keep("Claim.", vault.Check{Kind: "contains", File: "a.go", Value: "retry(7)"})
	edited := strings.Replace(b.Read(b.Get(id).Path), "in: code", "in: comment", 1)
	b.Has(edited, "in: comment")
	b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
		_, err := w.Edit(b.Get(id), []byte(edited))
		return err
	}))
	b.Write("a.go", "// retry(7)\n")
	want(b, id, vault.Broken)
}
