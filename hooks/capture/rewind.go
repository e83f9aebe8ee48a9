package capture

import (
	"slices"
	"time"

	"kedge/vault"
)

// rewindTo abandons the turn of a prompt and all that followed it.
func (f *filer) rewindTo(prompt string) {
	c := f.cursor
	at := slices.IndexFunc(c.Turns, func(t turn) bool { return t.Prompt == prompt })
	if at < 0 {
		return
	}
	f.abandon(c.Turns[at:])
	c.Rewound = [2]time.Time{c.Turns[at].After, f.record.Time}
	c.Turns = c.Turns[:at]
	f.open = nil
}

// Rewound returns the span of time that a transcript's last rewind took out of the context.
func Rewound(p *vault.Project, t Target) (after, until time.Time) {
	c := savedCursor(p, t)
	return c.Rewound[0], c.Rewound[1]
}
