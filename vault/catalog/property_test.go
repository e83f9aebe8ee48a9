package catalog_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"kedge/config/lean"
	"kedge/internal/testbox"
	"kedge/vault"
	"kedge/vault/boundary"
	"kedge/vault/catalog"
)

var things = []string{"ledger", "voucher", "parcel", "depot", "printer"}

// answers is all that a catalog can be asked.
func answers(cat *catalog.Catalog) string {
	all := []any{
		cat.Summary, cat.All(), cat.Front(), cat.Rules(), cat.Contested(), cat.Uncited(), cat.SharedIDs(), cat.Concepts(),
		cat.Assuming("one ledger runs"), cat.OnError("the voucher printer is jammed"),
	}
	for _, thing := range things {
		about, checked := cat.OnFile(thing + ".go")
		all = append(all, about, checked, cat.Checks(thing+".go"), cat.Into(vault.ConceptID(thing)),
			cat.ConceptsIn(thing), cat.ConceptsAround(vault.ConceptID(thing)))
	}
	for _, id := range cat.IDs() {
		all = append(all, cat.Revision(id), cat.States(id), cat.Into(id), cat.Current(id))
	}
	data, _ := json.MarshalIndent(all, "", " ")
	return string(data)
}

// randomWrite does one thing that a person or a distiller might. The boundary may refuse it.
func randomWrite(w *boundary.Writer, random *rand.Rand, ids []string) {
	thing := things[random.IntN(len(things))]
	person := boundary.Source{Origin: vault.ByPerson, Keep: random.IntN(2) == 0}
	var c *vault.Conclusion
	if len(ids) > 0 {
		c, _ = w.Resolve(ids[random.IntN(len(ids))])
	}
	proposal := vault.Proposal{
		Kind:  []string{vault.Decision, vault.Convention, vault.Gotcha}[random.IntN(3)],
		Claim: fmt.Sprintf("The %s is number %d.", thing, random.IntN(200)),
		// Long reasons make layers of many sizes.
		Why:   strings.Repeat("It is so. ", random.IntN(2)*random.IntN(1500)),
		Cues:  []string{"the " + thing + " printer is jammed"},
		Links: []vault.Link{{Rel: vault.About, To: thing}},
		Premises: []vault.Premise{
			{Text: "One " + thing + " runs."},
			{Text: "It has code.", Check: &vault.Check{Kind: "exists", File: thing + ".go"}},
		},
	}
	switch choice := random.IntN(12); {
	case c == nil || choice < 3:
		_, _ = w.Propose(proposal, person)
	case choice < 5:
		proposal.Links = append(proposal.Links, vault.Link{Rel: []string{vault.Supersedes, vault.Contradicts}[choice-3], To: c.ID})
		_, _ = w.Propose(proposal, person)
	case choice == 5:
		_ = w.Drop(c)
	case choice == 6:
		_ = w.Keep(c)
	case choice == 7:
		_ = w.Settle(c, random.IntN(2) == 0)
	case choice == 8:
		_ = w.Move(c, []vault.Scope{vault.InUser, vault.InProject}[random.IntN(2)])
	case choice == 9:
		_ = w.Share(c)
	case choice == 10:
		_ = w.Forget(c)
	default:
		_, _ = w.Concept(vault.Concept{Name: thing, Links: []vault.Link{{Rel: vault.Calls, To: things[random.IntN(len(things))]}}}, person)
	}
}

// outsideChange does to a note's file what an editor or git might.
func outsideChange(b *testbox.Box, random *rand.Rand, path string) {
	switch random.IntN(4) {
	case 0:
		b.Must(os.Remove(path))
	case 1:
		b.Write(path, strings.Replace(b.Read(path), "is number", "was once number", 1))
	case 2:
		b.Write(filepath.Join(filepath.Dir(path), fmt.Sprint("copy", random.Int(), ".md")), b.Read(path))
	default:
		b.Write(path, "---\nkind: [\n---\n")
	}
}

func TestAnyRunOfWritesLeavesWhatABuildGives(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 18))
		b := testbox.New(t)
		for _, thing := range things {
			b.Write(thing+".go", "")
		}
		b.Write(".kedge/README.md", "")
		b.Keep("The first.")
		for range 60 {
			cat := catalog.Peek(b.Project())
			ids := cat.IDs()
			if c := cat.Get(append(ids, "")[random.IntN(len(ids)+1)]); c != nil && random.IntN(8) == 0 {
				outsideChange(b, random, c.Path)
			}
			cat.Close()
			b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
				randomWrite(w, random, ids)
				return nil
			}))
		}
		layered := catalog.Peek(b.Project())
		got := answers(layered)
		layered.Close()
		b.Must(os.RemoveAll(b.Project().Path("cache")))
		built, err := catalog.Refresh(t.Context(), b.Project())
		b.Must(err)
		gotLines := strings.Split(got, "\n")
		for i, want := range strings.Split(answers(built), "\n") {
			if gotLines[i] != want {
				t.Fatalf("seed %d: want %s at the end of %.2000s", seed, want, strings.Join(gotLines[max(0, i-8):i+1], "\n"))
			}
		}
		built.Close()
	}
}

func TestAWriteToALargeVaultAddsOnlyASmallLayer(t *testing.T) {
	b := testbox.New(t)
	b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
		for n := range 600 {
			_, err := w.Propose(vault.Proposal{Kind: vault.Decision, Claim: fmt.Sprint("Aisle ", n)}, boundary.Source{Origin: vault.ByPerson})
			b.Must(err)
		}
		return nil
	}))
	layers := func() []string {
		paths, _ := filepath.Glob(b.Project().Path("cache", "layers", "*", "*"))
		return paths
	}
	base := layers()
	front := catalog.Peek(b.Project())
	defer front.Close()
	// More are dropped than the first part of a list holds.
	for _, id := range front.IDs()[:120] {
		b.Must(boundary.Write(t.Context(), b.Project(), lean.Capture{}, func(w *boundary.Writer) error {
			c, _ := w.Resolve(id)
			return w.Drop(c)
		}))
		if id == front.IDs()[20] && (!slices.Contains(layers(), base[0]) || len(layers()) > 4) {
			t.Errorf("the layers were %q, and are %q", base, layers())
		}
	}
	// A file that is added by hand is noticed, though no note is looked at.
	b.Write(b.Project().Path(vault.LiveDir, "hand.md"), "---\nid: byhand\nkind: decision\n---\n# By hand.\n")
	cat, err := catalog.Latest(t.Context(), b.Project())
	b.Must(err)
	defer cat.Close()
	if cat.Get("byhand") == nil || cat.Live != 481 || !slices.Equal(cat.Front(), front.IDs()[120:220]) {
		t.Errorf("%d are live, and %d in front", cat.Live, len(cat.Front()))
	}
}
