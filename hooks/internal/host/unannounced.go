package host

// Unannounced is a host with no hook that can give the model a pack at a start,
// after a compaction or at a subagent's start. Each of those packs comes with
// the next prompt or tool call instead.
type Unannounced interface {
	// CompactionMarker is in every line that holds a Boundary, so that a hook need parse no other.
	CompactionMarker() string
	// RunningAgent names the subagent that made a tool call, if one did.
	RunningAgent(p Payload) string
}
