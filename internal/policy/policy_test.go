package policy_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"kedge/config/lean"
	"kedge/internal/policy"
	"kedge/internal/testbox"
)

func excluding(b *testbox.Box, dir string, patterns ...string) policy.Policy {
	p, err := policy.For(b.Vault, lean.Capture{ExcludePaths: patterns}, b.Path(dir))
	b.Must(err)
	return p
}

func TestAnExcludedPathIsFoundHoweverItIsNamed(t *testing.T) {
	b := testbox.New(t)
	b.Write("data/payroll/a.csv", "")
	b.Write("src/main.go", "")
	b.Must(os.Symlink(b.Path("data/payroll"), b.Path("link")))
	// The checkout's own name, and a folder above it, exclude nothing.
	patterns := []string{"data/payroll/", "HR files/", "*.sql", b.Path("vault"), "~/taxes", "shop", "höme"}
	for _, row := range []struct {
		dir, text string
		want      bool
	}{
		{".", "git show HEAD~2:data/payroll/a.csv | wc", true},
		{".", `python -c "print(open('data/payroll/a.csv').read())"`, true},
		{".", "python <<EOF\nload(path=\"./data/payroll/a.csv\")\nEOF", true},
		{".", "cd data && cat payroll/a.csv", true},
		{".", "(cd src; ls); cd data; cat payroll/a.csv", true},
		{".", "git -C data log payroll", true},
		{".", "curl -F f=@data/payroll/a.csv", true},
		{".", `cat data/"payroll"/a.csv`, true},
		{".", `type data\payroll\a.csv`, true},
		{".", `cat HR\ files/a`, true},
		{".", `node -e "read('HR files/a')"`, true},
		{".", "cat data/pay*/a.csv", true},
		{".", "cat link/a.csv", true},
		{".", "tar -Cdata/payroll -cf a.tar .", true},
		{".", "cat vault/x", true},
		{".", "cat ~/taxes/2026", true},
		{".", "cat $PWD/data/payroll/a.csv", true},
		{".", "psql -f q.sql;", true},
		{".", strings.Repeat("x ", 1<<18), true},
		{"data", "cat payroll/a.csv", true},
		{"src", "cat ../data/./payroll/a.csv", true},
		{".", "cat payroll/a.csv", false},
		{".", "cat data/payrolls.md src/*.go", false},
		{"src", "go test ./... && git show HEAD:src/main.go", false},
		{".", "cat " + b.Path("src/main.go"), false},
	} {
		if got := excluding(b, row.dir, patterns...).ExcludesText(row.text); got != row.want {
			t.Errorf("in %s, %.80q: got %v", row.dir, row.text, got)
		}
	}
}

func TestAnExcludedFolderIsAnExcludedPathToo(t *testing.T) {
	b := testbox.New(t)
	b.Write("clients/acme/terms.txt", "")
	p, err := policy.For(b.Vault, lean.Capture{ExcludeProjects: []string{b.Path("clients/acme"), "~/taxes", "api"}}, b.Dir)
	b.Must(err)
	for text, want := range map[string]bool{
		"cat clients/acme/terms.txt": true,
		"cd clients && ls acme":      true,
		"cat ~/taxes/2026":           true,
		"touch api/new.go":           true,
		"gh api repos":               false,
		"ls clients":                 false,
	} {
		if got := p.ExcludesText(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestOutputIsExcludedByItsPathsAndNotByItsProse(t *testing.T) {
	b := testbox.New(t)
	b.Write("payroll/run.py", "")
	p := excluding(b, ".", "payroll/")
	var makes strings.Builder
	for n := range 40 {
		fmt.Fprintf(&makes, "make -C pkg%d\n", n)
	}
	for output, want := range map[string]bool{
		`  File "payroll/run.py", line 3`:            true,
		"at " + b.Path("payroll/run.py") + ":3:1":    true,
		"using the payroll resolver for src/main.go": false,
		makes.String(): false,
	} {
		if got := p.ExcludesOutput(output); got != want {
			t.Errorf("%.60q: got %v", output, got)
		}
	}
}

func FuzzExcludesText(f *testing.F) {
	f.Add(`cd "a b" && cat [`)
	p := excluding(testbox.New(f), ".", "payroll/")
	f.Fuzz(func(t *testing.T, text string) {
		if !p.ExcludesText(text + " 'payroll/a.csv'") {
			t.Errorf("%q hides the path after it", text)
		}
	})
}
