package git

import (
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// BranchStarted is when a local branch was begun, or zero if its reflog does not say.
// Checking out a remote branch of the same name begins nothing.
func (c Checkout) BranchStarted(branch string) time.Time {
	if c.Common == "" || strings.Contains(branch, "..") {
		return time.Time{}
	}
	entry, message, _ := strings.Cut(firstLine(filepath.Join(c.Common, "logs", "refs", "heads", branch)), "\t")
	from, created := strings.CutPrefix(message, "branch: Created from ")
	fields := strings.Fields(entry)
	if !created || strings.HasSuffix(from, "/"+branch) || len(fields) < 2 {
		return time.Time{}
	}
	// An entry ends in the time and its zone.
	seconds, err := strconv.ParseInt(fields[len(fields)-2], 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}
