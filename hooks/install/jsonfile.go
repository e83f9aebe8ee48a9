package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"kedge/internal/disk"
	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// jsonFile is one of the host's JSON files, edited so that every byte that is
// not kedge's stays as it was.
type jsonFile struct {
	source
	root hujson.Value
	// newline and indent are the file's own; both are empty if it is on one line.
	newline, indent string
}

func readJSON(path string) (*jsonFile, error) {
	file, err := readSource(path)
	if err != nil {
		return nil, err
	}
	f, err := parseJSON(file.original)
	if err != nil {
		return nil, file.unparsed(err)
	}
	f.path = path
	return f, nil
}

func parseJSON(data []byte) (f *jsonFile, err error) {
	f = &jsonFile{source: source{original: data}, newline: "\n", indent: "  "}
	source := bytes.TrimPrefix(data, []byte(text.BOM))
	if len(bytes.TrimSpace(source)) == 0 {
		source = []byte("{}\n")
	}
	if jsonscan.TooDeep(string(source)) {
		return nil, jsonscan.ErrDeep
	}
	if f.root, err = hujson.Parse(bytes.Clone(source)); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root, isObject := f.root.Value.(*hujson.Object)
	if !isObject {
		return nil, errors.New("line 1: it is not a JSON object")
	}
	if bytes.Contains(source, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(root.Members) > 0 {
		before := string(root.Members[0].Name.BeforeExtra)
		if f.indent = before[len(strings.TrimRight(before, " \t")):]; !strings.Contains(before, "\n") {
			f.newline, f.indent = "", ""
		}
	}
	return f, nil
}

func (f *jsonFile) bytes() []byte {
	if bytes.HasPrefix(f.original, []byte(text.BOM)) {
		return append([]byte(text.BOM), f.root.Pack()...)
	}
	return f.root.Pack()
}

// member returns a member of an object, or nil. Of two with one name, the last counts.
func member(object *hujson.Value, name string) *hujson.Value {
	if object == nil {
		return nil
	}
	if o, ok := object.Value.(*hujson.Object); ok {
		for i, m := range slices.Backward(o.Members) {
			if m.Name.Value.(hujson.Literal).String() == name {
				return &o.Members[i].Value
			}
		}
	}
	return nil
}

// elements returns those of an array, and none of any other value.
func elements(value *hujson.Value) []hujson.Value {
	if value == nil {
		return nil
	}
	if array, isArray := value.Value.(*hujson.Array); isArray {
		return array.Elements
	}
	return nil
}

func (f *jsonFile) get(path ...string) *hujson.Value {
	value := &f.root
	for _, name := range path {
		value = member(value, name)
	}
	return value
}

// lookup returns the value at a path as Go data, or nil.
func (f *jsonFile) lookup(path ...string) any { return decode(f.get(path...)) }

// decode returns a value as Go data, or nil.
func decode(value *hujson.Value) (data any) {
	if value != nil {
		standard := value.Clone()
		standard.Standardize()
		_ = json.Unmarshal(standard.Pack(), &data)
	}
	return data
}

func equal(value *hujson.Value, want any) bool {
	encoded, _ := json.Marshal(want)
	parsed, _ := hujson.Parse(encoded)
	return reflect.DeepEqual(decode(value), decode(&parsed))
}

func (f *jsonFile) lineAt(depth int) string { return f.newline + strings.Repeat(f.indent, depth) }

// encode lays a new value out as the file would, some levels deep.
func (f *jsonFile) encode(data any, depth int) hujson.Value {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", f.indent)
	_ = encoder.Encode(data)
	value, _ := hujson.Parse([]byte(strings.ReplaceAll(strings.TrimSpace(out.String()), "\n", f.lineAt(depth))))
	return value
}

// set gives a member a value, making the objects above it.
func (f *jsonFile) set(data any, path ...string) error {
	depth := len(path)
	if old := f.get(path...); old != nil {
		if !equal(old, data) {
			old.Value = f.encode(data, depth).Value
		}
		return nil
	}
	if f.get(path[:depth-1]...) == nil {
		if err := f.set(struct{}{}, path[:depth-1]...); err != nil {
			return err
		}
	}
	parent, isObject := f.get(path[:depth-1]...).Value.(*hujson.Object)
	if !isObject {
		return f.wrongType(path[:depth-1], "an object")
	}
	added := hujson.ObjectMember{Name: hujson.Value{BeforeExtra: []byte(f.lineAt(depth)), Value: hujson.String(path[depth-1])}, Value: f.encode(data, depth)}
	if f.newline != "" {
		added.Value.BeforeExtra = []byte(" ")
	}
	if last := len(parent.Members) - 1; last >= 0 && parent.Members[last].Value.AfterExtra != nil {
		added.Value.AfterExtra = []byte{} // The file has a trailing comma there.
	} else if last < 0 && len(parent.AfterExtra) == 0 {
		parent.AfterExtra = []byte(f.lineAt(depth - 1))
	}
	parent.Members = append(parent.Members, added)
	return nil
}

func (f *jsonFile) merge(fields map[string]any, path ...string) error {
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if err := f.set(fields[name], append(slices.Clone(path), name)...); err != nil {
			return err
		}
	}
	return nil
}

