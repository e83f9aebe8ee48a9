package redact

import (
	"math/rand/v2"
	"strings"
	"testing"

	"kedge/internal/text"
)

const minified = "e.token=t.token||n.auth,r.password=(o.secret),"

// denseUnits are texts that, repeated, make a rule read far at every keyword and find nothing.
var denseUnits = []string{
	minified, "token=", "eyJ-", "://a:b", "curl ", `key="a key=`, "-----BEGIN PRIVATE KEY----- ",
	" -p word", " -u a:b", "password ", "echo ", "re_", " --pass word", "password {", " -b word",
}

func TestNoRuleRereadsDenseText(t *testing.T) {
	for _, unit := range denseUnits {
		s := strings.Repeat(unit, 20_000/len(unit))
		lower := lowerASCII(s)
		for i, r := range rules() {
			var progress search
			for at := range len(s) {
				if at >= progress.done && text.HasAnyPrefix(lower[at:], r.keywords...) {
					if secret, found := r.match(s, at, &progress); found {
						progress.done = secret.end
					}
				}
			}
			if progress.wasted > maxWasted+maxMatch+2*len(s) {
				t.Errorf("%q: rule %d read %d bytes in vain", unit, i, progress.wasted)
			}
		}
	}
}

func TestSecretsAreMaskedWholeWithinAndAfterDenseText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	dense := strings.Repeat(minified, 200)
	for _, length := range []int{32, 600} {
		for _, form := range []string{"api_key=%", "password=%", `token="%"`, "\nsecret: %", " Bearer %"} {
			secret := madeUp(random, hex, length)
			got := BuiltIn.Text(dense + strings.Replace(form, "%", secret, 1) + " " + dense)
			if strings.Contains(got, secret[:8]) || strings.Contains(got, secret[length-8:]) {
				t.Errorf("%q: a secret of %d survives", form, length)
			}
		}
	}
}

func TestHeadIsAStartOfText(t *testing.T) {
	s := "é <private>" + strings.Repeat("x", 500) + "</private> DB_PASSWORD=abcdefgh then app:hunter22@tcp(db) " +
		"T<private>late" + strings.Repeat(" é", 200) + "</private> end"
	whole := BuiltIn.Text(s)
	for size := range len(s) {
		head := BuiltIn.Head(s, size)
		if !strings.HasPrefix(whole, head) || len(head) < min(size, len(whole)) {
			t.Fatalf("%d: got %q, want a start of %q", size, head, whole)
		}
	}
}

func BenchmarkDense(b *testing.B) {
	for _, unit := range append(denseUnits, "the cat sat on the mat ") {
		s := strings.Repeat(unit, 200_000/len(unit))
		b.Run(unit, func(b *testing.B) {
			b.SetBytes(int64(len(s)))
			for b.Loop() {
				BuiltIn.Text(s)
			}
		})
	}
}
