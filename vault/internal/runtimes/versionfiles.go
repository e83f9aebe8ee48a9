package runtimes

import (
	"maps"
	"slices"
	"strings"

	"kedge/internal/lazy"
)

// settingLines returns the lines that are not blank, without their # comments.
func settingLines(content string) (lines []string) {
	for line := range strings.Lines(content) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// versionFile reads .nvmrc and its kin. Of several versions, the first is the one in use.
func versionFile(content string) []Pin {
	for _, line := range settingLines(content) {
		// nvm keeps lines of name=value for settings.
		if !strings.Contains(line, "=") {
			return []Pin{exact("", strings.Fields(line)[0])}
		}
	}
	return nil
}

var channelPattern = lazy.Regexp(`(?m)^[^#\n]*\bchannel\s*=\s*["']([^"']*)`)

// rustToolchain reads both forms of the file: TOML, and a bare channel.
func rustToolchain(content string) []Pin {
	match := channelPattern().FindStringSubmatch(content)
	switch {
	case match != nil:
		return []Pin{exact("", match[1])}
	case strings.Contains(content, "["):
		return nil
	}
	return versionFile(content)
}

func toolVersions(content string) (pins []Pin) {
	for _, line := range settingLines(content) {
		fields := strings.Fields(line)
		if len(fields) > 1 {
			pins = append(pins, exact(Name(fields[0]), fields[1]))
		}
	}
	return pins
}

func sdkman(content string) (pins []Pin) {
	for _, line := range settingLines(content) {
		tool, version, found := strings.Cut(line, "=")
		if found {
			pins = append(pins, exact(Name(tool), version))
		}
	}
	return pins
}

var runtimeTxtPattern = lazy.Regexp(`^([a-z]+)-(\d\S*)$`)

func runtimeTxt(content string) []Pin {
	match := runtimeTxtPattern().FindStringSubmatch(strings.TrimSpace(content))
	if match == nil {
		return nil
	}
	return []Pin{exact(Name(match[1]), match[2])}
}

func mise(root any) (pins []Pin) {
	tools := table(root, "tools")
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		value := tools[tool]
		versions, _ := value.([]any)
		if len(versions) > 0 {
			value = versions[0]
		}
		if table(value) != nil {
			value = table(value)["version"]
		}
		// A tool may be named with its backend: "core:node".
		name := tool[strings.IndexByte(tool, ':')+1:]
		pins = append(pins, exact(Name(name), strings.TrimPrefix(text(value), "prefix:")))
	}
	return pins
}

// globalJSON reads the .NET SDK's version, as far as rollForward keeps it fixed.
func globalJSON(root any) []Pin {
	pin := exact("", text(root, "sdk", "version"))
	if pin.Written == "" {
		return nil
	}
	numbers := strings.Split(pin.Version, ".")
	switch strings.TrimPrefix(strings.ToLower(text(root, "sdk", "rollForward")), "latest") {
	case "major":
		pin.Floor = true
	case "minor":
		pin.Version = numbers[0]
	case "feature":
		pin.Version = strings.Join(numbers[:min(2, len(numbers))], ".")
	}
	return []Pin{pin}
}
