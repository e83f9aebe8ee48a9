package table

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"testing"
)

func TestDamageNeverGivesAWrongValue(t *testing.T) {
	for seed := range uint64(300) {
		random, values := rand.New(rand.NewPCG(seed, 11)), map[string][]byte{}
		for n := range random.IntN(40) {
			values[fmt.Sprint("key", n)] = fmt.Append(nil, random.Uint64())
		}
		data, damaged := Build(values), seed%2 == 1
		if damaged {
			data[random.IntN(len(data))] ^= 1 << random.IntN(8)
		}
		table, err := Open(bytes.NewReader(data), int64(len(data)))
		if err != nil && damaged {
			continue
		}
		values["absent"] = nil
		for key, want := range values {
			if got, err := table.Get(key); !bytes.Equal(got, want) && (got != nil || !damaged) || err != nil && !damaged {
				t.Fatalf("seed %d: %s is %q, want %q (%v)", seed, key, got, want, err)
			}
		}
	}
}
