package lean

import (
	"slices"
	"strings"
)

// Load returns the user's settings: the file, then the environment.
func Load() (Settings, error) {
	settings, err := Saved()
	if err != nil {
		return settings, err
	}
	for _, field := range Fields(&settings) {
		if _, err := field.Override(); err != nil {
			return settings, err
		}
	}
	return settings, settings.Validate()
}

// Saved is Load without the environment.
func Saved() (Settings, error) {
	settings := Default()
	found, err := Read(File())
	if err != nil {
		return settings, err
	}
	found = slices.DeleteFunc(found, func(e Entry) bool { return strings.HasPrefix(e.Key, "distiller.") })
	err = Apply(File(), found, Fields(&settings), settings.Validate)
	return settings, err
}
