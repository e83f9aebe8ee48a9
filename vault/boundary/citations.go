package boundary

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"kedge/vault"
	"kedge/vault/internal/cite"
)

// citingTime bounds a write's search of the checkout. The watcher finishes what is left.
const citingTime = 3 * time.Second

// citeStored finds the citations of the conclusions that this writer has stored.
func (w *Writer) citeStored() error {
	stop := time.Now().Add(citingTime + time.Duration(len(w.uncited))*time.Millisecond)
	for _, c := range w.uncited {
		w.judge.Cite(c, stop)
		// It was saved as naming nothing.
		if len(c.Citations) > 0 || !c.IsCited() {
			if err := w.tx.save(c); err != nil {
				return err
			}
		}
	}
	return nil
}

// citeRevised cites a person's new version afresh, since they wrote it for the
// checkout as it is. What it still names and is no longer there stays outdated,
// unless they have confirmed the claim.
func (w *Writer) citeRevised(old, revised *vault.Conclusion, confirmed bool) {
	judged := *old
	judged.Citations = slices.Clone(old.Citations)
	w.judge.Apply(&judged)
	w.judge.Cite(revised, time.Now().Add(citingTime))
	for _, citation := range judged.Citations {
		named := cite.Named(citation, revised.Wording())
		outdated := slices.ContainsFunc(judged.Outdated, func(o vault.Outdated) bool { return o.Name == citation.Name })
		valued := slices.ContainsFunc(revised.Citations, func(c vault.Citation) bool { return c.Name == citation.Name && c.Value != "" })
		if named && outdated && !valued && !confirmed {
			revised.Citations = append(revised.Citations, citation)
		}
	}
	if len(revised.Citations) > 0 && (confirmed || len(judged.Outdated) == 0) && !slices.Equal(revised.Citations, old.Citations) {
		revised.Branch, revised.Commit = w.head()
	}
}

// confirm puts each new value in place of the old one, after the name that it is of.
func confirm(c *vault.Conclusion) {
	for _, outdated := range c.Outdated {
		if outdated.Was == "" || outdated.Now == "" {
			continue
		}
		// Of a version, only the series was cited.
		old := regexp.MustCompile(`(^|[^\w.]|\bv)` + regexp.QuoteMeta(outdated.Was) + `(\.\d+)*(\W|$)`)
		for _, words := range []*string{&c.Claim, &c.Why, &c.Fix} {
			*words = replaceNear(*words, outdated.Name, old, outdated.Now)
		}
	}
}

// replaceNear replaces the first match after a name, or else one before it.
func replaceNear(words, name string, old *regexp.Regexp, now string) string {
	at := strings.Index(words, name)
	if at < 0 {
		return words
	}
	for _, from := range []int{at + len(name), 0} {
		if match := old.FindStringSubmatchIndex(words[from:]); match != nil {
			return words[:from+match[3]] + now + words[from+match[6]:]
		}
	}
	return words
}
