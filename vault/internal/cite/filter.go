package cite

// filter is a Bloom filter of the words in a file. It lets a search read only the
// files that may have a name, however many names are looked for.
type filter []uint64

func isWordByte(b byte) bool {
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// eachWord calls visit with the FNV-1a hash of each run of ASCII letters, digits and underscores.
func eachWord(s string, visit func(hash uint64)) {
	for i := 0; i < len(s); i++ {
		if !isWordByte(s[i]) {
			continue
		}
		hash := uint64(14695981039346656037)
		for ; i < len(s) && isWordByte(s[i]); i++ {
			hash = (hash ^ uint64(s[i])) * 1099511628211
		}
		visit(hash)
	}
}

// filterOf spends a bit on each byte of text, which gives a wrong yes for about one word in 500.
func filterOf(content string) filter {
	f := make(filter, 4+len(content)/64)
	eachWord(content, func(hash uint64) {
		for _, bit := range f.bits(hash) {
			f[bit/64] |= 1 << (bit % 64)
		}
	})
	return f
}

func (f filter) bits(hash uint64) (places [3]uint64) {
	for i := range places {
		hash *= 0x9E3779B97F4A7C15
		places[i] = hash >> 32 * uint64(64*len(f)) >> 32
	}
	return places
}

func (f filter) mayHave(hashes []uint64) bool {
	for _, hash := range hashes {
		for _, bit := range f.bits(hash) {
			if f[bit/64]&(1<<(bit%64)) == 0 {
				return false
			}
		}
	}
	return true
}
