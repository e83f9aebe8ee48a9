package config

import (
	"os"
	"strings"

	"github.com/spf13/viper"

	"kedge/config/internal/environ"
	"kedge/config/lean"
)

// Load returns the settings. From lowest to highest, the layers are the defaults,
// the user's file, the environment, and flags, which are given by key. An empty
// variable or flag counts as not set.
func Load(flags map[string]string) (Config, error) {
	// Viper does not know where a value came from, and never looks at one that is
	// overridden. So the file and the environment are checked first, for errors
	// that name the line or the variable.
	file, _, err := readFile()
	if err != nil {
		return Config{}, err
	}
	if err := checkEnvironment(); err != nil {
		return Config{}, err
	}
	v, err := layer(file, flags)
	if err != nil {
		return Config{}, err
	}
	loaded, err := decode(v)
	if err != nil {
		return Config{}, err
	}
	loaded.Distiller.Provider = strings.ToLower(loaded.Distiller.Provider)
	if !setsExcerpts(file) && os.Getenv(environ.Name(excerptsKey)) == "" && flags[excerptsKey] == "" {
		loaded.Distiller.Excerpts = loaded.Distiller.excerptsByDefault()
	}
	return loaded, loaded.validate()
}

// Saved is the defaults and the user's file alone. With an error, it has what
// the file said up to the bad line.
func Saved() (Config, error) {
	file, saved, err := readFile()
	if !setsExcerpts(file) {
		saved.Distiller.Excerpts = saved.Distiller.excerptsByDefault()
	}
	return saved, err
}

// readFile returns the entries of the user's file, and checks them by applying
// each to the defaults.
func readFile() ([]lean.Entry, Config, error) {
	saved := defaults()
	path := lean.File()
	entries, err := lean.Read(path)
	if err != nil {
		return nil, saved, err
	}
	err = lean.Apply(path, entries, lean.Fields(&saved), saved.validate)
	return entries, saved, err
}

func checkEnvironment() error {
	var scratch Config
	for _, field := range lean.Fields(&scratch) {
		if _, err := field.Override(); err != nil {
			return err
		}
	}
	return nil
}

// layer gives Viper the four layers. The file and the flags go in unparsed, as
// lists of strings: Viper's own YAML reader would turn the model 1.10 into 1.1,
// which the hooks' reader does not.
func layer(file []lean.Entry, flags map[string]string) (*viper.Viper, error) {
	v := viper.New()
	base := defaults()
	for _, field := range lean.Fields(&base) {
		v.SetDefault(field.Key, valueOf(field))
		if err := v.BindEnv(field.Key, environ.Name(field.Key)); err != nil {
			return nil, err
		}
		if flag := flags[field.Key]; flag != "" {
			v.Set(field.Key, []string{flag})
		}
	}
	fromFile := map[string]any{}
	for _, entry := range file {
		fromFile[entry.Key] = entry.Values
	}
	if err := v.MergeConfigMap(fromFile); err != nil {
		return nil, err
	}
	return v, nil
}

// decode parses the value that Viper picks for each key. It uses the hooks'
// parser, and not Unmarshal, so that both take spellings such as yes and 1,000.
func decode(v *viper.Viper) (Config, error) {
	var loaded Config
	for _, field := range lean.Fields(&loaded) {
		values, ok := v.Get(field.Key).([]string)
		if !ok {
			// It is a variable's text, or a default that is one value.
			_, isList := field.Value.(*[]string)
			values = environ.Split(field.Key, v.GetString(field.Key), isList)
		}
		if err := field.Set(values...); err != nil {
			return Config{}, err
		}
	}
	return loaded, nil
}
