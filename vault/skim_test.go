package vault

import (
	"reflect"
	"testing"
)

func TestASkimAgreesWithAFullRead(t *testing.T) {
	p := &Project{Home: Home(t.TempDir()), ID: "p"}
	for _, written := range []*Anchor{
		{Entries: []Entry{{Role: RoleUser, Record: "r", Text: "---\nmark: true\nagent: x"}}},
		{Agent: "1234", Entries: []Entry{{Role: RoleBrief, Record: "r", Text: "Look."}}},
		{Mark: true, Entries: []Entry{{Role: RoleMark, Record: "r", Text: "Keep it."}}},
	} {
		written.ID = "a"
		written.Session = "s"
		written.Time = Now()
		if err := p.WriteAnchor(written); err != nil {
			t.Fatal(err)
		}
		full, _ := p.Anchor("s", "a")
		got, err := p.SkimAnchor("s", "a")
		if err != nil {
			t.Fatal(err)
		}
		same := got.Time.Equal(full.Time.Time) && got.Agent == full.Agent && got.Mark == full.Mark
		if !same || !reflect.DeepEqual(got.Entries, full.Entries) {
			t.Errorf("got %+v, want %+v", got, full)
		}
	}
}
