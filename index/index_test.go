package index_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"kedge/index"
	"kedge/index/corpus"
	"kedge/internal/testbox"
	"kedge/vault"
)

const (
	claim   = "Webhook retries stop at seven."
	passage = "The webhook carrier times out after ten seconds."
)

// indexed returns a project with one conclusion and one anchor in its index.
func indexed(t *testing.T) *testbox.Box {
	b := testbox.New(t)
	b.Keep(claim)
	b.Must(b.Project().WriteAnchor(&vault.Anchor{
		Header:  vault.Header{ID: "anchor"},
		Session: "session",
		Time:    vault.Now(),
		Source:  vault.FromLive,
		Entries: []vault.Entry{{Role: vault.RoleUser, Record: "r1", Text: passage}},
	}))
	b.Must(index.Sync(t.Context(), b.Project()))
	return b
}

// find returns the sorted texts of the hits, and whether the index was behind.
func find(b *testbox.Box, words, tag string) (texts []string, behind bool) {
	cat, _ := b.Judge()
	reader := index.NewReader(b.Context(), cat)
	defer reader.Close()
	_, hits := reader.Find(words, tag, 10)
	for _, hit := range hits {
		if hit.Conclusion != nil {
			texts = append(texts, hit.Conclusion.Claim)
		} else {
			texts = append(texts, hit.Passage.Parts[0].Text)
		}
	}
	slices.Sort(texts)
	return texts, reader.Behind()
}

// segment returns the path of one of the published index's segments.
func segment(b *testbox.Box) string {
	paths, err := filepath.Glob(b.Project().Path("cache", "index", "*", "store", "*.zap"))
	if err != nil || len(paths) == 0 {
		b.Fatalf("found no segment: %v", err)
	}
	return paths[0]
}

func TestFind(t *testing.T) {
	b := indexed(t)
	tests := []struct {
		words, tag string
		want       []string
	}{
		{"webhook", "", []string{passage, claim}},
		{"webhook", corpus.Concluded, []string{claim}},
		{"webhook", corpus.Said, []string{passage}},
		{"webhook", corpus.AnyPassage, []string{passage}},
		{"webhook", corpus.Amending, nil},
		{"retry", "", []string{claim}},
		{"carrier", "", []string{passage}},
		{"kubernetes", "", nil},
	}
	for _, test := range tests {
		got, behind := find(b, test.words, test.tag)
		if !slices.Equal(got, test.want) || behind {
			t.Errorf("%q %s: got %q, behind %t; want %q", test.words, test.tag, got, behind, test.want)
		}
	}
}

func TestSearchesSideBySideFindWhatEachFindsAlone(t *testing.T) {
	b := indexed(t)
	b.Keep("Webhook secrets rotate monthly.")
	cat, _ := b.Judge()
	tags := []string{"", corpus.Concluded, corpus.Said, corpus.AnyPassage}
	scores := func(reader *index.Reader, tag string) (found []float64) {
		_, hits := reader.Find("webhook carrier retries", tag, 10)
		for _, hit := range hits {
			found = append(found, hit.Score)
		}
		return found
	}
	alone := index.NewReader(t.Context(), cat)
	defer alone.Close()
	for range 20 {
		shared := index.NewReader(t.Context(), cat)
		var searches sync.WaitGroup
		for _, tag := range tags {
			want := scores(alone, tag)
			searches.Go(func() {
				if got := scores(shared, tag); len(got) == 0 || !slices.Equal(got, want) {
					t.Errorf("tag %q: got %v, want %v", tag, got, want)
				}
			})
		}
		searches.Wait()
		shared.Close()
	}
}

func TestSyncCatchesUp(t *testing.T) {
	const newer = "Webhook secrets rotate monthly."
	tests := []struct {
		name          string
		change        func(b *testbox.Box)
		before, after []string
		wantBehind    bool
	}{
		{
			"a new conclusion", func(b *testbox.Box) { b.Keep(newer) },
			[]string{passage, claim, newer}, []string{passage, claim, newer}, true,
		},
		{
			"a removed anchor", func(b *testbox.Box) { b.Must(os.Remove(b.Project().AnchorPath("session", "anchor"))) },
			[]string{passage, claim}, []string{claim}, false,
		},
		{
			"no index", func(b *testbox.Box) { b.Must(os.RemoveAll(b.Project().Path("cache"))) },
			[]string{claim}, []string{passage, claim}, true,
		},
		{
			"a truncated segment", func(b *testbox.Box) { b.Write(segment(b), "short") },
			[]string{claim}, []string{passage, claim}, true,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := indexed(t)
			test.change(b)
			got, behind := find(b, "webhook", "")
			if !slices.Equal(got, test.before) || behind != test.wantBehind {
				t.Errorf("before: got %q, behind %t; want %q, %t", got, behind, test.before, test.wantBehind)
			}
			b.Must(index.Sync(t.Context(), b.Project()))
			got, behind = find(b, "webhook", "")
			if !slices.Equal(got, test.after) || behind {
				t.Errorf("after: got %q, behind %t; want %q", got, behind, test.after)
			}
		})
	}
}

// A change of this size saves the ledger's shards on the way, and later ones must find them whole.
func TestALargeChangeCanBeUndone(t *testing.T) {
	const sessions, each = 60, 20
	b := indexed(t)
	for n := range sessions * each {
		b.Must(b.Project().WriteAnchor(&vault.Anchor{
			Header: vault.Header{ID: fmt.Sprint("a", n)}, Session: fmt.Sprint("s", n%sessions), Time: vault.Now(), Source: vault.FromLive,
			Entries: []vault.Entry{{Role: vault.RoleUser, Record: "r", Text: "A webhook arrived late."}},
		}))
	}
	for _, update := range []func(context.Context, *vault.Project) error{index.Sync, index.Rebuild} {
		b.Must(update(t.Context(), b.Project()))
		if got, _ := find(b, "arrived", ""); len(got) != 10 {
			t.Fatalf("got %q", got)
		}
	}
	for n := range sessions {
		b.Must(os.RemoveAll(b.Project().Path("anchors", fmt.Sprint("s", n))))
	}
	b.Must(index.Sync(t.Context(), b.Project()))
	if got, _ := find(b, "webhook", ""); !slices.Equal(got, []string{passage, claim}) {
		t.Errorf("got %q", got)
	}
}

func TestVerify(t *testing.T) {
	b := indexed(t)
	b.Must(index.Verify(b.Project()))

	// The size stays the same, so only the checksum can tell.
	path := segment(b)
	b.Write(path, strings.Repeat("x", len(b.Read(path))))
	err := index.Verify(b.Project())
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("got %v, want the damage reported", err)
	}
	b.Must(index.Rebuild(t.Context(), b.Project()))
	b.Must(index.Verify(b.Project()))

	b.Must(os.RemoveAll(b.Project().Path("cache")))
	err = index.Verify(b.Project())
	if !errors.Is(err, index.ErrAbsent) {
		t.Errorf("got %v, want %v", err, index.ErrAbsent)
	}
}
