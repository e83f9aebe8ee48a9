package pack

import (
	"fmt"
	"slices"
	"strings"

	"kedge/internal/packkey"
	"kedge/internal/text"
	"kedge/vault"
)

// The limits of an outdated note's line, which has to fit a tool call's pack.
const (
	outdatedClaim = 320
	outdatedFound = 320
)

func isOutdated(c *vault.Conclusion) bool { return len(c.Outdated) > 0 }

// overtaken is true for a claim that the checkout goes against.
func overtaken(c *vault.Conclusion) bool { return c.Verdict == vault.Broken || isOutdated(c) }

// whatWasFound is a sentence for each way in which a conclusion is outdated.
func whatWasFound(c *vault.Conclusion) string {
	var found []string
	for _, o := range c.Outdated {
		found = append(found, sentence(o.Found))
	}
	return strings.Join(vault.Distinct(found), " ")
}

func outdatedKey(c *vault.Conclusion) string { return packkey.Outdated(c.ID, whatWasFound(c)) }

func outdatedLine(c *vault.Conclusion) string {
	claim := sentence(text.Clip(c.Claim, outdatedClaim))
	found := text.Clip(whatWasFound(c), outdatedFound)
	return fmt.Sprintf("%s %s%s %s %s", labelOutdated, tag(c), aside(c), claim, found)
}

// staleWording is what an outdated conclusion says, as text.Letters gives it.
type staleWording struct {
	note *vault.Conclusion
	// phrases are its claim and the quotes behind it.
	phrases []string
	values  []vault.Outdated
}

func wordingOf(c *vault.Conclusion) staleWording {
	w := staleWording{note: c, phrases: []string{text.Letters(c.Claim)}}
	for _, e := range c.Evidence {
		w.phrases = append(w.phrases, text.Letters(e.Quote))
	}
	for _, o := range c.Outdated {
		w.values = append(w.values, vault.Outdated{Name: text.Letters(o.Name), Was: text.Letters(o.Was), Now: text.Letters(o.Now)})
	}
	return w
}

// in reports whether some letters have one of the phrases, or a name with only its old value.
func (w staleWording) in(letters string) bool {
	has := func(part string) bool { return part != "" && strings.Contains(letters, part) }
	hasOldValue := func(o vault.Outdated) bool { return has(o.Name) && has(o.Was) && !has(o.Now) }
	return slices.ContainsFunc(w.phrases, has) || slices.ContainsFunc(w.values, hasOldValue)
}

// saysOutdated reports whether some words say what one of the outdated conclusions met so far says.
func (b *Builder) saysOutdated(words string) bool {
	if len(b.outdated) == 0 {
		return false
	}
	letters := text.Letters(words)
	return slices.ContainsFunc(b.outdated, func(w staleWording) bool { return w.in(letters) })
}
