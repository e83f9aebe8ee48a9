package check

import (
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"kedge/internal/disk"
	"kedge/internal/front"
	"kedge/internal/instruction"
	"kedge/internal/text"
)

// maxInstructionFile is far more than a host would put in a context.
const maxInstructionFile = 1 << 20

// instructionText is the text of an instruction file.
type instructionText struct {
	// name is as instruction.NameOf gives it.
	name    string
	content string
	// ids has the id of each line, or "" for a blank one.
	ids []string
}

func newInstructionText(name, content string) instructionText {
	doc := instructionText{name: name, content: content}
	for line := range strings.SplitSeq(content, "\n") {
		id := ""
		if strings.TrimSpace(line) != "" {
			id = instruction.LineID(name, line)
		}
		doc.ids = append(doc.ids, id)
	}
	return doc
}

func (j *Judge) readInstructions(name string) (instructionText, error) {
	if j.ctx.Err() != nil {
		return instructionText{}, j.ctx.Err()
	}
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(j.project.Checkout.Root, name)
	}
	data, err := disk.Read(path, maxInstructionFile)
	if err != nil {
		return instructionText{}, err
	}
	content := text.Decode(data)
	if strings.ContainsRune(content, 0) {
		return instructionText{}, errors.New("it is not text")
	}
	if line := front.ConflictLine(content); line > 0 {
		return instructionText{}, fmt.Errorf("it has a merge conflict at line %d", line)
	}
	return newInstructionText(name, content), nil
}

// lines yields the number, from 1, and the id of each line that is not blank.
func (d instructionText) lines() iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, id := range d.ids {
			if id != "" && !yield(i+1, id) {
				return
			}
		}
	}
}

// find returns the number of the line with an id, or 0. Of several, it prefers
// the one that has the given number.
func (d instructionText) find(id string, number int) int {
	if number >= 1 && number <= len(d.ids) && d.ids[number-1] == id {
		return number
	}
	return slices.Index(d.ids, id) + 1
}
