// Command kedge-capture is the hook that runs on every tool call and at the end
// of every turn. It must stay quick to start: see the depguard rules.
package main

import (
	"kedge/hooks"
	"kedge/hooks/capture"
	"kedge/internal/git"
)

func main() {
	git.FilesOnly = true
	hooks.Run(hooks.CaptureBinary, capture.Handle)
}
