//go:build unix

package check_test

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kedge/internal/disk"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
	"kedge/vault/check"
)

// steps is a file of 20 lines, of which some are rewritten.
func steps(name string, rewritten int) string {
	var content strings.Builder
	for n := range 20 {
		fmt.Fprintf(&content, "step(%q, %d, %v)\n", name, n, n < rewritten)
	}
	return content.String()
}

// noteOn keeps a note about a file, which looks an hour old.
func noteOn(b *testbox.Box, file string, number int) {
	proposal := vault.Proposal{Kind: vault.Decision, Claim: fmt.Sprintf("Part%d is for tier%[1]d.", number), Files: []string{file}}
	result, err := b.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Keep: true})
	b.Must(err)
	b.Must(os.Chtimes(b.Get(result.ID).Path, time.Time{}, time.Now().Add(-time.Hour)))
}

// sentences gives, by id, what a new judge says of each note's files.
func sentences(ctx context.Context, cat *catalog.Catalog) map[string]string {
	judge := check.NewJudge(ctx, cat.Project, cat.Get)
	said := map[string]string{}
	for c := range cat.Each() {
		said[c.ID] = judge.Apply(c).Changed
	}
	return said
}

func TestTheCacheOfExtentsSaysWhatMeasuringAnewDoes(t *testing.T) {
	great := 0
	for seed := range uint64(3) {
		b := testbox.New(t)
		random := rand.New(rand.NewPCG(seed, 18))
		files := []string{"a.go", "b.go", "c.go"}
		for n, file := range files {
			b.Write(file, steps(file, 0))
			b.Commit()
			noteOn(b, file, n)
		}
		for step := range 20 {
			file := files[random.IntN(len(files))]
			switch action := random.IntN(8); {
			case action < 2:
				b.Commit()
			case action == 2 && disk.Exists(b.Path(file)):
				noteOn(b, file, len(files)+step)
			case action == 3 && disk.Exists(b.Path(file)):
				b.Must(os.Rename(b.Path(file), b.Path("moved-"+file)))
			case action == 4:
				b.Git("reset", "-q", "--hard", fmt.Sprintf("HEAD@{%d}", random.IntN(3)))
			default:
				b.Write(file, steps(file, []int{0, 3, 16, 20}[random.IntN(4)]))
			}
			cat, judge := b.Judge()
			before := sentences(t.Context(), cat)
			judge.Findings(cat, cat.Live)
			hurried, cancel := context.WithTimeout(t.Context(), time.Minute)
			inHook := sentences(hurried, cat)
			cancel()

			caches, _ := filepath.Glob(b.Project().Path("cache", "extents-*"))
			saved := b.Read(caches[0])
			b.Must(os.Remove(caches[0]))
			want := sentences(t.Context(), cat)
			b.Write(caches[0], saved)
			if !maps.Equal(before, want) || !maps.Equal(inHook, want) {
				t.Fatalf("seed %d, step %d: got %q before a pass and %q after, want %q", seed, step, before, inHook, want)
			}
			great += strings.Count(fmt.Sprint(want), "a great deal")
		}
	}
	if great == 0 {
		t.Error("no file ever changed a great deal")
	}
}

func TestMeasuringAsksGitOnlyAboutTheFilesThatChanged(t *testing.T) {
	b := testbox.New(t)
	for n, file := range []string{"great.go", "quiet.go", "edited.go"} {
		b.Write(file, steps(file, 0))
		b.Commit()
		noteOn(b, file, n)
	}
	b.WrapGit(`if [ "${*#*--batch-check}" != "$*" ]; then tee -a "$HOME/asked" | "$git" "$@"; exit; fi`)
	askedInAPass := func() string {
		b.Write(b.Home+"/asked", "")
		cat, judge := b.Judge()
		judge.Findings(cat, cat.Live)
		return b.Read(b.Home + "/asked")
	}
	b.Write("great.go", steps("great.go", 20))
	b.Has(askedInAPass(), "great.go", "quiet.go")
	b.Write("edited.go", steps("edited.go", 1))
	b.Commit()
	asked := askedInAPass()
	b.Has(asked, "edited.go")
	b.Lacks(asked, "great.go", "quiet.go")
}
