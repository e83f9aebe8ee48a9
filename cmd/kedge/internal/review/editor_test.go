//go:build unix

package review

import (
	"errors"
	"os"
	"strings"
	"testing"

	"kedge/vault"
	"kedge/vault/boundary"
)

func TestSlipsAreNamed(t *testing.T) {
	for front, want := range map[string]string{
		"premise:\n- text: One worker.":                                      "did you mean `premises:`",
		"checks:\n- kind: exists":                                            "did you mean `premises:`",
		"premises:\n- text: One worker.\n  checks: {kind: exists, file: a}":  "did you mean `check:`",
		"premises:\n- check: {kind: dependency, key: pg, version: '<5'}":     "did you mean `value:`",
		"premises:\n- check: {kind: exists, file: a, recursive: true}":       "the keys there are kind, file",
		"rejected:\n- option: Redis\n  premise: [Small]":                     "in a rejected option",
		"reviewer: someone\npremises:\n- check: {kind: exists, file: a.txt}": "",
	} {
		got := Slips(&vault.Conclusion{}, []byte("---\nkind: decision\n"+front+"\n---\n# Jobs take a lock.\n"))
		if all := strings.Join(got, "\n"); !strings.Contains(all, want) || want == "" && all != "" {
			t.Errorf("%q: got %q, want %q", front, got, want)
		}
	}
}

func TestADraftHasItsClaimFirstAndNamesItsVersion(t *testing.T) {
	d := newDesk(t, 0)
	var done []Done
	edit := func(meanwhile func(), change func(string) string) error {
		draft, err := NewDraft(d.w.Project, d.show(d.notes[0]).note)
		d.Must(err)
		t.Cleanup(func() { _ = os.Remove(draft.path) })
		if !strings.HasPrefix(string(draft.original), "# Jobs take a ") {
			t.Fatalf("the draft is\n%s", draft.original)
		}
		d.Must(os.WriteFile(draft.path, []byte(change(string(draft.original))), 0o600))
		meanwhile()
		return draft.Finish(func(a Action) (err error) {
			done, err = Do(d.Context(), d.w, a)
			return err
		})
	}
	above := strings.NewReplacer("row lock.\n", "table lock.\r\n\r\nAbove.\r\n", "\nkind:", "\npremise: x\nkind:")
	d.Must(edit(func() {}, above.Replace))
	d.Has(strings.Join(done[0].Warnings, " "), "`premises:`")
	below := func(draft string) string { return draft + "\nBelow.\n" }
	d.Must(edit(func() {}, below))
	if c := d.show(d.notes[0]).note; c.Claim != "Jobs take a table lock." || c.Why != "Above.\n\nBelow." {
		t.Errorf("got %q because %q", c.Claim, c.Why)
	}
	if err := edit(func() { d.editOutside(d.show(d.notes[0])) }, below); !errors.Is(err, boundary.ErrChanged) {
		t.Errorf("got %v, want a refusal", err)
	}
}
