package distiller

import (
	"strings"

	"github.com/tidwall/gjson"

	"kedge/distiller/model"
	"kedge/internal/text"
)

// A model may shorten an id to this many characters.
const leastID = 4

// opinion is what a model said of one note, not yet trusted.
type opinion struct {
	id, answer, quote, reason string
}

// parseOpinions needs a list of results. An answer that is none of the three is left empty.
func parseOpinions(reply string) (opinions []opinion, err error) {
	object, err := model.Object(reply, func(object string) bool { return gjson.Get(object, "results").IsArray() })
	if err != nil {
		return nil, err
	}
	for _, item := range gjson.Get(object, "results").Array() {
		o := opinion{
			id:     strings.ToLower(strings.Trim(item.Get("id").String(), "[] ")),
			quote:  item.Get("quote").Str,
			reason: item.Get("reason").Str,
		}
		for _, answer := range []string{stillTrue, outdated, cannotTell} {
			if text.Letters(item.Get("answer").Str) == text.Letters(answer) {
				o.answer = answer
			}
		}
		opinions = append(opinions, o)
	}
	return opinions, nil
}

// opinionOn returns the first opinion on a note, which is empty if there is none.
func opinionOn(id string, opinions []opinion) opinion {
	for _, o := range opinions {
		if o.id == id || len(o.id) >= leastID && strings.HasPrefix(id, o.id) {
			return o
		}
	}
	return opinion{}
}
