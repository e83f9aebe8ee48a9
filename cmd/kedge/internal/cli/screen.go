package cli

import (
	"io"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"kedge/cmd/kedge/internal/mask"
	"kedge/cmd/kedge/internal/render"
	"kedge/config"
	"kedge/internal/git"
)

// screen is the one way to standard output and error for text. Whatever a command prints
// loses its control characters here, and what the user's patterns cover.
type screen struct {
	to  io.Writer
	env *env
}

// Write takes whole lines or prompts, so no match or escape sequence is split between two calls.
func (s screen) Write(data []byte) (int, error) {
	if _, err := io.WriteString(s.to, render.Map(string(data), s.env.mask().Output)); err != nil {
		return 0, err
	}
	return len(data), nil
}

// patternsHere masks by the patterns that apply in the current folder. If the
// settings cannot be read, no command gets as far as showing what is stored.
var patternsHere = sync.OnceValue(func() *mask.Mask {
	user, err := config.Load(nil)
	if err != nil {
		return nil
	}
	patterns := user.Capture.Redact
	if here, _, err := user.In(git.Find(".").Root); err == nil {
		patterns = here.Capture.Redact
	}
	m, _ := mask.Patterns(patterns)
	return m
})

func (e *env) mask() *mask.Mask {
	if e.unmasked {
		return nil
	}
	return patternsHere()
}

// showsPatterns is true for the commands that print the patterns themselves, which may match.
func showsPatterns(cmd *cobra.Command) bool {
	return strings.HasPrefix(cmd.CommandPath(), "kedge config")
}
