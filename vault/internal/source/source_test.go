package source_test

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"kedge/internal/git"
	"kedge/internal/testbox"
	"kedge/vault/internal/source"
)

func TestACommitReadsAsItsWorktreeDoes(t *testing.T) {
	b := testbox.New(t)
	random := rand.New(rand.NewPCG(1, 2))
	folders := []string{"a", "b c", "[id]", "vendor", ".hidden", "ü"}
	for range 60 {
		name := []string{"go.mod", "x.ts", "y.yaml"}[random.IntN(3)]
		for range random.IntN(4) {
			name = folders[random.IntN(len(folders))] + "/" + name
		}
		b.Write(name, name)
	}
	b.Commit()
	checkout := git.Find(b.Dir)
	onDisk := source.Worktree(t.Context(), checkout)
	inCommit := source.Commit(t.Context(), checkout, b.Git("rev-parse", "HEAD"))
	for _, pattern := range []string{"**/*.ts", "a/*", "*/go.mod", "a/**/*.{ts,yaml}", "b c", "[id]", "ü/*/x.ts", "none/*", "none"} {
		for name, search := range map[string]func(*source.Files) ([]string, error){
			"Match": func(f *source.Files) ([]string, error) { return f.Match(pattern) },
			"Find":  func(f *source.Files) ([]string, error) { return f.Find(pattern, []string{"go.mod"}) },
			"All":   func(f *source.Files) ([]string, error) { return f.Find("", []string{"go.mod"}) },
		} {
			want, err := search(onDisk)
			b.Must(err)
			got, err := search(inCommit)
			b.Must(err)
			if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
				t.Errorf("%s %s: the commit has %q, the worktree %q", name, pattern, got, want)
			}
		}
	}
}

func TestFindLeavesOutWhatIsNotTheProjects(t *testing.T) {
	b := testbox.New(t)
	for _, dir := range []string{".", "a/b/c/d/e/f/g", "vendor/x", ".cache", "build", "examples/one", "deleted"} {
		b.Write(dir+"/go.mod", "")
	}
	b.Write(".gitignore", "build/\n")
	b.Commit()
	b.Write("new/go.mod", "")
	b.Must(os.Remove(b.Path("deleted/go.mod")))
	for within, want := range map[string]string{
		"": "go.mod new/go.mod a/b/c/d/e/f/g/go.mod", "examples": "examples/one/go.mod", "vendor/x/go.mod": "vendor/x/go.mod", "n*": "new/go.mod",
	} {
		got, err := source.Worktree(t.Context(), git.Find(b.Dir)).Find(within, []string{"go.mod"})
		if err != nil || strings.Join(got, " ") != want {
			t.Errorf("within %q: got %q and %v, want %s", within, got, err, want)
		}
	}
}

func TestALargeFileIsParsedOncePerChange(t *testing.T) {
	b := testbox.New(t)
	parses := 0
	lines := func(name string) int {
		files := source.Worktree(t.Context(), git.Find(b.Dir))
		files.CacheDir = b.Home + "/cache"
		count, err := source.ParseCached(files, "lines", name, func(content string) (int, error) {
			parses++
			return strings.Count(content, "\n"), nil
		})
		b.Must(err)
		return count
	}
	b.Write("a.lock", strings.Repeat("entry\n", 50_000))
	b.Write("copy.lock", b.Read("a.lock"))
	got := []int{lines("a.lock"), lines("a.lock"), lines("copy.lock")}
	b.Write("a.lock", strings.Repeat("other\n", 50_001))
	got = append(got, lines("a.lock"), parses)
	if want := []int{50_000, 50_000, 50_000, 50_001, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWorkThatGaveWayIsTakenUpAgain(t *testing.T) {
	b := testbox.New(t)
	b.Write("big", strings.Repeat("x", 1<<20))
	files := source.Worktree(t.Context(), git.Find(b.Dir))
	release := make(chan struct{})
	size := func() (int, error) {
		return source.Memo(files, "size", "", func() (int, error) {
			// Even an error that is swallowed must not be remembered as an answer.
			size, _ := source.Parse(files, "slow", "big", func(content string) (int, error) {
				<-release
				return len(content), nil
			})
			return size, nil
		})
	}
	files.Until(time.Now(), func() {
		if _, err := size(); !errors.Is(err, source.ErrNoTime) {
			t.Errorf("got %v", err)
		}
	})
	close(release)
	touched := files.Track(func() {
		if got, err := size(); got != 1<<20 || err != nil {
			t.Errorf("got %d and %v", got, err)
		}
	})
	if !slices.Equal(touched, []string{"big"}) {
		t.Errorf("tracked %q", touched)
	}
}
