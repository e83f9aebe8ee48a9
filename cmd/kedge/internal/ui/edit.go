package ui

import (
	"cmp"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"kedge/cmd/kedge/internal/review"
	"kedge/internal/ident"
	"kedge/vault"
	"kedge/vault/boundary"
)

type editData struct {
	ID, From, Did string
	// Seen is the version that the person started from, and Original its file's part of that.
	Seen, Original string
	Form           noteForm
	Markdown       string
	// AsFile is true if the person edited the file and not the form, and Unsaved if either holds their text.
	AsFile, Unsaved bool
	// Theirs and Yours are the two versions in a conflict.
	Theirs, Yours []comparedLine
	// Despite stands for the slips that the person has been told of.
	Despite string

	stored *vault.Conclusion
}

type comparedLine struct {
	Text    string
	Differs bool
}

// compared returns the lines of one version, and marks those that the other lacks.
func compared(version, other string) (lines []comparedLine) {
	inOther := map[string]bool{"": true}
	for line := range strings.Lines(other) {
		inOther[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(version) {
		lines = append(lines, comparedLine{line, !inOther[strings.TrimSpace(line)]})
	}
	return lines
}

// editable returns the editor as it opens. If the conclusion is gone, it is empty.
func (v *visit) editable() (editData, error) {
	data := editData{ID: v.form.Get("id"), From: v.form.Get("from"), Did: v.form.Get("did")}
	c, err := v.resolve(data.ID)
	if err != nil {
		return data, err
	}
	file, seen, err := review.OpenForEdit(v.workspace.Project, c)
	if err != nil {
		return data, err
	}
	data.ID = c.ID
	data.Seen = seen.String()
	data.Original = seen.File
	data.Markdown = string(file)
	stored, err := vault.ParseConclusion(file, filepath.Base(c.Path))
	if err != nil {
		return data, err
	}
	stored.Path = c.Path
	stored.Scope = c.Scope
	data.stored = stored
	data.Form = formOf(stored)
	data.Form.Offers = v.offers(c)
	return data, nil
}

// typed returns the editor with what the person has sent, and the file that this makes.
func (v *visit) typed() (data editData, markdown []byte, err error) {
	data, err = v.editable()
	data.Unsaved = true
	data.AsFile = v.form.Has("markdown")
	if data.AsFile {
		data.Markdown = typedText(v.form.Get("markdown"))
		return data, []byte(data.Markdown), err
	}
	data.Form.read(v.form)
	if err != nil {
		return data, nil, err
	}
	markdown, err = data.Form.applyTo(*data.stored).Markdown()
	return data, markdown, err
}

// keepVersion has the editor go on naming the version that it was opened with.
func (d *editData) keepVersion(form url.Values) {
	d.Seen = form.Get("seen")
	d.Original = form.Get("original")
}

func (v *visit) editPage(data editData) page {
	data.Form.addBlankRow()
	if data.stored != nil {
		v.judgeForm(&data.Form, data.stored)
	}
	return page{Template: "edit", Title: "Edit " + ident.Short(data.ID), Data: data, Self: "edit?id=" + data.ID}
}

func editor(v *visit) (page, error) {
	data, err := v.editable()
	return v.editPage(data), err
}

// previewEdit shows the form again with each check's verdict, and saves nothing.
func previewEdit(v *visit) (page, error) {
	data, _, err := v.typed()
	data.keepVersion(v.form)
	if err != nil {
		return page{}, refusal{err, v.editPage(data)}
	}
	return v.editPage(data), nil
}

func saveEdit(v *visit) (next string, err error) {
	data, markdown, err := v.typed()
	if err == nil {
		err = data.tellOfSlips(markdown, v.form.Get("despite"))
	}
	var then outcome
	if err == nil {
		seen := boundary.ParseVersion(v.form.Get("seen"))
		seen.File = cmp.Or(v.form.Get("original"), seen.File)
		then, err = v.act(review.Action{Verb: review.Edit, ID: data.ID, Seen: seen, Markdown: markdown})
	}
	if err == nil {
		return v.wayBack(then), nil
	}
	if errors.Is(err, boundary.ErrChanged) {
		// The person now sees both versions, so the next save names the present one.
		now, _ := v.editable()
		data.Theirs = compared(now.Markdown, string(markdown))
		data.Yours = compared(string(markdown), now.Markdown)
		data.Seen = now.Seen
		data.Original = now.Original
	} else {
		data.keepVersion(v.form)
	}
	return "", refusal{err, v.editPage(data)}
}

// tellOfSlips refuses keys that kedge would ignore, unless the person has been told of just those.
func (d *editData) tellOfSlips(markdown []byte, told string) error {
	slips := review.Slips(d.stored, markdown)
	d.Despite = ident.Of(slips...)
	if len(slips) == 0 || d.Despite == told {
		return nil
	}
	return errors.New(strings.Join(slips, " ") + " Correct that, or save again to keep it as it is.")
}

// typedText undoes the CRLF with which browsers send a text area.
func typedText(sent string) string { return strings.ReplaceAll(sent, "\r\n", "\n") }
