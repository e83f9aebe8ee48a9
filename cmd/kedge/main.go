// Command kedge is the command line, the watcher, the MCP server and the web page.
package main

import (
	"os"

	"kedge/cmd/kedge/internal/cli"
)

func main() { os.Exit(cli.Main()) }
