// Package nearkey makes the keys under which the catalog files a conclusion, so that a
// new one is compared only with those that share a claim, a record, a file or a word.
package nearkey

import (
	"slices"
	"strings"

	"kedge/internal/text"
	"kedge/internal/topic"
	"kedge/internal/words"
	"kedge/vault"
)

// PerKey is how many of the latest conclusions under a key are looked at, unless it is exact.
// The limit keeps the cost of one comparison from growing with the vault.
const PerKey = 25

// reasonLength is how much of a reason may state a premise.
const reasonLength = 160

// IsExact is true for a key under which every conclusion counts.
func IsExact(key string) bool { return strings.HasPrefix(key, "=") }

// Claim is the key of the conclusions that make a claim.
func Claim(claim string) string { return "=claim " + vault.Fingerprint(topic.Without(claim)) }

// Source is the key of the conclusions imported from a document.
func Source(source string) string { return "=source " + source }

// Digest is the key of the imported conclusions with a digest.
func Digest(digest string) string { return "=digest " + digest }

// Of returns all the keys of a conclusion.
func Of(c *vault.Conclusion) []string {
	keys := slices.Concat([]string{Claim(c.Claim)}, Records(c), Files(c), Words(c))
	if c.Source != "" {
		keys = append(keys, Source(c.Source))
	}
	if c.Digest != "" {
		keys = append(keys, Digest(c.Digest))
	}
	for _, premise := range c.Premises {
		if premise.Check == nil {
			keys = append(keys, Assumed(premise.Text)...)
		}
		if premise.Worded() {
			keys = append(keys, Premised(premise.Text)...)
		}
	}
	if len(c.Premises) == 0 {
		keys = append(keys, Reasoned(text.Head(c.Why, reasonLength))...)
	}
	return keys
}

// Records are the keys of the transcript records that a conclusion quotes.
func Records(c *vault.Conclusion) (keys []string) {
	for _, e := range c.Evidence {
		if e.Record != "" {
			keys = append(keys, "record "+e.Record)
		}
	}
	return keys
}

// Files are the keys of the files that a conclusion is about.
func Files(c *vault.Conclusion) []string { return prefixed("file ", c.Paths()) }

// Words are the keys of the words of a conclusion's claim and rejected options.
func Words(c *vault.Conclusion) []string {
	said := topic.Without(c.Claim)
	for _, rejected := range c.Rejected {
		said += "\n" + rejected.Option
	}
	return Worded(said)
}

// Worded are the keys of the conclusions whose claim or options have one of some words.
func Worded(said string) []string { return prefixed("word ", words.Roots(said)) }

// Assumed are the keys of the conclusions with a premise that has one of some words and no check.
func Assumed(said string) []string { return prefixed("assumed ", words.Roots(said)) }

// Premised are the keys of the conclusions with any premise that has one of some words.
func Premised(said string) []string { return prefixed("premise ", words.Roots(said)) }

// Reasoned are the keys of the conclusions without premises whose reason has one of some words.
func Reasoned(said string) []string { return prefixed("reason ", words.Roots(said)) }

func prefixed(prefix string, names []string) (keys []string) {
	for _, name := range names {
		keys = append(keys, prefix+name)
	}
	return keys
}
