package documents

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"kedge/internal/text"
)

const (
	withdrawnWords = refusedWords + "|" + endedWords
	// thisRecord is how a sentence about the record itself opens.
	thisRecord = `(?:this(?: (?:adr|decision|record|proposal|document))* (?:(?:is|was|has been|now) )*)`
	// wholeClause follows a word that is not about some other thing, as "rejected options" is.
	wholeClause = `(?:\s*$|\s*[^\pL\s]|\s(?:by|on|in|as|at|because|since|after|due|durch|par|por|pel[oa])\s)`
)

var (
	statusWord = regexp.MustCompile(`(?i)(?:^|\PL)(?:(` + refusedWords + `)|(` + endedWords + `)|(` + openWords + `)|(` +
		acceptedWords + `))(?:\PL|$)`)
	entryOpening = regexp.MustCompile(`(?i)^\PL*(?:\[x\]|:\w+:|\w+:\s)?\PL*` + thisRecord + `?`)
	// aside is what a status says of other records, or has not ticked.
	aside = regexp.MustCompile(`(?im)⟦.*?⟧|^\[ ?\].*|\b(super[sc]edes|replaces|amends|amended|` + partly + `).*$`)
	// laterWithdrawn finds the end of a record after its acceptance, in one entry.
	laterWithdrawn = regexp.MustCompile(`(?i)(?:[,;.(–—-]|\d|\b(?:but|then|and))\s*(?:(?:later|then|now|since|was) )*` +
		thisRecord + `?(` + withdrawnWords + `)` + wholeClause)
	choices = regexp.MustCompile(`(?i)^\PL*(` + acceptedWords + `)\s*(\?|[|/]\s*(` +
		withdrawnWords + "|" + openWords + `))`)
	banner = regexp.MustCompile(`(?i)^\PL*(?:(?:note|warning|update)\PL+)?` + thisRecord +
		`?(` + withdrawnWords + `)` + wholeClause)
	titleTag = regexp.MustCompile(`(?i)(?:^|[\[(]|\s[-–—]\s)(` + withdrawnWords + `|draft|proposed)(?:[\]):]|$| by )`)
	folder   = regexp.MustCompile(`(?i)^(` + withdrawnWords + `|drafts?|proposed)$`)

	dateIn = regexp.MustCompile(`\d{1,4}[-/.](\d{1,2}|\pL{3,9})[-/.]\d{1,4}|` +
		`(\d{1,2}\w{0,2} )?\pL{3,9},? (\d{1,2}\w{0,2},? )?\d{4}|\d{4}-\d\d`)
)

// standingOf goes by the first word that it knows, or by a later entry of a history
// that opens with one. Only an entry that opens with an acceptance is one.
func standingOf(status string) Standing {
	history := strings.NewReplacer("→", "\n", "->", "\n").Replace(aside.ReplaceAllString(status, ""))
	if text.Letters(history) == "" && text.ContainsAny(strings.ToLower(status), "supersedes", "replaces", "amend") {
		return Accepted
	}
	standing := Proposed
	known := false
	for entry := range strings.SplitSeq(history, "\n") {
		entry = entryOpening.ReplaceAllString(entry, "")
		opens := slices.Index(statusWord.FindStringIndex(entry), 0) == 0
		if !statusWord.MatchString(entry) || known && !opens || choices.MatchString(entry) {
			continue
		}
		said := wordStanding(entry)
		if later := laterWithdrawn.FindStringSubmatch(entry); later != nil && said == Accepted {
			said = wordStanding(later[1])
		}
		// Some histories have their newest entry first, and nothing that has ended is proposed again.
		if said == Accepted && !opens || known && said == Proposed || standing == Withdrawn && said == Accepted {
			continue
		}
		standing = said
		known = true
	}
	return standing
}

// wordStanding is what the first status word in a text means.
func wordStanding(words string) Standing {
	switch match := statusWord.FindStringSubmatch(words); {
	case match == nil || match[3] != "":
		return Proposed
	case match[1] != "":
		return Rejected
	case match[2] != "":
		return Withdrawn
	}
	return Accepted
}

// readStanding settles a record's standing. A mark in its title, a banner or
// its folder's name is added later than its status, so it overrides that.
func (d *Document) readStanding(status string, all []*section) {
	switch {
	case status != "":
		d.Standing = standingOf(status)
	case find(all, decisionTitles...).title != "" && find(all, "status").title == "":
		d.Standing = Accepted
	}
	marks := [][]string{
		titleTag.FindStringSubmatch(all[1].title),
		folder.FindStringSubmatch(filepath.Base(filepath.Dir(d.Path))),
	}
	for _, line := range slices.Concat(all[0].lines, all[1].lines) {
		if !isEmptyField(line) && !partial.MatchString(line) && fieldOf(strings.Split(line, ":")[0]) == "" {
			marks = append(marks, banner.FindStringSubmatch(line))
		}
	}
	for _, mark := range marks {
		if mark != nil && d.Standing.live() {
			d.Standing = wordStanding(mark[1])
		}
	}
	if len(d.SupersededBy) > 0 && d.Standing.live() {
		d.Standing = Withdrawn
	}
	if d.Standing == Proposed && status == "" {
		d.remark("it gives no status")
	} else if d.Standing == Proposed {
		d.remark("its status is %q", text.Clip(text.Line(linkMark.ReplaceAllString(status, "")), 60))
	}
}

// isEmptyField is true for a line such as "Rejected by: nobody" that a template left behind.
func isEmptyField(line string) bool {
	match := labelled.FindStringSubmatch(line)
	return match != nil && isBlank(match[2])
}

func (d *Document) remark(format string, args ...any) {
	d.Remarks = append(d.Remarks, fmt.Sprintf(format, args...))
}

// readDate leaves a record undated if its date cannot be read for certain.
func (d *Document) readDate(written string) {
	if !strings.ContainsAny(written, "0123456789") {
		return
	}
	date, err := text.ParseDate(written)
	if err != nil {
		date, err = dateOf(cmp.Or(dateIn.FindString(written), written))
	}
	if err != nil {
		d.remark("it is dated today, since %v", err)
	}
	d.Date.Time = date
}

func dateOf(written string) (time.Time, error) {
	for _, layout := range []string{"January 2006", "Jan 2006", "2006-01", "2-January-2006", "2006-Jan-2"} {
		if date, err := time.Parse(layout, strings.ReplaceAll(written, ",", "")); err == nil {
			return date, nil
		}
	}
	return text.ParseDate(written)
}