// push adds an element to an array, making the array.
func (f *jsonFile) push(data any, path ...string) error {
	if f.get(path...) == nil {
		return f.set([]any{data}, path...)
	}
	array, isArray := f.get(path...).Value.(*hujson.Array)
	if !isArray {
		return f.wrongType(path, "a list")
	}
	added := f.encode(data, len(path)+1)
	added.BeforeExtra = []byte(f.lineAt(len(path) + 1))
	if last := len(array.Elements) - 1; last >= 0 && array.Elements[last].AfterExtra != nil {
		added.AfterExtra = []byte{}
	}
	array.Elements = append(array.Elements, added)
	return nil
}

func (f *jsonFile) wrongType(path []string, want string) error {
	return fmt.Errorf("%s: %q is not %s: the file was left alone; mend it, and run this again", f.path, strings.Join(path, "."), want)
}

// pull removes the elements of an array that match, and reports whether that emptied it.
func pull(value *hujson.Value, matches func(*hujson.Value) bool) (emptied bool) {
	if value == nil {
		return false
	}
	array, isArray := value.Value.(*hujson.Array)
	if !isArray || len(array.Elements) == 0 {
		return false
	}
	trailingComma := array.Elements[len(array.Elements)-1].AfterExtra != nil
	array.Elements = slices.DeleteFunc(array.Elements, func(element hujson.Value) bool { return matches(&element) })
	if last := len(array.Elements) - 1; last >= 0 && !trailingComma {
		array.AfterExtra, array.Elements[last].AfterExtra = slices.Concat(array.Elements[last].AfterExtra, array.AfterExtra), nil
	}
	return len(array.Elements) == 0
}

// remove deletes a member, and each object above it that this leaves empty.
func (f *jsonFile) remove(path ...string) {
	if len(path) == 0 || f.get(path...) == nil {
		return
	}
	above := path[:len(path)-1]
	parent := f.get(above...).Value.(*hujson.Object)
	trailingComma := parent.Members[len(parent.Members)-1].Value.AfterExtra != nil
	parent.Members = slices.DeleteFunc(parent.Members, func(m hujson.ObjectMember) bool {
		return m.Name.Value.(hujson.Literal).String() == path[len(path)-1]
	})
	if last := len(parent.Members) - 1; last < 0 {
		f.remove(above...)
	} else if !trailingComma {
		parent.AfterExtra, parent.Members[last].Value.AfterExtra = slices.Concat(parent.Members[last].Value.AfterExtra, parent.AfterExtra), nil
	}
}

func (f *jsonFile) changed() bool { return !bytes.Equal(f.bytes(), f.original) }

// save writes the file. With backUp, the first time, it copies the old one aside.
func (f *jsonFile) save(backUp bool) error { return f.store(f.bytes(), backUp) }

// restore writes the file without kedge's parts. If nothing else has changed
// since the backup, it is the backup's very bytes; if there never was a file, there is none.
func (f *jsonFile) restore() error {
	backup, err := readJSON(f.path + backupSuffix)
	switch now := withoutEmpties(decode(&f.root)); {
	case err == nil && backup.original != nil && reflect.DeepEqual(now, withoutEmpties(decode(&backup.root))) && sameComments(f, backup):
		return errors.Join(f.write(backup.original), os.Remove(backup.path))
	case err == nil && backup.original == nil && now == nil && f.root.IsStandard():
		return disk.Remove(f.path)
	}
	return f.write(f.bytes())
}

func sameComments(a, b *jsonFile) bool {
	return bytes.Count(a.bytes(), []byte("/")) == bytes.Count(b.bytes(), []byte("/"))
}

// withoutEmpties drops empty objects and lists, which removing kedge's parts may or may not leave.
func withoutEmpties(data any) any {
	if list, isList := data.([]any); isList && len(list) == 0 {
		return nil
	}
	object, isObject := data.(map[string]any)
	if !isObject {
		return data
	}
	for name, value := range object {
		if object[name] = withoutEmpties(value); object[name] == nil {
			delete(object, name)
		}
	}
	if len(object) == 0 {
		return nil
	}
	return object
}
