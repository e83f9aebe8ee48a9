package capture

import "slices"

// rewindTo abandons the turn of a prompt and all that followed it.
func (f *filer) rewindTo(prompt string) {
	c := f.cursor
	at := slices.IndexFunc(c.Turns, func(t turn) bool { return t.Prompt == prompt })
	if at < 0 {
		return
	}
	f.abandon(c.Turns[at:])
	c.Turns = c.Turns[:at]
	f.open = nil
}
