package codex

import (
	"cmp"
	"errors"
	"iter"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"kedge/hooks/internal/host"
	"kedge/hooks/internal/jsonl"
)

// Base implements host.Brancher. A fork and a rewind both begin a file that
// copies nothing, and names the ordinal up to which another thread's lines count.
func (Host) Base(transcript string) (host.Base, bool) {
	header := firstLine(transcript).Get("payload")
	own := threadOf(header)
	origin := header.Get("history_base.thread_id").Str
	if origin == "" || own.subagent {
		return host.Base{}, false
	}
	base := host.Base{
		Session: safeID(cmp.Or(header.Get("forked_from_id").Str, own.session)),
		Until:   own.began,
		Left:    own.began,
	}
	end := header.Get("history_base.end_ordinal_exclusive").Int()
	for path := range rollouts(transcript, earlier) {
		if !strings.Contains(filepath.Base(path), origin) || firstLine(path).Get("ordinal").Int() >= end {
			continue
		}
		base.Transcript = path
		if cut := timeAt(path, end); !cut.IsZero() && cut.Before(base.Left) {
			base.Until = cut
		}
		break
	}
	if readThread(base.Transcript).id == own.id {
		// A rewind may repeat the fork that its thread began with.
		base.Session = safeID(own.session)
	}
	return base, true
}

// timeAt is the time of the first line from an ordinal on. It is zero if there is none.
func timeAt(path string, ordinal int64) time.Time {
	for line := range linesOf(path) {
		if line.Get("ordinal").Int() >= ordinal {
			return timeOf(line)
		}
	}
	return time.Time{}
}

func firstLine(path string) gjson.Result {
	for line := range linesOf(path) {
		return line
	}
	return gjson.Result{}
}

func linesOf(path string) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		f, _, err := jsonl.Open(path)
		if err != nil {
			return
		}
		defer f.Close()
		lines := jsonl.NewReader(f)
		for err == nil || errors.Is(err, jsonl.ErrLong) {
			var line string
			line, _, err = lines.Next()
			if !yield(gjson.Parse(line[max(0, strings.IndexByte(line, '{')):])) {
				return
			}
		}
	}
}
