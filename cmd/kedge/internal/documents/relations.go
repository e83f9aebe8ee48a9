package documents

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"kedge/internal/text"
)

const (
	partly        = `(?:in )?part(?:s|ly|ial|ially)?\b`
	relationVerbs = `(?:super[sc]ed+ed|replaced|obsoleted|deprecated)(?: in part| on [\w ,-]{4,20}?)?` +
		`[ -](?:by|with|in favou?r of)|` +
		`(?:ersetzt|abgelöst) durch|remplacée? par|(?:reemplazad|sustituid|substituíd)[oa] (?:por|pel[oa])`
	activeVerbs = `super[sc]edes|replaces|obsoletes|ersetzt|remplace|reemplaza|substitui`
)

var (
	relation = regexp.MustCompile(`(?i)\b(?:(` + relationVerbs + `)|(` + activeVerbs + `)|(amends|extends)|amended by)\b`)
	// ownRelation opens a line that relates the record itself, and not something in it.
	ownRelation = regexp.MustCompile(`(?i)^\PL*(?:(?:note|update|warning)\PL+)?` + thisRecord +
		`?(?:` + partly + ` )?(?:` +
		relationVerbs + "|" + activeVerbs + `|amends)\b`)
	withoutBy = regexp.MustCompile(`(?im)^\PL*super[sc]eded[ :(–-]*⟦`)
	partial   = regexp.MustCompile(`(?i)\b` + partly)
	clauseEnd = regexp.MustCompile(`(?i)[.;] +\pL|\b(because|see|which|but|since|related|relates)\b`)

	// linkMark is a link in a section's lines: its words, then where it leads.
	linkMark = regexp.MustCompile(`⟦([^⟧]*?)¦([^⟧]*)⟧`)
	fileName = regexp.MustCompile(`(?i)[\w./-]+\.(?:md|mdx|markdown|adoc|rst)\b|\b\d{3,8}-\pL[\w-]*`)
	// ownNumber is a number in a record's own style: after a prefix, or padded with zeros.
	ownNumber = regexp.MustCompile(`(?i)(?:\b(?:m?adr|dr|decision|record)s?(?:-\pL+-|[ #_-]*)(\d{1,5})|` +
		`(?:^|[\s,\[(#"'])(0\d{2,4}))\b` +
		`((?:(?:, ?| and | & )\d{1,4}\b)*)`)
	// bareNumbers name records where nothing else follows the relation.
	bareNumbers = regexp.MustCompile(`^[\s:\["'-]*(?:#?\d{1,4}(?:[\s,&"']|and|- )*)+[\s.\])]*$`)
	digits      = regexp.MustCompile(`\d+`)
)

// readRelations finds the records that this one replaces, yields to or amends.
func (d *Document) readRelations(facts fields, all []*section) {
	for _, name := range []string{supersedesField, supersededByField, amendsField} {
		for line := range strings.SplitSeq(facts[name], "\n") {
			d.relate(name + " " + line)
		}
	}
	d.relate(withoutBy.ReplaceAllString(facts[statusField], "superseded by ⟦"))
	for _, s := range all {
		for _, line := range s.lines {
			if ownRelation.MatchString(line) {
				d.relate(line)
			}
		}
	}
}

// relate gives each relation in a text the records that are named in its clause.
func (d *Document) relate(words string) {
	verbs := relation.FindAllStringSubmatchIndex(withoutLinks(words), -1)
	for i, verb := range verbs {
		clause := words[verb[1]:]
		if i+1 < len(verbs) {
			clause = words[verb[1]:verbs[i+1][0]]
		}
		clause, _, _ = strings.Cut(strings.TrimLeft(clause, ": \n"), "\n")
		if end := clauseEnd.FindStringIndex(withoutLinks(clause)); end != nil {
			clause = clause[:end[0]]
		}
		isPartial := partial.MatchString(words[max(0, verb[0]-12):verb[1]] + " " + withoutLinks(clause))
		list := &d.Amends
		switch {
		case verb[2] >= 0 && !isPartial:
			list = &d.SupersededBy
		case verb[4] >= 0 && !isPartial:
			list = &d.Supersedes
		case verb[4] < 0 && verb[6] < 0:
			continue
		}
		for _, reference := range references(clause) {
			if !slices.Contains(*list, reference) {
				*list = append(*list, reference)
			}
		}
	}
}

// withoutLinks blanks links, so that their words are not read, and keeps every other word's place.
func withoutLinks(words string) string {
	return linkMark.ReplaceAllStringFunc(words, func(link string) string { return strings.Repeat("_", len(link)) })
}

// references lists the files and numbers that a clause names.
func references(clause string) (named []string) {
	if bareNumbers.MatchString(clause) {
		return digits.FindAllString(clause, -1)
	}
	clause = linkMark.ReplaceAllStringFunc(clause, func(link string) string {
		match := linkMark.FindStringSubmatch(link)
		target, err := url.Parse(match[2])
		if err != nil || !Readable(target.Path) && !fileName.MatchString(path.Base(target.Path)) {
			return match[1]
		}
		named = append(named, target.Path)
		return ""
	})
	named = append(named, fileName.FindAllString(clause, -1)...)
	for _, match := range ownNumber.FindAllStringSubmatch(fileName.ReplaceAllString(clause, ""), -1) {
		named = append(named, match[1]+match[2])
		if strings.HasSuffix(strings.TrimRight(clause, ". "), match[3]) {
			named = append(named, digits.FindAllString(match[3], -1)...)
		}
	}
	return named
}

func isBlank(value string) bool {
	return slices.Contains([]string{"", "na", "none", "no", "nobody", "tbd"}, text.Letters(value))
}

// filed maps the source of each document, of this import or an earlier one, to its conclusion.
type filed map[string]string

// find returns the conclusion of the one record that a reference names. It looks where
// a link leads, then beside the record that has the reference, then anywhere.
func (f filed) find(from, reference string) (id string, found bool) {
	if id := f[path.Join(path.Dir(from), reference)]; id != "" {
		return id, id != f[from]
	}
	isNumber := digits.FindString(reference) == reference
	var beside, elsewhere []string
	for source, id := range f {
		meant := stem(source) == stem(reference)
		if isNumber {
			number := digits.FindString(path.Base(source))
			meant = number != "" && strings.TrimLeft(number, "0") == strings.TrimLeft(reference, "0")
		}
		switch {
		case !meant || source == from || strings.Contains(source, "#"):
		case series(source) == series(from):
			beside = append(beside, id)
		case !isNumber:
			elsewhere = append(elsewhere, id)
		}
	}
	if len(beside) == 0 {
		beside = elsewhere
	}
	if len(beside) != 1 {
		return "", false
	}
	return beside[0], true
}

func stem(file string) string {
	name := strings.ToLower(path.Base(file))
	return strings.TrimSuffix(name, path.Ext(name))
}

// series is the folder within which records are numbered. Some teams sort them into folders by status.
func series(source string) string {
	dir := path.Dir(source)
	if statusWord.MatchString(path.Base(dir)) {
		return path.Dir(dir)
	}
	return dir
}
