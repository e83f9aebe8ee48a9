package export

import "testing"

func FuzzParse(f *testing.F) {
	f.Add([]byte(`{"format": 1, "conclusions": [{"id": "a", "claim": "x"}], "anchors": [{"id": "b"}]}`))
	f.Add([]byte("\xff\xfe{\x00"))
	f.Add([]byte(`{"projects": [{"log": 3}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		archives, isBackup, err := Parse(data)
		if err == nil && !isBackup && len(archives) != 1 {
			t.Fatalf("one project's export gave %d archives", len(archives))
		}
		for _, archive := range archives {
			archive.ForMerge()
		}
	})
}
