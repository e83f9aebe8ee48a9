package documents

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"kedge/internal/prose"
	"kedge/internal/text"
)

var (
	// In a table's row a comma stands for the colon.
	label     = regexp.MustCompile(`(?i)(?:\b(status|date):|(?:^|; )(status|date) ?,)\s*(.+?)\s*(?:\b(?:status|date|deciders|authors?):|; |$)`)
	reference = regexp.MustCompile(`(?i)(?:\badr[ #-]*|#|^|\s)(\d{1,5})\b`)
	// aside is what a status says of other records, or has struck out.
	aside      = regexp.MustCompile(`(?m)~~.*?~~|\b(supersedes|replaces|amends|amended|(in )?part).*$`)
	statusWord = regexp.MustCompile(`\b(?:(not accepted|not approved|rejected|declined|abandoned|deprecated|withdrawn|superseded|replaced|obsolete|cancell?ed|retired)|` +
		`(not yet \w+|propos\w+|pending|draft)|(accepted|approved|adopted|agreed|decided|implemented|active|done|final))\b`)
	remark = regexp.MustCompile(`\s*[(;].*|,? (?i:updated|amended|revised).*`)
)

// standingOf goes by the first word that it knows, or by a later entry of a history
// that opens with one. A status that it does not know is left to a person.
func standingOf(status string) Standing {
	var word []string
	history := aside.ReplaceAllString(status, "")
	history = strings.NewReplacer("→", "\n", "->", "\n").Replace(history)
	for entry := range strings.SplitSeq(history, "\n") {
		found := statusWord.FindStringSubmatch(entry)
		if found == nil {
			continue
		}
		undated := strings.TrimLeft(entry, " 0123456789-/.:")
		if word == nil || strings.HasPrefix(undated, found[0]) {
			word = found
		}
	}
	switch {
	case word == nil && (status == "" || aside.MatchString(status)):
		return Accepted
	case word == nil || word[2] != "":
		return Proposed
	case word[1] != "":
		return Withdrawn
	}
	return Accepted
}

func dateOf(written string) (time.Time, error) {
	written = remark.ReplaceAllString(written, "")
	for _, month := range []string{"January 2006", "Jan 2006", "2006-01"} {
		if date, err := time.Parse(month, written); err == nil {
			return date, nil
		}
	}
	return text.ParseDate(written)
}

// readStanding finds the date, the status and the records that this one replaces or yields to.
func (d *Document) readStanding(head header, all []*section) error {
	statusSection := find(all, "status")
	facts := map[string]string{
		"status": cmp.Or(string(head.Status), statusSection.prose()),
		"date":   cmp.Or(string(head.Date), find(all, "date").prose()),
	}
	for _, block := range slices.Concat(all[0].blocks, all[1].blocks) {
		for rest := block; ; {
			match := label.FindStringSubmatchIndex(rest)
			if match == nil {
				break
			}
			name := strings.ToLower(rest[max(match[2], match[4]):max(match[3], match[5])])
			facts[name] = cmp.Or(facts[name], rest[match[6]:match[7]])
			rest = rest[match[7]:]
		}
	}
	if date := facts["date"]; date != "" && prose.Values(date) != nil {
		parsed, err := dateOf(date)
		if err != nil {
			return fmt.Errorf("its date: %w", err)
		}
		d.Date.Time = parsed
	}
	status := strings.ReplaceAll(strings.ToLower(facts["status"]), "superced", "supersed")
	d.Standing = standingOf(status)
	for _, s := range all {
		if s != statusSection && len(s.links) > 0 && strings.Contains(strings.ToLower(s.prose()), "supersedes") {
			d.Amends = append(d.Amends, path.Base(s.links[0]))
		}
	}
	links := slices.Concat(statusSection.links, all[1].links)
	for line := range strings.SplitSeq(status, "\n\n") {
		var named []string
		if len(links) > 0 && text.ContainsAny(line, "supersed", "amend", "replace") {
			named = []string{path.Base(links[0])}
			links = links[1:]
		} else if match := reference.FindStringSubmatch(line); match != nil {
			named = match[1:]
		}
		switch {
		case text.ContainsAny(line, "part", "amends") && !strings.Contains(line, " by"):
			d.Amends = append(d.Amends, named...)
		case text.ContainsAny(line, "superseded by", "replaced by") && !strings.Contains(line, "part"):
			d.SupersededBy = append(d.SupersededBy, named...)
			d.Standing = Withdrawn
		case text.ContainsAny(line, "supersedes", "replaces"):
			d.Supersedes = append(d.Supersedes, named...)
		}
	}
	return nil
}
