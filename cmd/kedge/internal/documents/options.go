package documents

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
)

var (
	optionLabel = regexp.MustCompile(`^(?:(?i:option|alternative) #?(\w{1,2})\b|\(?([A-Z]|\d{1,2})[.:)] )`)
	// namedLabel finds "option 2", "2)", or a capital that stands alone and opens no sentence.
	namedLabel = regexp.MustCompile(`(?i:options?|alternative) #?(\d{1,2}|[a-zA-Z])\b|[\pL,] \(?([A-Z])\b|` +
		`^([A-Z]|\d)(?:[.:)]|$)|\b([A-Z]|\d)\)`)
	weighing     = regexp.MustCompile(`(?i)^(pros|cons|pros and cons|(dis)?advantages):?$`)
	markedChosen = regexp.MustCompile(`(?i)[(\[–—-] ?(chosen|selected|accepted|preferred)( option)?([)\]]|$)|✅`)
)

// losers are the considered options that did not win. A list of options holds the
// winner, so if that cannot be told, none is called rejected.
func (d *Document) losers(winner string, all []*section) (rejected []vault.Rejected) {
	considered := find(all, optionTitles...)
	options := optionsIn(considered, below(all, considered))
	won := winners(winner, options)
	if len(options) > 0 && len(won) == 0 && !considered.titled("alternatives", "considered alt", "rejected", "other") {
		d.remark("none of its options is filed as rejected, since the chosen one is unclear")
		return nil
	}
	for i, option := range options[:min(len(options), vault.MaxItems)] {
		option = nameOf(option)
		if !slices.Contains(won, i) && option != "" {
			because := verdicts(option, "bad", all)
			rejected = append(rejected, vault.Rejected{Option: text.Clip(option, 200), Because: because})
		}
	}
	return rejected
}

// optionsIn reads options from a list, a table's first column or subheadings.
func optionsIn(considered *section, children []*section) (options []string) {
	if len(considered.items) > 0 {
		return considered.items
	}
	for _, child := range children {
		if child.level == children[0].level && !weighing.MatchString(child.title) {
			options = append(options, child.title)
		}
	}
	if len(options) == 0 {
		return considered.rows
	}
	return options
}

func nameOf(option string) string {
	name, rest, _ := strings.Cut(strings.ReplaceAll(option, " – ", " - "), " - ")
	if rest != "" && optionLabel.FindString(name) == name {
		return name + ": " + nameOf(rest)
	}
	return name
}

// winners returns the places of the options that a decision names by label or in
// full, that are marked, and of the one that is most like it.
func winners(decision string, options []string) (won []int) {
	exact := slices.IndexFunc(options, func(o string) bool { return text.Letters(nameOf(o)) == text.Letters(decision) })
	if exact >= 0 {
		return []int{exact}
	}
	var named []string
	for _, match := range namedLabel.FindAllStringSubmatch(decision, -1) {
		named = append(named, strings.ToLower(strings.Join(match[1:], "")))
	}
	isNamed := false
	likeliest := -1
	best := 0.6
	for i, option := range options {
		label := strconv.Itoa(i + 1)
		if match := optionLabel.FindStringSubmatch(option); match != nil {
			label = strings.ToLower(match[1] + match[2])
		}
		own := terms.SetOf(optionLabel.ReplaceAllString(nameOf(option), ""))
		wanted := termsFor(decision, own)
		isNamed = isNamed || slices.Contains(named, label) && strings.Contains(strings.ToLower(decision), "option")
		isQuoted := len(own) > 0 && own.Within(wanted) == 1 || quotesOpening(decision, option)
		if slices.Contains(named, label) || markedChosen.MatchString(option) || isQuoted {
			won = append(won, i)
		}
		if fit := own.Likeness(wanted) + max(own.Within(wanted), wanted.Within(own)); fit > best {
			likeliest = i
			best = fit
		}
	}
	if likeliest >= 0 && !isNamed {
		return append(won, likeliest)
	}
	return won
}

// quotesOpening is true if a decision names a long option by its first words.
func quotesOpening(decision, option string) bool {
	const enough = 4
	words := strings.Fields(option)
	return len(words) > enough && strings.Contains(text.Letters(decision), text.Letters(strings.Join(words[:enough], "")))
}

// termsFor are a decision's terms, with those of an option that it shortens: Postgres for PostgreSQL.
func termsFor(decision string, option terms.Set) terms.Set {
	wanted := terms.SetOf(decision)
	for word := range strings.FieldsSeq(decision) {
		word = text.Letters(word)
		for term := range option {
			if len(word) >= 5 && strings.HasPrefix(term, word) {
				wanted[term] = true
			}
		}
	}
	return wanted
}

// verdicts joins an option's "Good, because" or "Bad, because" lines.
func verdicts(option, kind string, all []*section) string {
	var reasons []string
	for _, s := range below(all, find(all, "pros and cons")) {
		if terms.SetOf(s.title).Likeness(terms.SetOf(option)) < 0.8 {
			continue
		}
		for _, own := range append([]*section{s}, below(all, s)...) {
			for _, item := range own.items {
				_, reason, found := strings.Cut(item, "because ")
				if found && strings.HasPrefix(strings.ToLower(item), kind) {
					reasons = append(reasons, strings.TrimSuffix(reason, "."))
				}
			}
		}
	}
	return strings.Join(reasons, "; ")
}
