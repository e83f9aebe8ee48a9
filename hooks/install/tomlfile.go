package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"kedge/internal/disk"
	"kedge/internal/text"
)

// tomlFile is one of the host's TOML files. It is edited as text, a line at a
// time, and each removal takes the line breaks that the insertion added.
type tomlFile struct {
	source
	bom, newline, text string
}

func readTOML(path string) (*tomlFile, error) {
	file, err := readSource(path)
	if err != nil {
		return nil, err
	}
	return parseTOML(file)
}

func parseTOML(file source) (*tomlFile, error) {
	f := &tomlFile{source: file, newline: "\n", text: string(file.original)}
	if rest, marked := strings.CutPrefix(f.text, text.BOM); marked {
		f.bom = text.BOM
		f.text = rest
	}
	if strings.Contains(f.text, "\r\n") {
		f.newline = "\r\n"
	}
	if _, err := f.decode(); err != nil {
		return nil, file.unparsed(err)
	}
	return f, nil
}

func (f *tomlFile) decode() (data map[string]any, err error) {
	err = toml.Unmarshal([]byte(f.text), &data)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return data, err
}

func (f *tomlFile) bytes() []byte { return []byte(f.bom + f.text) }

func (f *tomlFile) lookup(path ...string) any {
	root, _ := f.decode()
	var value any = root
	for _, name := range path {
		table, _ := value.(map[string]any)
		value = table[name]
	}
	return value
}

// statement is a table's header, or a key with its value.
type statement struct {
	// table is the header's key, or that of the header above. key is the whole path.
	table, key []string
	// start and end take in whole lines, without the last line break.
	start, end int
}

func (s statement) isHeader() bool { return len(s.key) == len(s.table) }

func (f *tomlFile) statements() (all []statement) {
	var parser unstable.Parser
	parser.Reset([]byte(f.text))
	var table []string
	for parser.NextExpression() {
		node := parser.Expression()
		var names []string
		extent := node.Raw
		for parts := node.Key(); parts.Next(); {
			names = append(names, string(parts.Node().Data))
			if node.Kind != unstable.KeyValue {
				extent = parts.Node().Raw
			}
		}
		key := slices.Concat(table, names)
		if node.Kind != unstable.KeyValue {
			table = names
			key = names
		}
		start := strings.LastIndexByte(f.text[:extent.Offset], '\n') + 1
		end := int(extent.Offset + extent.Length)
		end += strings.IndexAny(f.text[end:]+"\n", "\r\n")
		all = append(all, statement{table, key, start, end})
	}
	return all
}

func (f *tomlFile) splice(start, end int, with string) { f.text = f.text[:start] + with + f.text[end:] }

// merge takes bare keys, and values that JSON and TOML spell alike: strings, booleans and lists of them.
func (f *tomlFile) merge(fields map[string]any, path ...string) error {
	before := f.text
	if len(path) > 0 && f.lookup(path...) == nil {
		f.addTable(path)
	}
	placed := true
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		wanted, _ := json.Marshal(fields[name])
		present, _ := json.Marshal(f.lookup(append(slices.Clone(path), name)...))
		if !bytes.Equal(wanted, present) {
			placed = f.setLine(path, name, name+" = "+string(wanted)) && placed
		}
	}
	if _, err := f.decode(); err != nil || !placed {
		f.text = before
		return fmt.Errorf("%s has %s in a form that kedge does not edit: write it as a [table] of its own, "+
			"and run this again", f.path, strings.Join(path, "."))
	}
	return nil
}

func (f *tomlFile) addTable(path []string) {
	header := "[" + strings.Join(path, ".") + "]"
	if f.text == "" {
		f.text = header + f.newline
		return
	}
	end := len(trimBreak(f.text))
	f.splice(end, end, f.newline+f.newline+header)
}

// trimBreak takes one line break off the end.
func trimBreak(s string) string {
	if rest, found := strings.CutSuffix(s, "\n"); found {
		return strings.TrimSuffix(rest, "\r")
	}
	return s
}

// setLine replaces or adds a key's line, and reports whether the table has a header to put it under.
func (f *tomlFile) setLine(table []string, name, line string) bool {
	last := -1
	for _, s := range f.statements() {
		if !slices.Equal(s.table, table) {
			continue
		}
		if slices.Equal(s.key[len(table):], []string{name}) {
			f.splice(s.start, s.end, line)
			return true
		}
		last = s.end
	}
	switch {
	case last >= 0:
		f.splice(last, last, f.newline+line)
	case len(table) == 0:
		f.text = line + f.newline + f.text
	default:
		return false
	}
	return true
}

// remove deletes a key, or a table with those below it. Lines that hold only a comment stay.
func (f *tomlFile) remove(path ...string) {
	for _, s := range slices.Backward(f.statements()) {
		if len(s.key) < len(path) || !slices.Equal(s.key[:len(path)], path) {
			continue
		}
		if s.start == 0 {
			rest := strings.TrimPrefix(f.text[s.end:], "\r")
			f.text = strings.TrimPrefix(rest, "\n")
			continue
		}
		above := trimBreak(f.text[:s.start])
		if s.isHeader() {
			above = trimBreak(above)
		}
		f.splice(len(above), s.end, "")
	}
}

func (f *tomlFile) save(backUp bool) error { return f.store(f.bytes(), backUp) }

// restore gives a file that is now blank the bytes that it had, and leaves none where there was none.
func (f *tomlFile) restore() error {
	backup, err := readTOML(f.path + backupSuffix)
	data := f.bytes()
	if err == nil && strings.TrimSpace(f.text+backup.text) == "" {
		data = backup.original
	}
	if data == nil {
		return disk.Remove(f.path)
	}
	return errors.Join(f.write(data), disk.Remove(f.path+backupSuffix))
}
