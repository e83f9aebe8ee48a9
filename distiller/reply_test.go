package distiller

import (
	"math/rand/v2"
	"strings"
	"testing"

	"kedge/vault"
)

func FuzzReply(f *testing.F) {
	f.Add("<think>{</think>```json\n" + `{"conclusions":[{"claim":"a","evidence":["b",{"quote":"c"}],"premises":[{"check":{"value":1}}]}],"handover":{"next":["a"]}}`)
	f.Add(`{"conclusions":[1,null,{"claim":[]}],"concepts":{},"retract":"a"}`)
	f.Fuzz(func(t *testing.T, answer string) {
		r, err := parseReply(answer)
		if err == nil && !strings.Contains(answer, "{") {
			t.Errorf("%q was taken for a reply", answer)
		}
		for _, p := range r.conclusions {
			if p.Claim == "" {
				t.Error("a conclusion has no claim")
			}
			_ = p.Normalize()
		}
	})
}

func TestSplittingSendsEveryWordWithinTheSize(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 10))
		var all batch
		for range 1 + random.IntN(8) {
			words := ""
			for range 1 + random.IntN(300) {
				words += []string{"word ", "锁", ". ", "\n", "🙂"}[random.IntN(5)]
			}
			all = append(all, line{&vault.Anchor{}, words})
		}
		size, sent := 20+random.IntN(800), ""
		for _, b := range all.split(size) {
			if sent += b.String(); len(b.String()) > size {
				t.Fatalf("seed %d: a batch of %d bytes, past %d", seed, len(b.String()), size)
			}
		}
		if strings.ReplaceAll(sent, "\n", "") != strings.ReplaceAll(all.String(), "\n", "") {
			t.Fatalf("seed %d: words were lost", seed)
		}
	}
}
