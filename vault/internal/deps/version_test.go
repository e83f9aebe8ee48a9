package deps

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
)

func TestVersionsOfEverySpellingCompare(t *testing.T) {
	for _, c := range []struct {
		version, within string
		want            Fit
	}{
		{"v4.18.1", ">=4.18 <5", Inside},
		{"v2.0.0+incompatible", "^2", Inside},
		{"v0.0.0-20240102030405-abcdef012345", "^0.0.0", Inside},
		{"v1.2.4-0.20240102030405-abcdef012345", "^1.2.3", Inside},
		{"5.6.15.Final", "<=5.6.15", Inside},
		{"5.6.15.Final", "5.6.15.Final", Inside},
		{"2.3.0.RELEASE", ">=2.3.0", Inside},
		{"33.0.0-jre", "^33.0.0", Inside},
		{"12.4.2.jre11", "<12", Outside},
		{"2024.01", ">=2024.1", Inside},
		{"4.2", "4.2.0", Inside},
		{"2.1.0+cpu", "==2.1.0", Inside},
		{"1.0.0.0", "=1.0.0", Inside},
		{"7.0.4.3", "~7.0", Inside},
		{"7.0.4.3", "<7.0.5", Inside},
		{"7.0.4.3", "<=7.0.4", Unclear},
		{"7.0.4.3", ">=7.0.4.1", Inside},
		{"7.0.4.3", ">=7.0.4.10", Outside},
		{"7.0.4", ">=7.0.4.1", Outside},
		{"2.9.0.post0", "^2.9.0", Inside},
		{"2.9.0.post1", "=2.9.0", Unclear},
		{"5.0.0-rc.1", "<5", Unclear},
		{"5.0rc1", ">=5", Unclear},
		{"5.0.0.M2", "^4", Outside},
		{"4.10.0rc1", "<5", Inside},
		{"5.0.0-beta.10", ">=5.0.0-beta.9", Inside},
		{"5.0.0.dev1", ">=5.0.0b1", Unclear},
		{"1.0-SNAPSHOT", "<2", Inside},
		{"1!2.0", ">=1", Inside},
		{"1!2.0", "<3", Unclear},
		{"1!2.0", "^1!2.0", Inside},
		{"0.9.0", "~=0.4", Inside},
		{"1.5.0", "~=1.4.2", Outside},
		{"7.2.0", "~> 7.0", Inside},
		{"2.0", "[1.0,2.0)", Outside},
		{"dev-main", "<2", Unclear},
		{"2.x-dev", "<2.5", Unclear},
	} {
		within, err := NewRange(c.within)
		if err != nil {
			t.Error(err)
			continue
		}
		d := Dependency{Version: c.version}
		if got := within.Fit(d); got != c.want {
			t.Errorf("%s in %s: got %d, want %d", c.version, c.within, got, c.want)
		}
		compatible, err := NewRange(d.Compatible())
		if err != nil || d.Compatible() != "" && compatible.Fit(d) != Inside {
			t.Errorf("%s is not inside %s: %v", c.version, d.Compatible(), err)
		}
	}
}

func randomRange(r *rand.Rand) string {
	operators := []string{"", "=", "!=", "<", "<=", ">", ">=", "~", "^"}
	var alternatives []string
	for range 1 + r.IntN(2) {
		var clauses []string
		for range 1 + r.IntN(2) {
			clause := operators[r.IntN(len(operators))] + fmt.Sprint(r.IntN(4))
			for range r.IntN(3) {
				clause += fmt.Sprint(".", r.IntN(4))
			}
			if strings.Count(clause, ".") < 2 && r.IntN(5) == 0 {
				clause += ".x"
			}
			clauses = append(clauses, clause)
		}
		alternatives = append(alternatives, strings.Join(clauses, ", "))
	}
	return strings.Join(alternatives, " || ")
}

// Bounds stay below 4, so the versions below 6.6.6 stand for all.
func TestContainmentAgreesWithTryingEveryVersion(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		asked, wanted := randomRange(r), randomRange(r)
		allowed, _ := semver.NewConstraint(asked)
		within, _ := semver.NewConstraint(wanted)
		seen := map[bool]bool{}
		for n := range uint64(6 * 6 * 6) {
			if v := semver.New(n/36, n/6%6, n%6, "", ""); allowed.Check(v) {
				seen[within.Check(v)] = true
			}
		}
		want := Unclear
		switch {
		case seen[true] && !seen[false]:
			want = Inside
		case seen[false] && !seen[true]:
			want = Outside
		}
		parsed, err := NewRange(wanted)
		if err != nil {
			t.Fatal(err)
		}
		if got := parsed.Fit(Dependency{Range: asked}); got != want {
			t.Errorf("%s within %s: got %d, want %d", asked, wanted, got, want)
		}
	}
}

func FuzzRangeFitsItself(f *testing.F) {
	for _, seed := range []string{">=1.2 <2", "~=1.4.2", "^1!2.0", "1.x || 7.0.4.3", "[1,2)", "^5.0.0-beta.1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		r, err := NewRange(spec)
		if err == nil && r.Fit(Dependency{Range: spec}) == Outside {
			t.Errorf("%q is outside itself", spec)
		}
	})
}
