package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"

	"kedge/cmd/kedge/internal/render"
)

var (
	answers     = sync.OnceValue(func() *bufio.Reader { return bufio.NewReader(os.Stdin) })
	errNoAnswer = errors.New("this needs an answer and got none: run it in a terminal, or pass --yes")
)

// ask returns a line from standard input, or the suggestion for an empty one.
func (a *app) ask(question, suggestion string) (string, error) {
	_, _ = fmt.Fprintf(a.log, "%s %s ", render.Bold(question), render.Faint("["+suggestion+"]"))
	type reply struct {
		line string
		err  error
	}
	replies := make(chan reply, 1)
	go func() {
		line, err := answers().ReadString('\n')
		replies <- reply{strings.TrimSpace(line), err}
	}()
	select {
	case r := <-replies:
		if r.line != "" {
			return r.line, nil
		} else if r.err == nil {
			return suggestion, nil
		}
	case <-a.ctx.Done():
	}
	a.note("")
	return "", errNoAnswer
}

func (a *app) confirm(question string, suggestion bool) (bool, error) {
	for {
		answer, err := a.ask(question, either(suggestion, "yes", "no"))
		switch strings.ToLower(answer) {
		case "y", "yes":
			return true, nil
		case "n", "no", "":
			return false, err
		}
	}
}
