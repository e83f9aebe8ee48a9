package host

import "time"

// Brancher is a host whose forks and rewinds begin a transcript that only refers
// to the history before it. With any other, the records themselves show both.
type Brancher interface {
	// Base returns the history that a transcript goes on from, if there is one.
	Base(transcript string) (base Base, found bool)
}

// Base is the history that a transcript goes on from.
type Base struct {
	// Session is the transcript's own after a rewind, and another after a fork.
	Session string
	// Transcript began earlier. It is empty if it cannot be found.
	Transcript string
	// Until is the end of what is kept, and Left is when the new transcript began.
	Until, Left time.Time
}
