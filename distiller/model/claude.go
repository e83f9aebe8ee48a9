package model

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/config"
	"kedge/internal/proc"
	"kedge/internal/text"
)

// claude is the user's own client, cut down to a single model call.
type claude struct {
	settings config.Distiller
	quirks   Quirks
	dir      string
}

const (
	// clientTokens allows for the words that the client and its API add to a request.
	clientTokens = 1500
	// leastThinking is the smallest thinking budget that the API takes.
	leastThinking = 1024
	// oneRequest is a budget in dollars that any reply uses up. Without it the client
	// asks again after a reply that is cut off, blank, refused or off the schema, a dozen
	// times or more, and no other setting stops all of those.
	oneRequest = "0.000000001"
	// builtInTools are denied by name to a client that lacks --tools.
	builtInTools = "Bash,Edit,MultiEdit,Write,NotebookEdit,Read,Glob,Grep,LS," +
		"WebFetch,WebSearch,Task,Agent,Skill,SlashCommand"
)

// optionalFlags can be left out for a client that lacks them, because another
// flag or a variable gives the same isolation.
var optionalFlags = []string{
	"--safe-mode", "--disable-slash-commands", "--no-session-persistence", "--json-schema", "--tools",
}

var unknownFlag = regexp.MustCompile(`unknown option '(--[\w-]+)'`)

var errNoClient = errors.New("install Claude Code, or set distiller.command to its path")

// variables isolate a call and limit its cost.
func variables(replyTokens int) map[string]string {
	// By default the client lets a model think through the whole reply.
	thinking := replyTokens / 2
	if thinking < leastThinking {
		thinking = 0
	}
	return map[string]string{
		proc.GuardVariable:                          "1",
		"CLAUDE_CODE_DISABLE_ATTACHMENTS":           "1",
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY":           "1",
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS":            "1",
		"CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
		"CLAUDE_CODE_MAX_OUTPUT_TOKENS":             strconv.Itoa(replyTokens),
		"CLAUDE_CODE_MAX_RETRIES":                   "0",
		"CLAUDE_CODE_MAX_TURNS":                     "1",
		"MAX_THINKING_TOKENS":                       strconv.Itoa(thinking),
	}
}

func (c *claude) arguments(request Request, env map[string]string) []string {
	// The user's own settings would override the environment, but not these. They cannot fail to encode.
	settings, _ := json.Marshal(map[string]any{"disableAllHooks": true, "env": env})
	args := []string{"-p"}
	for _, flag := range [][]string{
		{"--safe-mode"},
		{"--settings", string(settings)},
		{"--strict-mcp-config"},
		{"--disable-slash-commands"},
		{"--tools", ""},
		{"--no-session-persistence"},
		{"--model", cmp.Or(c.settings.Model, "haiku")},
		{"--system-prompt", request.System},
		{"--json-schema", string(request.Schema)},
		{"--max-budget-usd", oneRequest},
		// A run that its budget ended has the reply only among its messages.
		{"--output-format", "stream-json"},
		{"--verbose"},
	} {
		if !c.quirks.has(flag[0]) {
			args = append(args, flag...)
		} else if flag[0] == "--tools" {
			args = append(args, "--disallowedTools", builtInTools)
		}
	}
	return args
}

func (c *claude) run(
	ctx context.Context, input string, env map[string]string, args ...string,
) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.settings.TimeoutSeconds)*time.Second)
	defer cancel()
	var out, errs cappedBuffer
	cmd := proc.Group(ctx, c.settings.Command, args...)
	cmd.Dir = c.dir
	cmd.Stdin = strings.NewReader(input)
	cmd.Stdout = &out
	cmd.Stderr = &errs
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return text.HasAnyPrefix(v, "CLAUDE_PROJECT_DIR=", "CLAUDE_CODE_SESSION_ID=", "KEDGE_DISTILLER_")
	})
	for name, value := range env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	err = os.MkdirAll(c.dir, 0o700)
	if err == nil {
		err = cmd.Run()
		_ = proc.EndGroup(cmd)
	}
	switch {
	case cmd.Process == nil:
		err = fmt.Errorf("cannot start %s (%w): %w", c.settings.Command, err, errNoClient)
	case ctx.Err() != nil:
		err = fmt.Errorf("claude did not answer within %d s: see that `claude -p hi` works", c.settings.TimeoutSeconds)
	}
	return out.String(), errs.String(), err
}

func (c *claude) addedTokens() int { return clientTokens }

func (c *claude) send(ctx context.Context, request Request) (Answer, error) {
	env := variables(request.ReplyTokens)
	stdout, stderr, err := c.run(ctx, request.User, env, c.arguments(request, env)...)
	if errors.Is(err, errNoClient) {
		return Answer{}, err
	}
	if flag := unknownFlag.FindStringSubmatch(stderr); flag != nil {
		return Answer{}, c.leaveOut(flag[1])
	}
	output := parseOutput(stdout)
	if !output.result.Exists() {
		err = cmp.Or(err, errors.New("claude gave no result"))
		return Answer{Tokens: unknownCost}, fmt.Errorf("%w: %s", err, brief(stderr+output.stray))
	}
	return Answer{Text: output.answer(), Tokens: output.cost()}, output.err()
}

// leaveOut does without a flag that the client lacks, if the call can.
func (c *claude) leaveOut(flag string) error {
	if !slices.Contains(optionalFlags, flag) || c.quirks.has(flag) {
		return fmt.Errorf("this Claude Code has no %s, which kedge needs to isolate and limit the call: "+
			"run `claude update`", flag)
	}
	c.quirks.learn(flag)
	return errAdapted
}

func (c *claude) Ping(ctx context.Context) error {
	stdout, stderr, err := c.run(ctx, "", map[string]string{proc.GuardVariable: "1"}, "auth", "status")
	switch loggedIn := gjson.Get(stdout, "loggedIn"); {
	case loggedIn.Exists() && !loggedIn.Bool():
		return errors.New("claude is not logged in: run `claude` and log in")
	case err != nil && !loggedIn.Exists():
		return fmt.Errorf("%w %s", err, brief(stderr))
	}
	return nil
}

// cappedBuffer drops what is written past maxReply.
type cappedBuffer struct{ kept bytes.Buffer }

func (b *cappedBuffer) Write(p []byte) (int, error) {
	b.kept.Write(p[:min(len(p), maxReply-b.kept.Len())])
	return len(p), nil
}

func (b *cappedBuffer) String() string { return b.kept.String() }
