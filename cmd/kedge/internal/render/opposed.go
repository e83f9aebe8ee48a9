package render

import (
	"fmt"

	"kedge/internal/ident"
	"kedge/internal/text"
)

// Opposed names a conclusion that a mark seems to go against. premise is empty
// if the mark goes against the claim itself.
func Opposed(id, claim, premise string) string {
	note := fmt.Sprintf("%s (%s)", ident.Short(id), Words(text.Clip(claim, 200)))
	if premise != "" {
		return fmt.Sprintf("This puts %s in doubt, which assumes: %s", note, Words(premise))
	}
	return fmt.Sprintf("This seems to go against %s, so both are contested.", note)
}
