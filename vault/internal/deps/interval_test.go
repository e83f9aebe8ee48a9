package deps

import (
	"testing"

	"github.com/Masterminds/semver/v3"
)

// An empty range stands for an error.
var intervalCases = map[string]string{
	"[1.0,2.0)":         ">=1.0.0 <2.0.0",
	"( 1.0 , 2.0 ]":     ">1.0.0 <=2.0.0",
	"]1,2[":             ">1.0.0 <2.0.0",
	"[1.5]":             "=1.5.0",
	"[1.5,)":            ">=1.5.0",
	"(,1.0],[1.2,)":     "<=1.0.0 || >=1.2.0",
	"(,)":               "*",
	"[1.0.0.0,2.0-rc1)": ">=1.0.0 <2.0.0-rc1",
	"[1.0.0.1,2)":       "",
	"(1.5)":             "",
	"[1,2,3]":           "",
	"[1,2),":            "",
	"[1,2":              "",
	"[]":                "",
	"1.5":               "",
	"":                  "",
}

func TestIntervalRange(t *testing.T) {
	for spec, want := range intervalCases {
		got, err := intervalRange(spec)
		if got != want || (err != nil) != (want == "") {
			t.Errorf("intervalRange(%q) = %q, %v; want %q", spec, got, err, want)
		}
	}
}

func FuzzIntervalRange(f *testing.F) {
	for spec := range intervalCases {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		allowed, err := intervalRange(spec)
		if err != nil || len(allowed) > 100 {
			return
		}
		_, err = semver.NewConstraint(allowed)
		if err != nil {
			t.Errorf("intervalRange(%q) = %q: %v", spec, allowed, err)
		}
	})
}
