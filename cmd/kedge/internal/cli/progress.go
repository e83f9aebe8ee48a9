package cli

import (
	"errors"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
)

// newBar draws on standard error, and leaves nothing there once it is finished.
func newBar(description string, total int64, unit progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(description),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(50*time.Millisecond),
		unit,
	)
}

// stages shows a bar for each stage of some work, one after the other.
type stages struct {
	name string
	bar  *progressbar.ProgressBar
}

func (s *stages) advance(name string, done, total int) {
	if s.bar == nil || name != s.name || done == 0 {
		s.clear()
		s.name = name
		s.bar = newBar(name, int64(total), progressbar.OptionShowCount())
	}
	_ = s.bar.Set(done)
}

// clear wipes the bar, so that a line can be printed. It comes back when it next advances.
func (s *stages) clear() {
	if s.bar != nil {
		_ = s.bar.Clear()
	}
}

// interrupted is the error of a command that a signal stopped. next says how to go on.
func interrupted(next string) error { return errors.New("interrupted: nothing is lost, and " + next) }
