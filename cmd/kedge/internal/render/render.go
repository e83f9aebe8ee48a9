// Package render words conclusions for a terminal. Its output is styled; write
// it through a colour profile, or Plain it. Stored text is cleaned, so that it
// cannot carry escape sequences of its own.
package render

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

// The styles. Colour only ever repeats what a word says.
var (
	Bold  = style(lipgloss.NewStyle().Bold(true))
	Faint = style(lipgloss.NewStyle().Faint(true))
	Good  = style(lipgloss.NewStyle().Foreground(lipgloss.Green))
	Bad   = style(lipgloss.NewStyle().Foreground(lipgloss.Red))
	Warn  = style(lipgloss.NewStyle().Foreground(lipgloss.Yellow))
)

// Plain is s without its styles.
func Plain(s string) string { return ansi.Strip(s) }

// Words is stored text on one line.
func Words(s string) string { return text.Line(text.Clean(s)) }

// Verdict is a verdict in its colour, in a column of fixed width.
func Verdict(v vault.Verdict) string {
	colour := Faint
	switch v {
	case vault.Holds:
		colour = Good
	case vault.Broken:
		colour = Bad
	}
	return colour(string(v)) + strings.Repeat(" ", max(0, len(vault.Unchecked)-len(v)))
}

func flags(c *vault.Conclusion) (found []string) {
	if c.Contested {
		found = append(found, Warn("contested"))
	}
	if c.Reopened() {
		found = append(found, Warn("reopened"))
	}
	if len(c.Outdated) > 0 {
		found = append(found, Warn("outdated"))
	}
	if c.Due() {
		found = append(found, Warn("due"))
	}
	return found
}

// Row is a conclusion on one line.
func Row(c *vault.Conclusion) string {
	labels := flags(c)
	if c.Scope != vault.InProject {
		labels = append(labels, Faint(string(c.Scope)))
	}
	claim := text.Clip(Words(c.Claim), 160)
	row := fmt.Sprintf("%s  %s  %-10s  %s", Bold(ident.Short(c.ID)), Verdict(c.Verdict), c.Status, claim)
	if len(labels) > 0 {
		row += "  (" + strings.Join(labels, ", ") + ")"
	}
	return Safe(row)
}

// Conclusion is all of a judged conclusion.
func Conclusion(c *vault.Conclusion) string {
	var out strings.Builder
	facts := []string{
		c.ID,
		c.Kind,
		strings.TrimSpace(Verdict(c.Verdict)),
		string(c.Status),
		string(c.Scope) + " scope",
		c.Basis,
		Words(c.Author),
		text.ShortDate(c.Created.Time),
	}
	facts = vault.Distinct(append(facts, flags(c)...))
	fmt.Fprintf(&out, "%s\n%s\n", Bold(Words(c.Claim)), strings.Join(facts, " · "))
	section := func(title string, lines ...string) {
		lines = vault.Distinct(lines)
		if len(lines) > 0 {
			fmt.Fprintf(&out, "\n%s\n%s\n", Faint(title), indented(strings.Join(lines, "\n")))
		}
	}
	if c.Operational {
		section("Note", Warn("This is about operating the agent or this machine, not about the project."))
	}
	section("Outdated", each(c.Outdated, Outdated)...)
	section("Changed", Words(c.Changed))
	section("Why", text.Clean(c.FurtherReason()))
	section("Fix", text.Clean(c.Fix))
	section("Surprise", text.Clean(c.Surprise))
	section("Premises", each(c.Premises, premise)...)
	section("Rejected", each(c.Rejected, rejected)...)
	section("Open", each(c.Open, Words)...)
	section("Evidence", each(c.Evidence, evidence)...)
	section("Trace (a reconstruction)", each(c.Trace, step)...)
	section("Links", each(c.Links, link)...)
	section("Contested by", c.Contests...)
	section("Superseded by", c.SupersededBy...)
	section("Files", Words(strings.Join(c.Files, ", ")))
	section("Citations", each(c.Citations, citation)...)
	return Safe(out.String())
}

func each[T any](items []T, line func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, line(item))
	}
	return lines
}

func indented(lines string) string { return "  " + strings.ReplaceAll(lines, "\n", "\n  ") }

func step(s vault.Step) string { return Words(s.Step + ": " + s.Text) }

func link(l vault.Link) string { return Words(l.Rel + " " + l.To + "  " + l.Note) }

// Outdated is what was found in place of something that a note names.
func Outdated(o vault.Outdated) string { return Warn(Words(o.Found)) }

func citation(c vault.Citation) string {
	line := c.Kind + " " + c.Name
	if c.Value != "" {
		line += " = " + string(c.Value)
	}
	if c.File != "" && c.File != c.Name {
		line += " in " + c.File
	}
	return Words(line)
}

func premise(p vault.Premise) string {
	line := Verdict(p.Verdict) + "  " + Words(p.Text)
	indent := "\n" + strings.Repeat(" ", len(vault.Unchecked)+2)
	if p.Verdict == vault.Broken {
		line += indent + "expected: " + Words(p.Check.String()) + indent + "found:    " + Words(p.Found)
	} else if p.Found != "" {
		line += indent + Faint(Words(p.Found))
	}
	return line
}

func rejected(r vault.Rejected) string {
	line := Words(r.Option)
	if r.Reopened {
		line = Warn("reopened") + " " + line
	}
	if r.Because != "" {
		line += ": " + Words(r.Because)
	}
	for _, p := range r.Premises {
		line += "\n" + indented(premise(p))
	}
	return line
}

func evidence(e vault.Evidence) string {
	line := `"` + Words(e.Quote) + `"`
	from := vault.Distinct([]string{e.Speaker, e.Source, ident.Short(e.Anchor)})
	if len(from) > 0 {
		line += " " + Faint("("+Words(strings.Join(from, ", "))+")")
	}
	return line
}

// Anchor is an anchor's entries, for reading.
func Anchor(a *vault.Anchor) string {
	when := a.Time.Local().Format("2 Jan 2006 15:04")
	heading := fmt.Sprintf("anchor %s · session %s · %s · %s", a.ID, a.Session, when, a.Source)
	if a.Host != "" {
		heading += " · " + a.Host
	}
	lines := []string{Faint(heading)}
	for _, e := range a.Entries {
		if e.Spoken() {
			lines = append(lines, "\n"+Bold(Words(string(e.Role))), text.Clean(e.Text))
		} else {
			call := Words(fmt.Sprintf("%s (%s): %s", e.Tool, e.Outcome, e.Text))
			lines = append(lines, strings.TrimSpace(Faint(call)+"\n"+text.Clean(e.Detail)))
		}
	}
	return strings.Join(lines, "\n") + "\n"
}
