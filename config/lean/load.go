package lean

import (
	"slices"
	"strings"
)

// Load returns the user's settings: the file, then the environment.
func Load() (Settings, error) {
	settings := Default()
	known := Fields(&settings)
	found, err := Read(File())
	if err != nil {
		return settings, err
	}
	found = slices.DeleteFunc(found, func(e Entry) bool { return strings.HasPrefix(e.Key, "distiller.") })
	if err := Apply(File(), found, known, settings.Validate); err != nil {
		return settings, err
	}
	for _, field := range known {
		if _, err := field.Override(); err != nil {
			return settings, err
		}
	}
	return settings, settings.Validate()
}
