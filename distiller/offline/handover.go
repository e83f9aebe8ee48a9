package offline

import (
	"cmp"
	"slices"
	"strings"

	"kedge/internal/prose"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/catalog"
)

// Handover says where a session stopped, from its last turns and its task list.
func Handover(session []*vault.Anchor) vault.Handover {
	var h vault.Handover
	tasks, lastWords := map[string]string{}, ""
	var order []string
	for _, a := range session {
		if a.Abandoned || a.Mark || a.Agent != "" {
			continue
		}
		h.ID, h.Branch, h.Time, h.Origin = a.Session, a.Branch, a.Time, vault.ByRules
		for _, e := range a.Entries {
			switch {
			case e.Role == vault.RoleTask:
				tasks[e.Text], order = e.Outcome, append(order, e.Text)
			case e.Role == vault.RoleUser:
				lastWords = ""
			case e.Role == vault.RoleAssistant:
				lastWords = e.Text
			case a.ClassOf(e) == vault.ToolEdit && slices.Contains(a.Files, e.Text):
				h.Files = append([]string{e.Text}, h.Files...)
			case a.ClassOf(e) != vault.ToolShell || e.Outcome != vault.Succeeded:
			case text.ContainsAny(e.Text, "stash list", "stash show"):
			case text.ContainsAny(e.Text, "stash pop", "stash apply", "stash drop"):
				h.LeftBehind = ""
			case strings.Contains(e.Text, "git stash"):
				h.LeftBehind = "a git stash"
			}
		}
	}
	h.Files = vault.Distinct(h.Files)
	h.Files = h.Files[:min(len(h.Files), maxTouched/3)]
	for _, title := range vault.Distinct(order) {
		switch tasks[title] {
		case catalog.WorkDoing:
			h.InFlight = vault.Phrase(title)
		case catalog.WorkOpen:
			h.Next = cmp.Or(h.Next, vault.Phrase(title))
		}
	}
	closeWith(&h, lastWords)
	return h
}

// closeWith reads the agent's last words for a question and a next step.
func closeWith(h *vault.Handover, lastWords string) {
	for _, s := range prose.Sentences(lastWords) {
		words := prose.Plain(s.Text)
		lower, heading := strings.ToLower(words), strings.ToLower(s.Heading)
		switch {
		case len(prose.Subject(words)) < 2 || strings.HasSuffix(words, ":"):
		case s.Cues.Has(prose.Asks) && len(prose.Subject(words)) >= 4:
			h.Waiting = vault.Phrase(words)
		case text.HasAnyPrefix(lower, "next:", "next,", "next step", "the next step", "still to do", "todo", "remaining") || text.HasAnyPrefix(heading, "next step", "remaining", "todo"):
			if _, step, labelled := strings.Cut(words, ": "); labelled && strings.Index(words, ": ") < 14 {
				words = step
			}
			h.Next = cmp.Or(h.Next, vault.Phrase(words))
		}
	}
}
