package documents

import (
	"strings"

	"kedge/internal/text"
)

// The fields of a record.
const (
	statusField       = "status"
	dateField         = "date"
	titleField        = "title"
	supersedesField   = "supersedes"
	supersededByField = "superseded by"
	amendsField       = "amends"
)

// labels maps what teams call a field, in plain letters, to that field.
var labels = byWord(map[string]string{
	statusField: "status state adrstatus decisionstatus currentstatus statushistory statut état estado estatus stato " +
		"situação zustand статус ステータス 状態 状态 狀態 상태",
	dateField:         "date decisiondate datedecided decidedon decided created datum fecha data дата 日付 日期 날짜",
	titleField:        "title titel titre título titolo",
	supersedesField:   "supersedes supercedes replaces obsoletes",
	supersededByField: "supersededby supercededby replacedby obsoletedby deprecatedby",
	amendsField:       "amends extends",
})

func byWord(lists map[string]string) map[string]string {
	fields := map[string]string{}
	for field, words := range lists {
		for word := range strings.FieldsSeq(words) {
			fields[word] = field
		}
	}
	return fields
}

func fieldOf(label string) string {
	return labels[text.Letters(strings.TrimLeft(label, "0123456789. "))]
}

// How headings begin.
var (
	decisionTitles = []string{
		"decision outcome", "decision:", "decisions", "decision", "the decision", "proposal", "resolution",
	}
	foreignDecisionTitles = strings.Fields(
		"entscheidung décision decisión decisão besluit beslissing beslut decyzja решение 決定 决策 决定 결정")
	// outcomeTitles stand for the decision in a document that is known to be a record.
	outcomeTitles = []string{"outcome", "solution", "chosen", "conclusion", "summary", "what"}
	contextTitles = strings.Fields("context problem background why kontext contesto контекст コンテキスト 背景 上下文")
	optionTitles  = []string{
		"considered options", "options considered", "options", "considered alternatives", "alternatives",
		"rejected alternatives", "rejected options", "other options",
	}
)

// What a status says, as alternatives of a pattern.
const (
	// refusedWords are for a record that did not take effect, and so replaces no other.
	refusedWords = `not (?:accepted|approved|adopted)|rejected|declined|denied|refused|abandoned|withdrawn|cancell?ed|` +
		`reverted|reversed|rolled back|revoked|rescinded|retracted|dropped|discarded|won['’]?t (?:do|fix)|` +
		`abgelehnt|verworfen|zurückgezogen|rejetée?|refusée?|abandonnée?|rechazad[oa]|rejeitad[oa]|` +
		`rifiutat[oa]|afgewezen|отклонено?|却下|已?拒绝`
	endedWords = `deprecated|super[sc]ed+ed|replaced|obsoleted?|retired|outdated|archived|expired|inactive|overturned|` +
		`discontinued|no longer \pL+|veraltet|ersetzt|abgelöst|überholt|obsolète|remplacée?|dépréciée?|obsolet[oa]|` +
		`reemplazad[oa]|sustituid[oa]|substituíd[oa]|depreciad[oa]|descontinuad[oa]|sostituit[oa]|vervangen|` +
		`устарело|заменено?|廃止|非推奨|已?废弃`
	openWords     = `not yet \pL+|propos\pL+|pending|draft|reopened|on hold|(?:in|under) review`
	acceptedWords = `accepted|approved|adopted|agreed|decided|implemented|active|done|final|` +
		`akzeptiert|angenommen|acceptée?|aceptad[oa]|aceit[oa]|aprovad[oa]|aprobad[oa]|accettat[oa]|geaccepteerd|` +
		`принято?|承認済み?|承認|已接受`
)
