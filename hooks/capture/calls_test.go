package capture

import (
	"testing"

	"kedge/internal/testbox"
)

func TestAnAnchorNamesTheClassesOfItsTools(t *testing.T) {
	b := testbox.New(t)
	s := b.Session().User("Go").Open("a.go").Bash("make", "", false).Bash("ls", "", false).
		Tool("Write", fields{"file_path": b.Path("a.go")}, "", false).Tool("Grep", fields{"pattern": "x"}, "", false)
	read(s)
	read(s.Tool("Edit", fields{"file_path": b.Path("a.go")}, "", false))
	b.Has(b.ReadAll(b.Project().Path("anchors")), "\ntool_classes: {edit: [Write, Edit], read: [Read], shell: [Bash]}\n")
}
