package install

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/hosts"
	"kedge/internal/proc"
)

const (
	trustTimeout = 10 * time.Second
	maxAnswer    = 16 << 20
)

// allRecorded reports whether the host has an approval on file for each of kedge's hooks in f.
func allRecorded(trust *host.Trust, f *jsonFile) bool {
	approvals, err := readTOML(trust.File)
	if err != nil {
		return false
	}
	for _, event := range f.eventNames() {
		for _, h := range f.handlers(event) {
			if h.isOurs() && !trust.Recorded(approvals.lookup, h.Handler) {
				return false
			}
		}
	}
	return true
}

// TrustAdvice says how a person approves hooks, on a host that wants that.
func (r Registration) TrustAdvice() string {
	if trust := hosts.Named(r.host).Settings().Trust; trust != nil {
		return trust.Advice
	}
	return ""
}

// Trusted reports whether the user has given kedge's hooks the approval that the host
// wants, if any. It asks the client, and goes by Untrusted if that gives no answer.
func (r Registration) Trusted(ctx context.Context, project string) bool {
	h := hosts.Named(r.host)
	trust := h.Settings().Trust
	if trust == nil || len(r.Files) == 0 {
		return true
	}
	answer, err := converse(ctx, h.Profile().Command, trust.Args, trust.Requests(project))
	if err != nil {
		return !r.Untrusted
	}
	ours := slices.DeleteFunc(trust.Verdicts(answer), func(v host.Verdict) bool {
		return binaryOf(map[string]any{"command": v.Command}) == ""
	})
	// A project's hooks are not even listed until its folder is trusted.
	return len(ours) > 0 && !slices.ContainsFunc(ours, func(v host.Verdict) bool { return !v.Runs })
}

// converse sends JSON-RPC requests to a program in turn, and returns its last answer.
func converse(ctx context.Context, command string, args, requests []string) (answer string, err error) {
	ctx, cancel := context.WithTimeout(ctx, trustTimeout)
	defer cancel()
	cmd := proc.Group(ctx, command, args...)
	input, inputErr := cmd.StdinPipe()
	output, outputErr := cmd.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, cmd.Start()); err != nil {
		return "", err
	}
	defer func() {
		_ = input.Close()
		_ = cmd.Wait()
	}()
	lines := bufio.NewScanner(output)
	lines.Buffer(nil, maxAnswer)
	for _, request := range requests {
		_, _ = io.WriteString(input, request+"\n")
		answer = nextAnswer(lines)
		if !gjson.Get(answer, "result").Exists() {
			return "", fmt.Errorf("%s did not answer %s", command, gjson.Get(request, "method"))
		}
	}
	return answer, nil
}

// nextAnswer passes over notifications, which have no id.
func nextAnswer(lines *bufio.Scanner) string {
	for lines.Scan() {
		if gjson.Get(lines.Text(), "id").Exists() {
			return lines.Text()
		}
	}
	return ""
}
