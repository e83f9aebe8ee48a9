package review

import (
	"cmp"
	"context"
	"errors"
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
	"kedge/vault/boundary"
)

// Keys gives each verb its one key, in the terminal and on the web page.
var Keys = map[string]Verb{"k": Keep, "s": Share, "d": Drop, "m": ToUser, "r": Reaffirm, "w": Win, "b": Both}

// screen is the terminal review. It reads the vault again after each action,
// since one action can settle several items.
type screen struct {
	ctx       context.Context
	workspace *workspace.Workspace
	// left is how many more items the limit allows.
	left int
	// waiting counts all that needs review, and ahead the part of it that is not in history.
	waiting, ahead int
	// history has an entry for each item that was acted on or skipped.
	history []step

	item          *vault.Conclusion
	seen          boundary.Version
	body, message string
	scroll        int
	width, height int
	err           error
	// inDoubt is true if news goes against a premise of the item.
	inDoubt bool
	// prompt is nil unless a new reason is being typed.
	prompt *reasonPrompt
}

type step struct {
	id string
	// done is nil for an item that was skipped.
	done *Done
}

// edited is the message that the editor has exited.
type edited struct {
	draft *Draft
	err   error
}

// Terminal reviews up to limit items with the keyboard, and returns a summary.
func Terminal(ctx context.Context, w *workspace.Workspace, limit int) (string, error) {
	s := &screen{ctx: ctx, workspace: w, left: limit, width: 80, height: 24}
	s.advance("")
	if s.item != nil {
		program := tea.NewProgram(s, tea.WithContext(ctx))
		if _, err := program.Run(); err != nil {
			return "", err
		}
	}
	acted := 0
	for _, st := range s.history {
		if st.done != nil {
			acted++
		}
	}
	if acted == 0 && s.waiting == 0 {
		return "Nothing needs review.", s.err
	}
	return fmt.Sprintf("Reviewed %s; %d still waiting.", text.Count(acted, "conclusion"), s.waiting), s.err
}

// advance shows the next item, or the one with an id.
func (s *screen) advance(id string) {
	view, err := s.workspace.View(s.ctx)
	s.item = nil
	s.err = err
	if err != nil {
		return
	}
	defer view.Close()
	queue := Queue(view.Judged(false), s.workspace.Project.Usage())
	s.waiting = len(queue)
	queue = slices.DeleteFunc(queue, s.inHistory)
	s.ahead = len(queue)
	if s.ahead == 0 || s.left == 0 {
		s.body = "That is all for now.\n"
		return
	}
	s.item = queue[0]
	if i := slices.IndexFunc(queue, func(c *vault.Conclusion) bool { return c.ID == id }); i >= 0 {
		s.item = queue[i]
	}
	s.seen, s.err = seen(s.workspace, view, s.item.ID)
	s.scroll = 0
	s.inDoubt = false
	s.item.Trace = s.workspace.Project.Trace(s.item.ID)
	s.body = render.Conclusion(s.item)
	for _, id := range s.item.Contests {
		opponent, err := view.Show(id)
		if err == nil {
			s.body += "\n" + render.Warn("Against") + "\n" + render.Conclusion(opponent)
			s.inDoubt = s.inDoubt || opponent.DoubtedPremise(s.item.ID) != ""
		}
	}
}

func (s *screen) inHistory(c *vault.Conclusion) bool {
	return slices.ContainsFunc(s.history, func(st step) bool { return st.id == c.ID })
}

func (s *screen) Init() tea.Cmd { return nil }

func (s *screen) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		s.width = max(message.Width, 20)
		s.height = max(message.Height, 8)
	case edited:
		if err := message.err; err != nil {
			s.showError(fmt.Errorf("the editor failed (%w): set $EDITOR", err))
		} else {
			s.showError(message.draft.Finish(s.act))
		}
	case tea.PasteMsg:
		if s.prompt != nil {
			s.prompt.add(message.Content)
		}
	case tea.KeyPressMsg:
		if s.prompt != nil {
			return s, s.typeReason(message)
		}
		return s, s.press(message.String())
	}
	return s, nil
}

