package ui

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"kedge/internal/checkkind"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/check"
)

// noteForm is the part of a conclusion that can be edited without seeing its file.
type noteForm struct {
	Claim, Why string
	// Rows begin with the conclusion's own premises, in their order.
	Rows   []premiseRow
	Offers []offer
}

// premiseFields is a premise as it is typed. Without a kind it has no check.
type premiseFields struct{ Text, Kind, File, Key, Value string }

type premiseRow struct {
	premiseFields
	Removed bool
	// Expects is empty for a row without a sound check.
	Verdict        vault.Verdict
	Expects, Found string
}

// offer is a citation as a check that the person may add. It holds.
type offer struct {
	Check vault.Check
	Taken bool
}

// ID names the offer in the form.
func (o offer) ID() string { return ident.Of(o.Check.String()) }

// Kinds lists the kinds of check, with the row's own if it is of a later release.
func (r premiseRow) Kinds() []checkkind.Kind {
	if _, known := checkkind.Named(r.Kind); known || r.Kind == "" {
		return checkkind.All
	}
	return append([]checkkind.Kind{{Name: r.Kind, Usage: "of a later release"}}, checkkind.All...)
}

func fieldsOf(p vault.Premise) premiseFields {
	if p.Check == nil {
		return premiseFields{Text: p.Text}
	}
	fields := premiseFields{Kind: p.Check.Kind, File: p.Check.File, Key: p.Check.Key, Value: string(p.Check.Value)}
	if p.Worded() {
		fields.Text = p.Text
	}
	return fields
}

func formOf(c *vault.Conclusion) noteForm {
	form := noteForm{Claim: c.Claim, Why: c.Why}
	for _, premise := range c.Premises {
		form.Rows = append(form.Rows, premiseRow{premiseFields: fieldsOf(premise)})
	}
	return form
}

func (f *noteForm) read(sent url.Values) {
	f.Claim = typedText(sent.Get("claim"))
	f.Why = typedText(sent.Get("why"))
	f.Rows = nil
	for i := range first(sent["text"], 2*vault.MaxItems) {
		field := func(name string) string {
			if i >= len(sent[name]) {
				return ""
			}
			return typedText(sent[name][i])
		}
		f.Rows = append(f.Rows, premiseRow{
			premiseFields: premiseFields{field("text"), field("kind"), field("file"), field("key"), field("value")},
			Removed:       slices.Contains(sent["remove"], strconv.Itoa(i)),
		})
	}
	for i, o := range f.Offers {
		f.Offers[i].Taken = slices.Contains(sent["cite"], o.ID())
	}
}

func (r premiseRow) blank() bool { return r.premiseFields == premiseFields{} }

func (f *noteForm) addBlankRow() {
	if len(f.Rows) == 0 || !f.Rows[len(f.Rows)-1].blank() {
		f.Rows = append(f.Rows, premiseRow{})
	}
}

// premise returns what row i stands for, and whether that has the check that is stored.
func (f *noteForm) premise(i int, stored []vault.Premise) (premise vault.Premise, sameCheck bool) {
	row := f.Rows[i].premiseFields
	if i < len(stored) {
		premise = stored[i]
	}
	was := fieldsOf(premise)
	if was == row {
		return premise, true
	}
	was.Text = row.Text
	premise.Text = row.Text
	if was == row {
		return premise, true
	}
	premise.Check = nil
	// Fields without a kind make a check too, so that they are refused and not dropped.
	if row != (premiseFields{Text: row.Text}) {
		value := vault.Loose(strings.Trim(row.Value, "\n"))
		premise.Check = &vault.Check{Kind: row.Kind, File: row.File, Key: row.Key, Value: value}
	}
	return premise, false
}

func (f *noteForm) applyTo(c vault.Conclusion) *vault.Conclusion {
	stored := c.Premises
	c.Claim = strings.Join(strings.Fields(f.Claim), " ")
	c.Why = f.Why
	c.Premises = nil
	for i, row := range f.Rows {
		if !row.Removed && !row.blank() {
			premise, _ := f.premise(i, stored)
			c.Premises = append(c.Premises, premise)
		}
	}
	for _, o := range f.Offers {
		if o.Taken {
			c.Premises = append(c.Premises, vault.Premise{Check: &o.Check})
		}
	}
	return &c
}

func (v *visit) newJudge() *check.Judge {
	judge := check.NewJudge(v.ctx, v.workspace.Project, func(id string) *vault.Conclusion {
		if c, err := v.resolve(id); err == nil {
			return copyToJudge(*c)
		}
		return nil
	})
	judge.Exclude(v.workspace.Config.Capture)
	return judge
}

// judgeForm gives each row its verdict. A new check is judged as saving will judge it.
func (v *visit) judgeForm(f *noteForm, stored *vault.Conclusion) {
	judge := v.newJudge()
	judged := judge.Apply(copyToJudge(*stored))
	for i := range f.Rows {
		row := &f.Rows[i]
		premise, sameCheck := f.premise(i, judged.Premises)
		if premise.Check == nil {
			continue
		}
		if sameCheck {
			row.Verdict = premise.Verdict
			row.Expects = premise.Check.String()
			row.Found = premise.Found
			continue
		}
		err := premise.Check.Normalize()
		if err == nil {
			_, err = judge.Ground(*premise.Check, "")
		}
		if err != nil {
			row.Verdict = vault.Broken
			row.Found = err.Error()
			continue
		}
		alone := &vault.Conclusion{Proposal: vault.Proposal{Premises: []vault.Premise{premise}}}
		row.Verdict = judge.Apply(alone).Premises[0].Verdict
		row.Expects = premise.Check.String()
	}
}

// offers returns a check that holds for each citation, unless the conclusion has that check.
func (v *visit) offers(c *vault.Conclusion) (offers []offer) {
	known := map[string]bool{}
	for _, premise := range c.Premises {
		if premise.Check != nil {
			known[premise.Check.String()] = true
		}
	}
	judge := v.newJudge()
	holds := func(candidate vault.Check) bool {
		if candidate.Normalize() != nil {
			return false
		}
		_, err := judge.Ground(candidate, "")
		return err == nil
	}
	for _, citation := range c.Citations {
		candidates := checksOf(citation)
		at := slices.IndexFunc(candidates, holds)
		if at >= 0 && !known[candidates[at].String()] {
			known[candidates[at].String()] = true
			offers = append(offers, offer{Check: candidates[at]})
		}
	}
	return offers
}

// checksOf lists the checks that could stand for a citation, the strictest first.
func checksOf(c vault.Citation) []vault.Check {
	contains := func(words string) vault.Check {
		return vault.Check{Kind: vault.CheckContains, File: c.File, Value: vault.Loose(words)}
	}
	switch c.Kind {
	case "path", "module":
		return []vault.Check{{Kind: vault.CheckExists, File: c.File}}
	case "dependency", "runtime":
		return []vault.Check{{Kind: c.Kind, Key: c.Name, Value: c.Value}}
	case "setting":
		return []vault.Check{{Kind: vault.CheckKey, File: c.File, Key: c.Name, Value: c.Value}, contains(c.Name)}
	case "value":
		var checks []vault.Check
		for _, sign := range []string{" = ", "=", ": ", " := ", " "} {
			checks = append(checks, contains(c.Name+sign+string(c.Value)))
		}
		return append(checks, contains(c.Name))
	}
	return []vault.Check{contains(c.Name)}
}
