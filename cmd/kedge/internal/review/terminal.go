package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"kedge/cmd/kedge/internal/render"
	"kedge/cmd/kedge/internal/workspace"
	"kedge/internal/ident"
	"kedge/internal/text"
	"kedge/vault"
)

// Keys gives each verb its one key, in the terminal and on the web page.
var Keys = map[string]Verb{"k": Keep, "s": Share, "d": Drop, "m": ToUser, "r": Reaffirm, "w": Win, "b": Both}

// screen is the terminal review. It reads the vault again after each action,
// since one action can settle several items.
type screen struct {
	ctx       context.Context
	workspace *workspace.Workspace
	// left is how many more items this sitting takes.
	left int
	// waiting counts all that needs review, and ahead what this sitting has not passed.
	waiting, ahead int
	passed         []string
	// history has an entry for each item dealt with; one that was skipped has no action.
	history []step

	item          *vault.Conclusion
	body, message string
	scroll        int
	width, height int
	err           error
}

type step struct {
	id   string
	done *Done
}

type edited struct {
	draft *Draft
	err   error
}

// Terminal reviews up to limit items with the keyboard, and returns a summary.
func Terminal(ctx context.Context, w *workspace.Workspace, limit int) (string, error) {
	s := &screen{ctx: ctx, workspace: w, left: limit, width: 80, height: 24}
	if s.advance(""); s.item != nil {
		if _, err := tea.NewProgram(s, tea.WithContext(ctx)).Run(); err != nil {
			return "", err
		}
	}
	acted := len(slices.DeleteFunc(s.history, func(st step) bool { return st.done == nil }))
	if acted == 0 && s.waiting == 0 {
		return "Nothing needs review.", s.err
	}
	return fmt.Sprintf("Reviewed %s; %d still waiting.", text.Count(acted, "conclusion"), s.waiting), s.err
}

// advance shows the next item, or the one with an id.
func (s *screen) advance(id string) {
	view, err := s.workspace.View(s.ctx)
	if s.item, s.err = nil, err; err != nil {
		return
	}
	defer view.Close()
	queue := Queue(view.Judged(false), s.workspace.Project.Usage())
	s.waiting = len(queue)
	queue = slices.DeleteFunc(queue, func(c *vault.Conclusion) bool { return slices.Contains(s.passed, c.ID) })
	if s.ahead = len(queue); s.ahead == 0 || s.left == 0 {
		s.body = "That is all for now.\n"
		return
	}
	s.item, s.scroll = queue[max(0, slices.IndexFunc(queue, func(c *vault.Conclusion) bool { return c.ID == id }))], 0
	s.item.Trace = s.workspace.Project.Trace(s.item.ID)
	s.body = render.Conclusion(s.item)
	for _, id := range s.item.Contests {
		if opponent := view.Judge.Get(id); opponent != nil {
			s.body += "\n" + render.Warn("Against") + "\n" + render.Conclusion(opponent)
		}
	}
}

func (s *screen) Init() tea.Cmd { return nil }

func (s *screen) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		s.width, s.height = max(message.Width, 20), max(message.Height, 8)
	case edited:
		if err := message.err; err != nil {
			s.show(fmt.Errorf("the editor failed (%w): set $EDITOR", err))
		} else {
			s.show(message.draft.Finish(s.act))
		}
	case tea.KeyPressMsg:
		return s, s.press(message.String())
	}
	return s, nil
}

func (s *screen) press(key string) tea.Cmd {
	switch verb := Keys[key]; {
	case key == "q" || key == "ctrl+c" || key == "esc" || s.item == nil && key == "enter" || s.err != nil:
		return tea.Quit
	case key == "u":
		s.show(s.undo())
	case s.item == nil:
	case key == "down":
		s.scroll++
	case key == "up":
		s.scroll = max(0, s.scroll-1)
	case key == "n" || key == "space" || key == "right":
		s.pass(nil, "skipped")
	case key == "e":
		draft, err := NewDraft(s.item)
		if s.show(err); err == nil {
			return tea.ExecProcess(draft.Editor(), func(err error) tea.Msg { return edited{draft, err} })
		}
	case verb != "":
		s.show(s.act(Action{Verb: verb, ID: s.item.ID}))
	}
	return nil
}

func (s *screen) show(err error) {
	if err != nil {
		s.message = render.Bad(render.Words(err.Error()))
	}
}

func (s *screen) act(action Action) error {
	done, err := Do(s.ctx, s.workspace, action)
	if err == nil {
		s.pass(&done[0], done[0].Said)
	}
	return err
}

func (s *screen) pass(done *Done, said string) {
	s.history, s.passed = append(s.history, step{s.item.ID, done}), append(s.passed, s.item.ID)
	s.message, s.left = render.Good(ident.Short(s.item.ID)+" "+said), s.left-1
	s.advance("")
}

func (s *screen) undo() error {
	if len(s.history) == 0 {
		return nil
	}
	last := s.history[len(s.history)-1]
	if last.done != nil {
		if err := Undo(s.ctx, s.workspace, *last.done); err != nil {
			return err
		}
	}
	s.history, s.passed = s.history[:len(s.history)-1], s.passed[:len(s.passed)-1]
	s.message, s.left = "undone", s.left+1
	s.advance(last.id)
	return nil
}

func (s *screen) View() tea.View {
	title, keys := "kedge review", "u undo · q quit"
	if c := s.item; c != nil {
		reason := ReasonFor(c)
		title = fmt.Sprintf("kedge review · %d of %d · %s", len(s.history)+1, len(s.history)+min(s.left, s.ahead), render.Warn(string(reason)))
		own := map[Reason]string{Contested: "w this one wins · b both stand · ", Unreviewed: "k keep · "}[reason]
		if own == "" {
			own = "r reaffirm without the failed premise · k keep as it is · "
		}
		if c.Operational {
			title += " · about the agent: m keeps it for all your projects"
		}
		keys = own + "s share · e edit · m move to user scope · d drop · n skip · " + keys
	}
	// A line may break only between keys.
	keys = strings.ReplaceAll(strings.ReplaceAll(keys, " ", "\u00a0"), "\u00a0·\u00a0", "   ")
	footer := ansi.Wrap(s.message+"\n"+render.Faint(keys), s.width, "")
	lines := strings.Split(ansi.Wrap(s.body, s.width, ""), "\n")
	room := max(1, s.height-3-strings.Count(footer, "\n"))
	s.scroll = min(s.scroll, max(0, len(lines)-room))
	if lines = lines[s.scroll:]; len(lines) > room {
		lines = append(lines[:room-1], render.Faint("more below: ↓ and ↑ scroll"))
	}
	view := tea.NewView(render.Bold(title) + "\n\n" + strings.Join(lines, "\n") + strings.Repeat("\n", room-len(lines)+1) + footer)
	view.AltScreen = true
	return view
}
