package vault

import (
	"fmt"
	"strings"

	"kedge/internal/front"
	"kedge/internal/ident"
	"kedge/internal/text"
)

// TracePath is the private file of the argument behind a conclusion.
func (p *Project) TracePath(id string) string { return p.Path("traces", ident.Safe(id)+".md") }

// TraceMarkdown is the file of a conclusion's trace.
func (c *Conclusion) TraceMarkdown() ([]byte, error) {
	body := "A reconstruction of the argument, not a record of it.\n\n"
	for _, step := range c.Trace {
		body += fmt.Sprintf("- **%s**: %s\n", text.Slug(step.Step), text.Line(step.Text))
	}
	return front.Render(Header{Format, c.ID}, body)
}

// Trace returns a conclusion's trace, which it need not have.
func (p *Project) Trace(id string) (steps []Step) {
	var header Header
	body, _ := readNote(p.TracePath(id), MaxNote, &header, &header)
	for line := range strings.SplitSeq(body, "\n") {
		if step, words, ok := strings.Cut(strings.TrimPrefix(line, "- **"), "**: "); ok {
			steps = append(steps, Step{step, words})
		}
	}
	return steps
}
