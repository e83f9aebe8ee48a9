package offline_test

import (
	"strings"
	"testing"

	"kedge/distiller/offline"
	"kedge/vault"
)

// scripted makes a session of lines that start with who acts: U for the person,
// A for the agent, T for a task, E for an edit, and $ or ! for a command that works or fails.
func scripted(lines ...string) []*vault.Anchor {
	a := &vault.Anchor{Session: "s", Time: vault.Now()}
	for _, line := range lines {
		who, words, _ := strings.Cut(line, " ")
		a.Entries = append(a.Entries, map[string]vault.Entry{
			"U": {Role: vault.RoleUser, Text: words},
			"A": {Role: vault.RoleAssistant, Text: words},
			"T": {Role: vault.RoleTask, Text: words, Outcome: "open"},
			"E": {Role: vault.RoleTool, Tool: "Edit", Text: "shop.go", Outcome: vault.Succeeded},
			"$": {Role: vault.RoleTool, Tool: "Bash", Text: words, Outcome: vault.Succeeded},
			"!": {Role: vault.RoleTool, Tool: "Bash", Text: words, Outcome: vault.Failed},
		}[who])
	}
	return []*vault.Anchor{a}
}

func TestHandoverSaysWhatIsLeft(t *testing.T) {
	const list = "A Done.\n\nWhat's left:\n- Backfill the balances\n- Translate the receipt"
	const both = "Next: Backfill the balances | Next: Translate the receipt"
	for _, test := range []struct {
		name   string
		script []string
		want   string
	}{
		{"a list", []string{"E", list}, both},
		{"a list ends at the next paragraph", []string{list + "\n\nI changed:\n- The cart"}, both},
		{"thanks", []string{list, "U great, thanks", "A Any time."}, both},
		{"a commit", []string{list, "U commit it", "$ git commit -am cards", "A Committed."}, both},
		{"one step done", []string{list, "U the first", "E", "A The balances are backfilled."}, "Next: Translate the receipt"},
		{"other work", []string{list, "U restyle the cart", "E", "A The cart is blue."}, ""},
		{"sub-items", []string{"A **Next steps**\n1. Deploy:\n   - staging\n   - production\n2. Tell support"}, "Next: Deploy: staging, production | Next: Tell support"},
		{"a qualified heading", []string{"A **Remaining work, by priority:**\n- Check the postcode"}, "Next: Check the postcode"},
		{"a task", []string{"$ go test ./...", "T Run the tests", "T Check the postcode"}, "Next: Run the tests | Next: Check the postcode"},
		{"a task done and not ticked", []string{"T Run the tests", "T Check the postcode", "$ go test ./..."}, "Next: Check the postcode"},
		{"numbered steps", []string{"A Todo:\n- Load the archive of shard 1\n- Load the archive of shard 2", "U go", "E", "A Loaded the archive of shard 1."}, "Next: Load the archive of shard 2"},
		{"boxes", []string{"A - [x] Add the form\n- [ ] Check the postcode"}, "Next: Check the postcode"},
		{"a label", []string{"A The form is in. Next: check the postcode."}, "Next: check the postcode."},
		{"no step", []string{"A Remaining warnings are harmless. Next steps: none."}, ""},
		{"nothing left", []string{list, "U and now?", "A Ops took both over, so there is nothing left to do."}, ""},
		{"a question outlasts thanks", []string{"A Should refunds also restore the gift card balance?", "U thanks, bye", "A Bye."}, "Waiting on the user: Should refunds also restore the gift card balance?"},
		{"a question is answered", []string{"A Should refunds also restore the gift card balance?", "U no", "A Fine."}, ""},
		{"the person's list", []string{"U For next time:\n- rename the cart table\n- drop the old view", "A Noted."}, "The user said: rename the cart table | The user said: drop the old view"},
		{"the person leaves", []string{"U Gotta go. The cart total is still wrong.", "A Bye."}, "The user said: The cart total is still wrong."},
		{"put off beside an order", []string{"U Fix the form. Leave the postcode lookup for tomorrow.", "E", "A The form is fixed."}, "The user said: Leave the postcode lookup for tomorrow."},
		{"another language", []string{"U demain: finir la colonne des remises", "A D'accord."}, "The user said: demain: finir la colonne des remises"},
		{"an order", []string{"U next: rename the cart table", "E", "A Renamed."}, ""},
		{"a date in an order", []string{"U The certificate expires tomorrow, renew it", "$ certbot renew", "A Renewed."}, ""},
		{"a greeting", []string{"U see you tomorrow", "A Bye."}, ""},
		{"put off, then done", []string{"U tomorrow: rename the cart table", "A Fine.", "U back", "E", "A I renamed the cart table."}, ""},
		{"a red test", []string{"! cd api && pytest tests/cart.py 2>&1 | tail"}, "Left failing: `pytest tests/cart.py` failed"},
		{"other tests pass", []string{"! go test ./cart", "$ go test ./mail"}, "Left failing: `go test ./cart` failed"},
		{"an untested fix", []string{"! npm test", "E"}, "Left failing: `npm test` failed, and was not run after the last edit"},
		{"red, then green", []string{"! go test ./cart -run Total", "E", "$ make test"}, ""},
		{"no tests", []string{"! test -f go.mod", "! grep -r test .", "! pip install pytest"}, ""},
	} {
		t.Run(test.name, func(t *testing.T) {
			h := offline.Handover(scripted(test.script...))
			var told []string
			for _, part := range h.Parts() {
				for _, step := range part.Text.Steps() {
					told = append(told, part.Label+": "+step)
				}
			}
			if got := strings.Join(told, " | "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestProgressNeedsMoreThanAMention(t *testing.T) {
	const step = "Translate the receipt mail"
	for want, scripts := range map[bool][][]string{
		true: {
			{"E", "A The receipt mail is translated."},
			{"U translate the receipt mail", "E", "A Done."},
			{"U I already translated the receipt mail"},
		},
		false: {
			{"U what was left?", "A Translate the receipt mail."},
			{"E", "A I haven't translated the receipt mail."},
			{"E", "A I translated the welcome mail."},
			{"E", "A The cart is fixed.\n\nRemaining:\n- Translate the receipt mail"},
			{"U translate the receipt mail", "E", "A I could not find the template."},
		},
	} {
		for _, script := range scripts {
			if got := offline.ProgressAfter(scripted(script...), vault.Time{}).Did(step); got != want {
				t.Errorf("%q: got %t, want %t", script, got, want)
			}
		}
	}
}
