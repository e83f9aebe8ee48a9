package index

import (
	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/search/query"

	"kedge/index/corpus"
	"kedge/internal/terms"
)

const (
	titleBoost  = 2
	phraseBoost = 0.5
	maxPhrases  = 12
	// maxPostings bounds the work of a search, whatever the size of the vault. The terms that it
	// leaves out are the commonest, and still count when the candidates are ranked.
	maxPostings = 4000
)

var (
	wordFields = []string{titleField, textField, saidField, asideField}
	// fieldsOfTag has the tags that fields stand for. As a filter, such a tag would be read for half the index.
	fieldsOfTag = map[string][]string{
		"":                wordFields,
		corpus.Concluded:  {titleField, textField},
		corpus.Said:       {saidField},
		corpus.AnyPassage: {saidField, asideField},
	}
)

// queryFor has Bleve look for the rarest of some words, and for those that stand side by side.
// It is nil if the index has none of them.
func (r *Reader) queryFor(weighed *corpus.Query, words, tag string) query.Query {
	fields, suffice := fieldsOfTag[tag]
	if !suffice {
		fields = wordFields
	}
	anyOf := bleve.NewDisjunctionQuery()
	add := func(boost float64, phrase ...string) {
		for _, field := range fields {
			if r.count(phrase[0], field) > 0 && r.count(phrase[len(phrase)-1], field) > 0 {
				anyOf.AddQuery(phraseQuery(phrase, field, boost*boostOf(field)))
			}
		}
	}
	sought := terms.Set{}
	postings := 0
	for _, term := range weighed.Terms {
		postings += r.count(term.Text, fields...)
		if postings > maxPostings && len(anyOf.Disjuncts) > 0 {
			break
		}
		sought[term.Text] = true
		add(term.Weight, term.Text)
	}
	inOrder := terms.Of(words)
	phrases := 0
	for i := 1; i < len(inOrder) && phrases < maxPhrases; i++ {
		if sought[inOrder[i-1]] && sought[inOrder[i]] {
			add(phraseBoost, inOrder[i-1:i+1]...)
			phrases++
		}
	}
	switch {
	case len(anyOf.Disjuncts) == 0:
		return nil
	case suffice:
		return anyOf
	}
	// The tag narrows the search and adds nothing to a score.
	return bleve.NewConjunctionQuery(anyOf, phraseQuery([]string{tag}, tagsField, 0))
}

func boostOf(field string) float64 {
	if field == titleField {
		return titleBoost
	}
	return 1
}

func phraseQuery(phrase []string, field string, boost float64) query.Query {
	if len(phrase) == 1 {
		q := bleve.NewTermQuery(phrase[0])
		q.SetField(field)
		q.SetBoost(boost)
		return q
	}
	q := bleve.NewPhraseQuery(phrase, field)
	q.SetBoost(boost)
	return q
}
