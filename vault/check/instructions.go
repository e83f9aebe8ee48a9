package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"kedge/config/lean"
	"kedge/internal/instruction"
	"kedge/internal/redact"
	"kedge/vault"
	"kedge/vault/catalog"
)

// Instructions finds the lines of some instruction files that name something
// which is gone or has changed. It runs git and searches the checkout, so it is
// too slow for a hook; it leaves its findings for CachedInstructions.
func (j *Judge) Instructions(files []instruction.File, settings lean.Capture, options instruction.Options) (instruction.Report, error) {
	redactor, err := settings.Redactor()
	if err != nil {
		return instruction.Report{}, err
	}
	pass := &instructionPass{
		judge:    j,
		redactor: redactor,
		excluded: settings.Excludes(j.project.Checkout.Root),
		seen:     loadSeenLines(j.project),
	}
	inExcludedFolder := settings.InExcludedFolder(j.project.Checkout.Root)
	for _, file := range files {
		if !inExcludedFolder(file.Path) {
			pass.checkFile(file)
		}
	}
	events, _ := catalog.Events(j.project)
	ledger := vault.Fold(events)
	var past *Judge
	if options.Since != "" {
		past = j.At(options.Since)
	}
	var open []staleLine
	for _, line := range pass.stale {
		if ledger[line.ID].Dismissed {
			pass.report.Dismissed = append(pass.report.Dismissed, line.findings()...)
			continue
		}
		open = append(open, line)
		if past != nil {
			line.Outdated = past.newSince(line)
		}
		pass.report.Findings = append(pass.report.Findings, line.findings()...)
	}
	pass.save(open, options.Register)
	pass.report.Remarks = vault.Distinct(pass.report.Remarks)
	return pass.report, nil
}

// instructionPass is one run of Instructions.
type instructionPass struct {
	judge    *Judge
	redactor *redact.Redactor
	// excluded is true in a project about which nothing may be stored.
	excluded bool
	seen     *seenLines

	stale  []staleLine
	report instruction.Report
}

// staleLine is a line of an instruction file, and what is outdated in it.
type staleLine struct {
	ID   string `json:"id"`
	File string `json:"file"`
	Line int    `json:"line"`
	// Committed are its citations in the commit that wrote it.
	Committed []vault.Citation `json:"committed,omitempty"`
	// Seen is what kedge found if it saw the line before it was committed.
	Seen     seenLine         `json:"seen"`
	Outdated []vault.Outdated `json:"outdated"`
}

func (l staleLine) findings() (findings []instruction.Finding) {
	for _, o := range l.Outdated {
		findings = append(findings, instruction.Finding{
			ID: l.ID, File: l.File, Line: l.Line, Name: o.Name, Found: o.Found,
			CitedFile: o.File, CitedLine: o.Line, Was: o.Was, Now: o.Now,
		})
	}
	return findings
}

func (p *instructionPass) remark(format string, args ...any) {
	p.report.Remarks = append(p.report.Remarks, p.redactor.Text(fmt.Sprintf(format, args...)))
}

func (p *instructionPass) checkFile(file instruction.File) {
	name := instruction.NameOf(p.judge.project.Checkout, file.Path)
	if file.InLoop {
		p.remark("the imports of %s lead back to it, and were followed only once", name)
	}
	doc, err := p.judge.readInstructions(name)
	var written writtenLines
	if err == nil {
		written, err = p.writtenLines(doc)
	}
	if err == nil {
		err = p.seeNewLines(doc, written, file.Kind)
	}
	if err != nil {
		p.seen.unread[name] = true
		if p.judge.ctx.Err() == nil {
			p.remark("%s was not checked: %v", name, err)
		}
		return
	}
	p.report.Files++
	for number, id := range doc.lines() {
		line := staleLine{ID: id, File: name, Line: number, Committed: written.Citations[number], Seen: p.seen.use(id)}
		if file.Kind == instruction.UserKind {
			line.Committed = specificToProject(line.Committed)
		}
		line.Outdated = p.judge.outdatedIn(line)
		if len(line.Outdated) > 0 {
			p.redactor.All(&line.Outdated)
			p.stale = append(p.stale, line)
		}
	}
}

// cite is citeLines without the citations that hold a secret. Those cannot be
// stored, and in redacted form they would never be found again.
func (p *instructionPass) cite(doc instructionText, written func(line int) (string, bool)) (map[int][]vault.Citation, error) {
	name := doc.name
	if filepath.IsAbs(name) {
		// A file outside the checkout speaks of it from its root.
		name = filepath.Base(name)
	}
	cited, err := p.judge.citeLines(name, doc.content, written)
	for number, citations := range cited {
		cited[number] = slices.DeleteFunc(citations, p.holdsSecret)
	}
	// A search that was cut short must not be remembered as one that found nothing.
	return cited, cmp.Or(err, p.judge.ctx.Err())
}

func (p *instructionPass) holdsSecret(c vault.Citation) bool {
	words := c.Name
	if c.Value != "" {
		words += " = " + string(c.Value)
	}
	return p.redactor.Text(words) != words || p.redactor.Text(c.File) != c.File
}

// specificToProject keeps the citations that are likely to mean this project although
// their file applies to every project. "make test" and "README.md" are not.
func specificToProject(citations []vault.Citation) (kept []vault.Citation) {
	for _, c := range citations {
		hasFolder := strings.Contains(strings.Trim(strings.TrimPrefix(c.Name, "./"), "/"), "/")
		if c.Kind == "name" || c.Kind == "value" || c.Kind == "path" && hasFolder {
			kept = append(kept, c)
		}
	}
	return kept
}

// outdatedIn judges both sets of a line's citations, and reports each name once.
func (j *Judge) outdatedIn(line staleLine) (found []vault.Outdated) {
	if len(line.Committed) > 0 {
		found = j.staleInLine(line.Committed, "", "")
	}
	onlySeen := slices.DeleteFunc(slices.Clone(line.Seen.Citations), func(seen vault.Citation) bool {
		return slices.ContainsFunc(line.Committed, func(c vault.Citation) bool { return c.Name == seen.Name })
	})
	if len(onlySeen) > 0 {
		found = append(found, j.staleInLine(onlySeen, line.Seen.Branch, line.Seen.Commit)...)
	}
	return found
}

// newSince returns what is outdated in a line now, and was not in this judge's commit.
func (j *Judge) newSince(line staleLine) []vault.Outdated {
	// A line that was written later may name what did not exist yet.
	if len(line.Committed) > 0 && newInstructionText(line.File, j.Text(line.File)).find(line.ID, line.Line) == 0 {
		return line.Outdated
	}
	before := j.outdatedIn(line)
	return slices.DeleteFunc(slices.Clone(line.Outdated), func(now vault.Outdated) bool {
		return slices.ContainsFunc(before, func(then vault.Outdated) bool { return then.Name == now.Name })
	})
}

// save stores what later passes and hooks need. A failure costs only later findings.
func (p *instructionPass) save(open []staleLine, register bool) {
	j := p.judge
	if j.ctx.Err() != nil {
		p.remark("there was no time to check every instruction file")
		return
	}
	if p.excluded {
		return
	}
	project := j.project
	if register && p.seen.hasNewCitations() {
		registered, err := project.Home.Open(j.ctx, project.Checkout.Root)
		if err != nil {
			p.remark("lines that are not committed cannot be remembered: %v", err)
			return
		}
		project = registered
	}
	if err := p.seen.save(j.ctx, project); err != nil {
		p.remark("lines that are not committed cannot be remembered: %v", err)
	}
	j.cacheStaleLines(open)
}
