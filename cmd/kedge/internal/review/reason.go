package review

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/boundary"
)

// LostReason returns the reason that an action would leave without its premise
// and does not replace, or "". The write reports any error.
func LostReason(ctx context.Context, w *workspace.Workspace, action Action) string {
	if action.Verb != Reaffirm || strings.TrimSpace(action.Why) != "" {
		return ""
	}
	view, err := w.QuickView(ctx)
	if err != nil {
		return ""
	}
	defer view.Close()
	c, err := view.Show(action.ID)
	if err != nil || !c.Status.Live() {
		return ""
	}
	var opponents []*vault.Conclusion
	for _, id := range c.Contests {
		opponent, err := view.Show(id)
		if err == nil {
			opponents = append(opponents, opponent)
		}
	}
	return boundary.LostReason(c, opponents, action.Premises)
}

// reasonPrompt is the line on which a person types a new reason.
type reasonPrompt struct {
	typed []rune
}

func (p *reasonPrompt) add(words string) {
	p.typed = append(p.typed, []rune(strings.ReplaceAll(text.Clean(words), "\n", " "))...)
}

func (p *reasonPrompt) String() string {
	return "Its reason rests on a premise that goes. " + render.Bold("Why does it still stand?") + "\n> " + string(p.typed) + "█"
}

// typeReason handles a key while the prompt is open.
func (s *screen) typeReason(key tea.KeyPressMsg) tea.Cmd {
	switch key.String() {
	case "ctrl+c":
		return tea.Quit
	case "esc":
		s.prompt = nil
	case "backspace":
		s.prompt.typed = s.prompt.typed[:max(0, len(s.prompt.typed)-1)]
	case "enter":
		why := string(s.prompt.typed)
		s.prompt = nil
		s.showError(s.act(Action{Verb: Reaffirm, ID: s.item.ID, Why: why}))
	default:
		s.prompt.add(key.Text)
	}
	return nil
}
