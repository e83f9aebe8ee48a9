package runtimes

import (
	"path"
	"slices"
	"strings"
)

// known lists the other spellings of well-known runtimes, their images among them.
var known = map[string][]string{
	"node":      {"nodejs", "node.js"},
	"go":        {"golang"},
	"python":    {"python3", "cpython"},
	"ruby":      nil,
	"php":       nil,
	"rust":      {"rustc"},
	"bun":       {"oven/bun"},
	"deno":      {"denoland/deno"},
	"terraform": {"hashicorp/terraform"},
	"postgres":  {"postgresql"},
	"mysql":     nil,
	"redis":     nil,
	"mongo":     {"mongodb"},
	"java": {
		"jdk", "jre", "openjdk", "adoptopenjdk", "temurin", "eclipse-temurin", "corretto", "amazoncorretto", "sapmachine",
		"azul/zulu-openjdk",
	},
	"dotnet": {
		".net", "dotnet-core", "dotnet-sdk", "dotnet/sdk", "dotnet/aspnet", "dotnet/runtime", "dotnet/runtime-deps",
	},
}

// repackagers tag an image with the version of the software that is in it.
var repackagers = []string{"library", "bitnami", "bitnamilegacy", "cimg", "amd64", "arm64v8"}

// Name returns the canonical name of a language, tool or image: "node" for nodejs,
// "java" for eclipse-temurin. An image loses its registry and keeps its publisher,
// since calico/node is not Node.js.
func Name(word string) string {
	parts := strings.Split(strings.ToLower(strings.TrimSpace(word)), "/")
	if len(parts) > 1 && (strings.ContainsAny(parts[0], ".:$") || parts[0] == "localhost") {
		parts = parts[1:]
	}
	parts = parts[max(0, len(parts)-2):]
	if len(parts) == 2 && (parts[0] == parts[1] || slices.Contains(repackagers, parts[0])) {
		parts = parts[1:]
	}
	name := strings.Join(parts, "/")
	for canonical, others := range known {
		if slices.Contains(others, name) {
			return canonical
		}
	}
	return name
}

// Known reports whether a word is the name of a well-known language or database.
func Known(word string) bool {
	_, wellKnown := known[Name(word)]
	return wellKnown
}

func spellings(name string) []string { return append([]string{path.Base(name)}, known[name]...) }

// is reports whether a pin is of the runtime with a canonical name. An image answers
// to its name without the publisher too, unless that is a well-known runtime's.
func (p Pin) is(name string) bool {
	_, wellKnown := known[name]
	return p.Name == name || !wellKnown && path.Base(p.Name) == name
}
