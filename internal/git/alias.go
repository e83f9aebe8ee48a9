package git

import (
	"context"
	"strings"

	"kedge/internal/ident"
)

// aliasMark is a character that no branch's name may have.
const aliasMark = "~"

// Alias is a branch's name as it may be stored. If masking changes the name, a hash
// is added, by which the branch is told from others with the same mask and found again.
func Alias(branch string, mask func(string) string) string {
	masked := mask(branch)
	if masked == branch {
		return branch
	}
	return masked + aliasMark + ident.Of(branch)
}

// Unalias returns the local branch that has an alias, or else the name as it is.
func (c Checkout) Unalias(ctx context.Context, name string) string {
	if !strings.Contains(name, aliasMark) {
		return name
	}
	listed, _ := c.run(ctx, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads/")
	for _, branch := range strings.Fields(listed) {
		if strings.HasSuffix(name, aliasMark+ident.Of(branch)) {
			return branch
		}
	}
	return name
}
