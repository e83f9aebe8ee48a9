package cli

import (
	"errors"
	"fmt"
	"strings"

	"kedge/cmd/kedge/internal/render"
)

var errNoAnswer = errors.New("this needs an answer and got none: run it in a terminal, or pass --yes")

// ask returns a line from standard input, or the suggestion for an empty one.
func (e *env) ask(question, suggestion string) (string, error) {
	_, _ = fmt.Fprintf(e.log, "%s %s ", render.Bold(question), render.Faint("["+suggestion+"]"))
	type reply struct {
		line string
		err  error
	}
	// A read cannot be cancelled, so it runs aside and an interrupt leaves it behind.
	replies := make(chan reply, 1)
	go func() {
		line, err := e.answers.ReadString('\n')
		replies <- reply{strings.TrimSpace(line), err}
	}()
	select {
	case r := <-replies:
		if r.line != "" {
			return r.line, nil
		}
		if r.err == nil {
			return suggestion, nil
		}
	case <-e.ctx.Done():
	}
	e.note("")
	return "", errNoAnswer
}

// confirm asks until the answer is yes or no.
func (e *env) confirm(question string, suggestYes bool) (bool, error) {
	suggestion := "no"
	if suggestYes {
		suggestion = "yes"
	}
	for {
		answer, err := e.ask(question, suggestion)
		if err != nil {
			return false, err
		}
		switch strings.ToLower(answer) {
		case "y", "yes":
			return true, nil
		case "n", "no":
			return false, nil
		}
	}
}
