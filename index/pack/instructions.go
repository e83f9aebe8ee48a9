package pack

import (
	"fmt"

	"kedge/internal/packkey"
	"kedge/internal/text"
)

// startInstructions is how many outdated instruction lines a pack spells out.
const startInstructions = 3

// offerInstructions tells of the instruction lines that were most recently found
// outdated, and counts the rest. One that has been told enough keeps its place,
// so that a neglected file does not take turns filling every pack.
func (b *Builder) offerInstructions(told func(key string) int) {
	findings := b.Judge.CachedInstructions(startInstructions)
	counted := len(findings)
	for i, finding := range findings[:min(len(findings), maxFindings)] {
		found := sentence(text.Clip(text.Clean(finding.Found), 2*maxAside))
		item := b.offer(&Item{
			Key:     packkey.Instruction(finding.ID),
			Text:    labelOutdated + " " + text.Clean(finding.Place()) + " " + found,
			Rank:    urgent + 5,
			Why:     "a line of an instruction file is outdated",
			section: changed,
			checked: true,
		})
		switch {
		case i >= startInstructions:
			item.bar("enough lines were found more recently")
		case told(item.Key) >= announcements:
			item.bar(fmt.Sprintf("it has led %d sessions' packs", announcements))
		default:
			counted--
		}
	}
	if counted == 0 {
		return
	}
	noun := "outdated line"
	if counted < len(findings) {
		noun = "more outdated line"
	}
	line := fmt.Sprintf("The instruction files have %s. kedge check --instructions lists them.", text.Count(counted, noun))
	b.offer(&Item{Key: packkey.InstructionCount, Text: line, Rank: urgent, Why: "instruction lines that are only counted", section: changed})
}