func (s *screen) press(key string) tea.Cmd {
	switch verb := Keys[key]; {
	case key == "q" || key == "ctrl+c" || key == "esc" || s.item == nil && key == "enter" || s.err != nil:
		return tea.Quit
	case key == "u":
		s.showError(s.undo())
	case s.item == nil:
	case key == "down":
		s.scroll++
	case key == "up":
		s.scroll = max(0, s.scroll-1)
	case key == "n" || key == "space" || key == "right":
		s.record(nil, "skipped")
	case key == "e":
		draft, err := NewDraft(s.workspace.Project, s.item)
		s.showError(err)
		if err == nil {
			return tea.ExecProcess(draft.Editor(), func(err error) tea.Msg { return edited{draft, err} })
		}
	case verb == Reaffirm && LostReason(s.ctx, s.workspace, Action{Verb: verb, ID: s.item.ID}) != "":
		s.prompt = &reasonPrompt{}
	case verb != "":
		s.showError(s.act(Action{Verb: verb, ID: s.item.ID}))
	}
	return nil
}

func (s *screen) showError(err error) {
	if err != nil {
		s.message = render.Bad(render.Words(err.Error()))
	}
}

func (s *screen) act(action Action) error {
	action.Seen = cmp.Or(action.Seen, s.seen)
	done, err := Do(s.ctx, s.workspace, action)
	if errors.Is(err, boundary.ErrChanged) {
		s.advance(action.ID)
	}
	if err != nil {
		return err
	}
	s.record(&done[0], done[0].Said)
	for _, warning := range done[0].Warnings {
		s.message += "\n" + render.Warn("warning:") + " " + render.Words(warning)
	}
	return nil
}

// record adds the current item to the history, and moves on.
func (s *screen) record(done *Done, said string) {
	s.history = append(s.history, step{s.item.ID, done})
	s.message = render.Good(ident.Short(s.item.ID) + " " + said)
	s.left--
	s.advance("")
}

func (s *screen) undo() error {
	if len(s.history) == 0 {
		return nil
	}
	last := s.history[len(s.history)-1]
	if last.done != nil {
		err := Undo(s.ctx, s.workspace, *last.done)
		if errors.Is(err, boundary.ErrChanged) {
			// The next undo then only goes back past it.
			s.history[len(s.history)-1].done = nil
		}
		if err != nil {
			return err
		}
	}
	s.history = s.history[:len(s.history)-1]
	s.message = "undone"
	s.left++
	s.advance(last.id)
	return nil
}

func (s *screen) View() tea.View {
	// Spaces that cannot break keep each key on one line with its meaning.
	keys := s.keyHelp()
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(key, " ", "\u00a0")
	}
	message := s.message
	if s.prompt != nil {
		message = s.prompt.String()
	}
	footer := ansi.Wrap(message+"\n"+render.Faint(strings.Join(keys, "   ")), s.width, "")

	lines := strings.Split(ansi.Wrap(s.body, s.width, ""), "\n")
	room := max(1, s.height-3-strings.Count(footer, "\n"))
	s.scroll = min(s.scroll, max(0, len(lines)-room))
	lines = lines[s.scroll:]
	if len(lines) > room {
		lines = append(lines[:room-1], render.Faint("more below: ↓ and ↑ scroll"))
	}
	padding := strings.Repeat("\n", room-len(lines)+1)

	view := tea.NewView(render.Bold(s.title()) + "\n\n" + strings.Join(lines, "\n") + padding + footer)
	view.AltScreen = true
	return view
}

func (s *screen) title() string {
	if s.item == nil {
		return "kedge review"
	}
	position := len(s.history) + 1
	total := len(s.history) + min(s.left, s.ahead)
	title := fmt.Sprintf("kedge review · %d of %d · %s", position, total, render.Warn(string(ReasonFor(s.item))))
	if s.item.Operational {
		title += " · about the agent: m keeps it for all your projects"
	}
	return title
}

// keyHelp lists the keys, first those that suit the item's reason for review.
func (s *screen) keyHelp() []string {
	if s.item == nil {
		return []string{"u undo", "q quit"}
	}
	if s.prompt != nil {
		return []string{"enter reaffirm", "esc go back"}
	}
	var keys []string
	switch ReasonFor(s.item) {
	case Contested:
		keys = []string{"w this one wins", "b both stand"}
		if s.inDoubt {
			keys = append([]string{"r reaffirm without the premise in doubt"}, keys...)
		}
	case Outdated:
		keys = []string{"r " + Confirmation(s.item)}
	case Unreviewed:
		keys = []string{"k keep"}
	default:
		keys = []string{"r reaffirm without the failed premise", "k keep as it is"}
	}
	return append(keys, "s share", "e edit", "m move to user scope", "d drop", "n skip", "u undo", "q quit")
}
