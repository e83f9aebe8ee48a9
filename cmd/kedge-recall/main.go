// Command kedge-recall is the hook that puts a pack in front of the model.
package main

import (
	"runtime/debug"

	"kedge/hooks"
	"kedge/hooks/recall"
)

func main() {
	// A run is over before collecting garbage would pay.
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(128 << 20)
	hooks.Run(hooks.RecallBinary, recall.Handle)
}
