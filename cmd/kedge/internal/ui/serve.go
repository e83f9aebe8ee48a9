// Package ui is the local web page: the argument behind each conclusion, and
// whether it still holds.
//
// Every view is rendered on the server from a snapshot of the project, and works
// without scripts. The one script adds keys, search as you type, and a poll that
// fetches the view again when the vault or the checkout has changed.
package ui

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"

	"github.com/cli/browser"

	"kedge/cmd/kedge/internal/workspace"
)

const shutdownTimeout = 2 * time.Second

// Serve prints the page's address as the first line of out, opens it in a
// browser if asked to, and serves until ctx ends.
func Serve(ctx context.Context, w *workspace.Workspace, open bool, out io.Writer) error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("opening a port on this machine: %w", err)
	}
	gate := guard{port: listener.Addr().(*net.TCPAddr).Port, token: rand.Text()}
	if _, err := fmt.Fprintln(out, gate.address()); err != nil {
		return errors.Join(err, listener.Close())
	}
	s := newSite(ctx, w)
	defer s.close()
	server := &http.Server{Handler: gate.protect(s.routes()), ReadHeaderTimeout: 10 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	if open {
		// Some openers return only when the browser exits, so nothing waits for this.
		go openBrowser(gate.address(), out)
	}
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(grace); err != nil {
		return server.Close()
	}
	return nil
}

func openBrowser(address string, out io.Writer) {
	browser.Stdout = nil
	browser.Stderr = nil
	if err := browser.OpenURL(address); err != nil {
		_, _ = fmt.Fprintf(out, "No browser opened (%v): open the address yourself.\n", err)
	}
}
