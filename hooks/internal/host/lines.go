package host

import (
	"io"

	"kedge/hooks/internal/jsonl"
)

// Documents is a host with transcripts that are one JSON document, which it rewrites whole.
type Documents interface {
	IsDocument(transcript string) bool
}

// Beginner is a host that knows something of a transcript from its place alone.
type Beginner interface {
	// Begin returns the state before the first line.
	Begin(transcript string) State
}

// Lines reads a transcript in the pieces that the host's Parse takes.
func Lines(h Host, transcript string, source io.Reader) jsonl.Reader {
	if documents, ok := h.(Documents); ok && documents.IsDocument(transcript) {
		return jsonl.NewDocumentReader(source)
	}
	return jsonl.NewReader(source)
}

// FirstState returns the state for the first line of a transcript.
func FirstState(h Host, transcript string) State {
	if beginner, ok := h.(Beginner); ok {
		return beginner.Begin(transcript)
	}
	return State{}
}
