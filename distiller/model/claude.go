package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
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

// optionalFlags can be left out for a client that lacks them, because another
// flag or a variable gives the same isolation.
var optionalFlags = []string{"--safe-mode", "--disable-slash-commands", "--no-session-persistence", "--json-schema", "--tools"}

var unknownFlag = regexp.MustCompile(`unknown option '(--[\w-]+)'`)

func (c *claude) arguments(request Request) []string {
	args := []string{"-p"}
	for _, flag := range [][]string{
		{"--safe-mode"}, {"--settings", `{"disableAllHooks":true,"verbose":false}`}, {"--strict-mcp-config"}, {"--disable-slash-commands"},
		{"--tools", ""}, {"--no-session-persistence"}, {"--model", cmp.Or(c.settings.Model, "haiku")}, {"--system-prompt", request.System},
		{"--output-format", "json"}, {"--json-schema", string(request.Schema)},
	} {
		if !c.quirks.has(flag[0]) {
			args = append(args, flag...)
		} else if flag[0] == "--tools" {
			args = append(args, "--disallowedTools", "Bash,Edit,MultiEdit,Write,NotebookEdit,Read,Glob,Grep,LS,WebFetch,WebSearch,Task,Agent,Skill,SlashCommand")
		}
	}
	return args
}

func (c *claude) run(ctx context.Context, input string, args ...string) (stdout, stderr string, err error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(c.settings.TimeoutSeconds)*time.Second)
	defer cancel()
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return "", "", err
	}
	var out, errs cappedBuffer
	cmd := proc.Group(ctx, c.settings.Command, args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.dir, strings.NewReader(input), &out, &errs
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return text.HasAnyPrefix(v, "CLAUDE_PROJECT_DIR=", "CLAUDE_CODE_SESSION_ID=", "KEDGE_DISTILLER_")
	})
	cmd.Env = append(cmd.Env, proc.GuardVariable+"=1", "CLAUDE_CODE_MAX_RETRIES=0", "CLAUDE_CODE_DISABLE_ATTACHMENTS=1",
		"CLAUDE_CODE_DISABLE_CLAUDE_MDS=1", "CLAUDE_CODE_DISABLE_AUTO_MEMORY=1")
	err = cmd.Run()
	_ = proc.EndGroup(cmd)
	switch {
	case cmd.Process == nil && err != nil:
		err = fmt.Errorf("cannot start %s (%w): install Claude Code, or set distiller.command to its path", c.settings.Command, err)
	case ctx.Err() != nil:
		err = fmt.Errorf("claude did not answer within %d s: see that `claude -p hi` works", c.settings.TimeoutSeconds)
	}
	return out.String(), errs.String(), err
}

func (c *claude) Ask(ctx context.Context, request Request) (Answer, error) {
	stdout, stderr, err := c.run(ctx, request.User, c.arguments(request)...)
	if flag := unknownFlag.FindStringSubmatch(stderr); flag != nil {
		if slices.Contains(optionalFlags, flag[1]) && c.quirks.learn(flag[1]) {
			return c.Ask(ctx, request)
		}
		return Answer{}, fmt.Errorf("this Claude Code has no %s, which kedge needs to isolate the call: run `claude update`", flag[1])
	}
	object, bad := Object(stdout, func(object string) bool { return gjson.Get(object, "is_error").Exists() })
	if bad != nil {
		return Answer{}, fmt.Errorf("%w: %s", cmp.Or(err, errors.New("claude gave no result")), brief(stderr+stdout))
	}
	result := gjson.Parse(object)
	answer := Answer{Text: cmp.Or(result.Get("structured_output").Raw, result.Get("result").Str)}
	for _, kind := range []string{"input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens"} {
		answer.Tokens += int(result.Get("usage." + kind).Int())
	}
	// The subtype is "success" even for a 401, so is_error decides.
	switch message := brief(result.Get("result").Str + " " + result.Get("errors").Raw); {
	case !result.Get("is_error").Bool():
		return answer, nil
	case saysTooLong(message) || strings.Contains(message, "output token maximum"):
		return answer, fmt.Errorf("%w: %s", ErrTooLong, message)
	case strings.HasPrefix(result.Get("subtype").Str, "error_max"):
		return answer, fmt.Errorf("%w: %s", ErrBadReply, message)
	case result.Get("api_error_status").Int() == 401 || strings.Contains(message, "/login"):
		return answer, fmt.Errorf("claude is not logged in (%s): run `claude` and log in", message)
	default:
		return answer, fmt.Errorf("claude: %s", message)
	}
}

func (c *claude) Ping(ctx context.Context) error {
	stdout, stderr, err := c.run(ctx, "", "auth", "status")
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
