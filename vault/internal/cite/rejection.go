package cite

import (
	"slices"
	"strings"
	"unicode"

	"kedge/internal/lazy"
	"kedge/internal/text"
)

// A name that a text turns down, or says is absent, is expected to go. These are
// the words that say so. In a language that they do not cover, such a name is
// cited like any other.
const (
	negations = `not no never don't dont doesn't cannot can't mustn't shouldn't nor without
		nicht kein keine keinen keinem nie niemals ohne pas jamais sans aucun nunca sin não nao sem non mai senza niet geen nooit
		не нет никогда без`
	rejections = `avoid instead rather unlike replace replaces replaced replacing remove removed removing drop dropped dropping
		delete deleted rename renamed deprecated deprecate legacy old former formerly previously obsolete forbidden banned
		stop stopped away abandoned rejected
		statt anstatt anstelle vermeiden vermeide entfernt entfernen veraltet lieu plutôt éviter évitez supprimé supprimer
		vez lugar evitar evita evite eliminado eliminar invés removido invece plaats вместо избегайте удалить удалён устарел`
	// After a negation these say that a thing must stay as it is.
	protections = `edit hand-edit change touch modify raise lower increase decrease bump remove delete rename drop move forget skip
		bypass exceed break overwrite ändern modifier modifiez cambiar cambies modificar alterar mude менять меняйте`
	// These follow a name.
	absences = `deprecated removed gone obsolete legacy dropped deleted renamed replaced forbidden banned unused rejected longer
		entfernt veraltet supprimé obsolète eliminado obsoleto removido удалён удален устарел`
	// A negation after a name counts only with one of these.
	usages = `exist exists use used needed allowed supported verwenden benutzen nutzen mehr existe usa usar utilisé используется использовать`

	// wordsAround is how far from a name such a word counts.
	wordsAround = 4
)

// Languages without spaces are matched by substring.
var (
	unspacedBefore = []string{
		"不要", "不用", "不使用", "不再", "禁止", "禁用", "勿", "别用", "而不是", "而非", "避免", "移除", "删除", "废弃", "弃用", "没有", "取代", "替代", "旧",
	}
	unspacedProtections = []string{"改", "编辑", "不要删", "不要移"}
	unspacedAfter       = []string{
		"废弃", "弃用", "已移除", "已删除", "不再", "不存在",
		"ではなく", "の代わり", "使わない", "使用しない", "禁止", "廃止", "非推奨", "削除", "存在しない",
		"대신", "말고", "아니라", "사용하지", "쓰지", "금지", "삭제", "제거",
	}
	// nearClause ends the stretch in which those count.
	nearClause = lazy.Regexp(`[,;:!?()|\n—，。；：！？（）]|\.(\s|$)| - |\b(because|so|since|but|when|if|unless|until)\b`)
	listGap    = lazy.Regexp(`^[\s\x60*,/、()]*(or|and|nor|oder|und|ou|et|o|y|e|или|и|或|和)?[\s\x60*]*$`)
	badLabel   = lazy.Regexp(`(?i)^\W*(❌|🚫|⛔|(bad|wrong|incorrect|don't|avoid|never|before|old|deprecated|removed)\W*(:|$))`)
)

// markRejected sets rejected on the mentions of a text.
func markRejected(words string, all []mention) {
	labelled := badLabel().MatchString(words)
	// A word such as "not" reaches only as far as the next name, and those listed with it.
	var last *mention
	for i := range all {
		m := &all[i]
		from := 0
		if last != nil {
			from = last.end
		}
		gap := words[from:m.start]
		// The words of one command share its fate.
		listed := last != nil && last.rejected && listGap().MatchString(gap)
		m.rejected = labelled || listed || rejectsNext(clauseBefore(gap)) || rejectsLast(clauseAfter(words[m.end:]))
		if m.quoted || !isPlain(m.text) && !strings.Contains(m.text, "-") {
			last = m
		}
	}
}

func clauseBefore(words string) string {
	words = words[max(0, len(words)-80):]
	if ends := nearClause().FindAllStringIndex(words, -1); len(ends) > 0 {
		return words[ends[len(ends)-1][1]:]
	}
	return words
}

func clauseAfter(words string) string {
	// A label in brackets is about the name before it.
	words = strings.TrimLeft(words[:min(len(words), 60)], "`*() （")
	words, _, _ = strings.Cut(words, "`")
	if end := nearClause().FindStringIndex(words); end != nil {
		return words[:end[0]]
	}
	return words
}

func wordsOf(clause string) []string {
	clause = strings.ReplaceAll(strings.ToLower(clause), "’", "'")
	return strings.FieldsFunc(clause, func(r rune) bool { return !unicode.IsLetter(r) && r != '\'' && r != '-' })
}

// rejectsNext reports whether a clause turns down the name that follows it.
func rejectsNext(clause string) bool {
	words := wordsOf(clause)
	words = words[max(0, len(words)-wordsAround):]
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return among(w, list) })
	}
	if has(negations) {
		return !has(protections)
	}
	// "Over" turns a name down only after another name, or after a choice.
	over := len(words) > 0 && words[len(words)-1] == "over" && (len(words) == 1 || has("chose choose prefer picked"))
	if has(rejections) || over {
		return true
	}
	tail := clause[max(0, len(clause)-30):]
	return text.ContainsAny(tail, unspacedBefore...) && !text.ContainsAny(tail, unspacedProtections...)
}

// rejectsLast reports whether a clause says that the name before it is absent or unwanted.
func rejectsLast(clause string) bool {
	words := wordsOf(clause)
	words = words[:min(len(words), wordsAround)]
	has := func(list string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return among(w, list) })
	}
	return has(absences) || has(negations) && has(usages) || text.ContainsAny(clause[:min(len(clause), 30)], unspacedAfter...)
}
