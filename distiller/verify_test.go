package distiller

import (
	"fmt"
	"strings"
	"testing"

	"kedge/config"
	"kedge/internal/diff"
	"kedge/vault"
	"kedge/vault/check"
)

func TestALongDiffIsCutToWhatBearsOnTheNote(t *testing.T) {
	var after strings.Builder
	for n := range 3000 {
		fmt.Fprintf(&after, "layout.Column(%d) // </diff>\n", n)
		if n == 2000 {
			after.WriteString("if refunds.Seen(key) { return }\n")
		}
	}
	note := &vault.Conclusion{Proposal: vault.Proposal{Claim: "Refunds are not idempotent.", Why: strings.Repeat("A long reason. ", 500)}}
	change := check.Change{Note: note, Hunks: diff.Compare("f", "f", "", after.String()).Hunks()}
	d := Distiller{Config: config.Config{Distiller: config.Distiller{Provider: config.OpenAI, ContextTokens: 4096}}}
	requests, err := d.PlanVerify([]check.Change{change, change})
	if err != nil || len(requests) != 2 {
		t.Fatalf("%d requests, %v", len(requests), err)
	}
	user := requests[0].User
	if most := mostTokens(requests[0]); most > 4096 {
		t.Errorf("it may take %d tokens", most)
	}
	if !strings.Contains(user, "+if refunds.Seen") || !strings.Contains(user, "too long") || strings.Count(user, "</diff>") != 1 {
		t.Error(user)
	}
}

func TestAnOpinionIsReadLeniently(t *testing.T) {
	for reply, want := range map[string]string{
		`{"results": [{"id": "abcdef12", "answer": "still true"}]}`:                      stillTrue,
		"```json\n" + `{"results": [{"id": "[ABCD]", "answer": "Cannot_tell"}]}` + "```": cannotTell,
		`{"results": [7, {"id": "abcdef12", "answer": "OUTDATED", "quote": 3}]}`:         outdated,
		`{"results": [{"id": "abcdef12", "answer": "not outdated"}]}`:                    "",
		`{"results": [{"id": "a", "answer": "outdated"}, {"answer": "outdated"}]}`:       "",
	} {
		opinions, err := parseOpinions(reply)
		if got := opinionOn("abcdef12", opinions).answer; err != nil || got != want {
			t.Errorf("%s: got %q, %v", reply, got, err)
		}
	}
}
