// Package guard turns a panic into an error, for code that must not crash.
package guard

import (
	"fmt"
	"runtime/debug"
)

// PanicError is a panic that Run has caught.
type PanicError struct {
	// Value is what was passed to panic.
	Value any
	Stack []byte
}

// Error reports the panic as a bug. A caller that knows a likelier cause, such
// as a damaged file, words its own message from Value.
func (e *PanicError) Error() string {
	return fmt.Sprintf("a bug in kedge, which is worth reporting: %v\n%s", e.Value, e.Stack)
}

// Run returns the error of work, or a *PanicError if work panics. It cannot
// catch a panic in a goroutine that work starts.
func Run(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &PanicError{Value: value, Stack: debug.Stack()}
		}
	}()
	return work()
}
