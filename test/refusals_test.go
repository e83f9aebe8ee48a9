//go:build unix

package test

import (
	"strings"
	"testing"
)

func TestEveryRefusedLineIsNamedOrCounted(t *testing.T) {
	b := newBox(t)
	o := b.finish(b.command(strings.Repeat("{}\n", 53), "kedge", "add"))
	b.Has(o.err, "line 50:", "and 3 more were refused")
}
