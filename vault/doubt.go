package vault

import "strings"

// againstPremise opens the note of a link that contradicts a premise and not the
// claim. It is stored, so its wording is part of the format.
const againstPremise = "it goes against the premise that "

// DoubtLink returns the link from news to a conclusion whose premise it goes against.
func DoubtLink(to, premise string) Link {
	return Link{Rel: Contradicts, To: to, Note: againstPremise + premise}
}

// DoubtedPremise returns the premise of another conclusion that this one goes
// against, or "". Such a contest puts only the other in doubt.
func (p *Proposal) DoubtedPremise(id string) string {
	for _, link := range p.Links {
		premise, found := strings.CutPrefix(link.Note, againstPremise)
		if found && link.Rel == Contradicts && link.To == id {
			return premise
		}
	}
	return ""
}
