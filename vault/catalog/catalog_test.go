package catalog_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"kedge/config/lean"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

func keep(b *testbox.Box, proposal vault.Proposal) string {
	b.Helper()
	proposal.Kind = vault.Decision
	result, err := b.Propose(proposal, boundary.Source{Origin: vault.ByPerson, Keep: true})
	b.Must(err)
	return result.ID
}

func claims(conclusions []*vault.Conclusion) []string {
	var all []string
	for _, c := range conclusions {
		all = append(all, c.Claim)
	}
	return all
}

func TestExpand(t *testing.T) {
	ids := []string{"abc", "abcd", "xyz1", "xyz2"}
	tests := []struct{ prefix, want, wantError string }{
		{"abc", "abc", ""},
		{"[XYZ1] ", "xyz1", ""},
		{"xyz", "", "starts 2 ids"},
		{"q", "", "no such id"},
		{"", "", "no such id"},
	}
	for _, test := range tests {
		got, err := catalog.Expand(test.prefix, ids)
		if got != test.want || !strings.Contains(fmt.Sprint(err), test.wantError) {
			t.Errorf("%q: got %q and %v, want %q and %q", test.prefix, got, err, test.want, test.wantError)
		}
	}
}

func TestCatalogFollowsTheFiles(t *testing.T) {
	const claim = "Retries stop at seven."
	tests := []struct {
		name         string
		change       func(b *testbox.Box, file, table string)
		want         []string
		wantProblems int
	}{
		{"no change", func(*testbox.Box, string, string) {}, []string{claim}, 0},
		{"a missing table", func(b *testbox.Box, _, table string) { b.Must(os.Remove(table)) }, []string{claim}, 0},
		{"a damaged table", func(b *testbox.Box, _, table string) { b.Write(table, "damaged") }, []string{claim}, 0},
		{"a removed file", func(b *testbox.Box, file, _ string) { b.Must(os.Remove(file)) }, nil, 0},
		{"a damaged file", func(b *testbox.Box, file, _ string) { b.Write(file, "---\nkind: [\n---\n") }, nil, 1},
		{"a copied file", func(b *testbox.Box, file, _ string) { b.Write(file+".md", b.Read(file)) }, []string{claim}, 1},
		{"an edited file", func(b *testbox.Box, file, _ string) {
			b.Write(file, strings.ReplaceAll(b.Read(file), "seven", "eleven"))
		}, []string{"Retries stop at eleven."}, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			b := testbox.New(t)
			id := b.Keep(claim)
			test.change(b, b.Get(id).Path, b.Project().Path("cache", "catalog"))
			cat, err := catalog.Open(t.Context(), b.Project())
			b.Must(err)
			defer cat.Close()
			if got := claims(cat.All()); !slices.Equal(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if len(cat.Problems) != test.wantProblems {
				t.Errorf("got problems %q, want %d", cat.Problems, test.wantProblems)
			}
		})
	}
}

func TestAFileThatNoLogKnowsHasTheStatusOfItsPlace(t *testing.T) {
	b := testbox.New(t)
	places := map[vault.Status]string{
		vault.Unreviewed: b.Project().Path(vault.LiveDir, "a.md"),
		vault.Dropped:    b.Project().Path(vault.RetiredDir, "b.md"),
		vault.Kept:       b.Path(".kedge/conclusions/c.md"),
	}
	for status, path := range places {
		b.Write(path, fmt.Sprintf("---\nid: %s\nkind: decision\n---\n# Written by hand.\n", status))
	}
	for want := range places {
		if got := b.Get(string(want)).Status; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestConclusionsAreNewestFirstHoweverCloseOrFarApart(t *testing.T) {
	b := testbox.New(t)
	newestFirst := []string{"2099-01-01T00:00:00Z", "2026-03-01T10:00:00.002Z", "2026-03-01T10:00:00.001Z", "1969-12-31T00:00:00Z"}
	for i, created := range newestFirst {
		// The ids sort the other way.
		note := fmt.Sprintf("---\nid: note%d\nkind: decision\ncreated: %s\n---\n# %[2]s\n", 9-i, created)
		b.Write(b.Project().Path(vault.LiveDir, fmt.Sprint(i, ".md")), note)
	}
	cat, _ := b.Judge()
	if got := claims(cat.All()); !slices.Equal(got, newestFirst) {
		t.Errorf("got %q", got)
	}
}

func TestCurrent(t *testing.T) {
	b := testbox.New(t)
	first := b.Keep("First.")
	second := keep(b, vault.Proposal{Claim: "Second.", Links: []vault.Link{{Rel: vault.Supersedes, To: first}}})
	third := keep(b, vault.Proposal{Claim: "Third.", Links: []vault.Link{{Rel: vault.Supersedes, To: second}}})
	cat, _ := b.Judge()
	for id, want := range map[string][]string{first: {"Third."}, second: {"Third."}, third: {"Third."}, "none": nil} {
		if got := claims(cat.Current(id)); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", id, got, want)
		}
	}
}

func TestImpact(t *testing.T) {
	b := testbox.New(t)
	concepts := []vault.Concept{
		{Name: "web", Links: []vault.Link{{Rel: vault.DependsOn, To: "checkout"}}},
		{Name: "checkout", Links: []vault.Link{{Rel: vault.DependsOn, To: "Billing"}}},
		{Name: "billing", Links: []vault.Link{{Rel: vault.DependsOn, To: "web"}, {Rel: vault.PartOf, To: "money"}}},
		{Name: "finance", Links: []vault.Link{{Rel: vault.Owns, To: "money"}}},
	}
	b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
		for _, concept := range concepts {
			_, err := w.Concept(concept, boundary.Source{Origin: vault.ByPerson})
			b.Must(err)
		}
		return nil
	}))
	keep(b, vault.Proposal{Claim: "The site is static.", Links: []vault.Link{{Rel: vault.About, To: "web"}}})
	cat, _ := b.Judge()
	impact := cat.Impact(cat.Concept("billing"))
	tests := []struct {
		name      string
		got, want []catalog.Reach
	}{
		{"dependents", impact.Dependents, []catalog.Reach{
			{Name: "money", Link: "billing part_of money", Hops: 1},
			{Name: "checkout", Link: "checkout depends_on Billing", Hops: 1},
			{Name: "web", Link: "web depends_on checkout", Hops: 2},
		}},
		{"sources", impact.Sources, []catalog.Reach{
			{Name: "web", Link: "billing depends_on web", Hops: 1},
			{Name: "checkout", Link: "web depends_on checkout", Hops: 2},
		}},
		{"owners", impact.Owners, []catalog.Reach{{Name: "finance", Link: "finance owns money", Hops: 2}}},
	}
	for _, test := range tests {
		if !slices.Equal(test.got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, test.got, test.want)
		}
	}
	if got := claims(impact.Conclusions); !slices.Equal(got, []string{"The site is static."}) {
		t.Errorf("got conclusions %q", got)
	}
}

func TestWorkListsOpenQuestionsWithTheirStatus(t *testing.T) {
	b := testbox.New(t)
	keep(b, vault.Proposal{Claim: "One worker runs.", Open: []string{"Does the import count?"}})
	question := func() *vault.WorkItem {
		cat, _ := b.Judge()
		items := cat.Work(cat.All())
		if len(items) != 1 || items[0].Title != "Does the import count?" {
			t.Fatalf("got %+v, want the one question", items)
		}
		return items[0]
	}
	for _, want := range []string{catalog.WorkDoing, catalog.WorkDone, catalog.WorkOpen} {
		item := question()
		b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
			w.SetWork(item, want)
			return nil
		}))
		if got := question().Status; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
