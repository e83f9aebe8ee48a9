// Command kedge-recall is the hook that puts a pack in front of the model.
package main

import (
	"kedge/hooks"
	"kedge/hooks/recall"
)

func main() { hooks.Run(hooks.RecallBinary, recall.Handle) }
