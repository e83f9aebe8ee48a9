// Package ident makes ids: 60 bits as 12 characters that are hard to misread.
package ident

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"strings"
)

const (
	alphabet    = "0123456789abcdefghjkmnpqrstvwxyz"
	length      = 12
	shortLength = 6
	maxName     = 80
)

// New returns a random id.
func New() string { return spell(rand.Uint64()) }

// Of returns the same id whenever it is given the same parts.
func Of(parts ...string) string { return spell(Hash(parts...)) }

// Hash is Of as a number.
func Hash(parts ...string) uint64 {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return binary.BigEndian.Uint64(sum[:])
}

func spell(bits uint64) string {
	id := make([]byte, length)
	for i := range id {
		id[i] = alphabet[bits&31]
		bits >>= 5
	}
	return string(id)
}

// Short is the start of an id, enough to type.
func Short(id string) string { return id[:min(len(id), shortLength)] }

// Valid reports whether name is harmless as a file name and inside a pack.
func Valid(name string) bool {
	return name != "" && len(name) <= maxName && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_'
	})
}

// Safe returns a name that came from outside if it is Valid, else an id made from it.
func Safe(name string) string {
	if Valid(name) {
		return name
	}
	return Of(name)
}
