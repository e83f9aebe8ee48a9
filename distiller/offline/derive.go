package offline

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"kedge/internal/lazy"
	"kedge/internal/prose"
	"kedge/internal/redact"
	"kedge/internal/terms"
	"kedge/internal/text"
	"kedge/vault"
	"kedge/vault/check"
)

const (
	maxDerived = 3
	maxTouched = 60
)

// Deriver finds checks for what a proposal names. People seldom state the
// conditions of a decision, but its reason names the things that it rests on.
type Deriver struct {
	judge *check.Judge
	// files are those that the session touched.
	files        []string
	dependencies []check.Dependency
}

// NewDeriver looks in the files that a session's anchors touched or named.
func NewDeriver(judge *check.Judge, session []*vault.Anchor) *Deriver {
	var files []string
	for _, a := range slices.Backward(session) {
		files = append(files, a.Files...)
	}
	files = vault.Distinct(files)
	return &Deriver{judge, files[:min(len(files), maxTouched)], judge.Dependencies()}
}

var (
	wordPattern = lazy.Regexp(`[@\pL\pN_][\pL\pN_./@-]*[\pL\pN_]|\pN`)
	codeLike    = lazy.Regexp(`\p{Ll}\p{Lu}|[\pL\pN]_[\pL\pN]|^\p{Lu}{3,}$`)
)

// Enrich adds files and checked premises to a proposal.
func (d *Deriver) Enrich(p *vault.Proposal) {
	said := p.Claim + " " + p.Why
	words := vault.Distinct(wordPattern().FindAllString(said, -1))
	for _, word := range words {
		at := slices.IndexFunc(d.files, func(file string) bool { return file == word || strings.HasSuffix(file, "/"+word) })
		if at >= 0 && strings.Contains(word, ".") {
			p.Files = append(p.Files, d.files[at])
		} else if path.Ext(word) != "" && !strings.Contains(word, "..") && d.judge.Text(word) != "" {
			p.Files = append(p.Files, word)
		}
	}
	files := vault.Distinct(slices.Concat(p.Files, d.files))
	for i := range p.Premises {
		// A stated condition gets the check of what it names.
		if found := d.derive(p.Premises[i].Text, files, false); len(found) > 0 {
			p.Premises[i].Check = found[0].Check
		}
	}
	for i := range p.Rejected {
		rejected := &p.Rejected[i]
		var found []vault.Premise
		// A dead end is its own rejection, so its premises are the claim's.
		if p.Kind != vault.DeadEnd {
			found = d.derive(rejected.Because, files, false)
		}
		if len(found) > 0 && len(rejected.Premises) > 0 {
			rejected.Premises[0].Check = found[0].Check
		} else {
			rejected.Premises = append(rejected.Premises, found...)
		}
		// What was turned down is expected to go, and its going breaks nothing.
		said = strings.Replace(said, rejected.Option, "", 1)
	}
	for _, premise := range d.derive(said, files, p.Kind != vault.DeadEnd) {
		known := slices.ContainsFunc(p.Premises, func(own vault.Premise) bool { return own.Check != nil && own.Check.String() == premise.Check.String() })
		if !known && len(p.Premises) < maxDerived {
			p.Premises = append(p.Premises, premise)
		}
	}
}

func (d *Deriver) derive(said string, files []string, identifiers bool) (found []vault.Premise) {
	words := vault.Distinct(wordPattern().FindAllString(said, -1))
	found = append(d.settings(said, words, files), d.Mentioned(said)...)
	for _, word := range words {
		name := word[strings.LastIndexByte(word, '.')+1:]
		taken := slices.ContainsFunc(found, func(p vault.Premise) bool { return strings.Contains(p.Text, name) })
		if codeLike().MatchString(name) && !strings.ContainsAny(name, "/-") && !taken {
			if premise, ok := d.identifier(name, said, files); ok && (identifiers || strings.Contains(string(premise.Check.Value), "=")) {
				found = append(found, premise)
			}
		}
	}
	return found
}

// Mentioned returns a premise for each dependency that some words name.
func (d *Deriver) Mentioned(said string) (found []vault.Premise) {
	words, named := map[string]bool{}, map[string]bool{}
	for _, word := range wordPattern().FindAllString(said, -1) {
		words[strings.ToLower(word)] = true
	}
	for _, dependency := range d.dependencies {
		short := check.ShortName(dependency.Name)
		lower := strings.ToLower(short)
		if named[dependency.Name] || !words[lower] && !words[strings.ToLower(dependency.Name)] {
			continue
		}
		// A package named by an everyday word counts only where it is plainly meant.
		if hasEverydayName(dependency.Name) && (short == dependency.Name || !words[strings.ToLower(dependency.Name)]) &&
			!regexp.MustCompile("(?i)`"+regexp.QuoteMeta(short)+"`|"+regexp.QuoteMeta(short)+` (v?\d|library|package|crate|module)`).MatchString(said) {
			continue
		}
		named[dependency.Name] = true
		found = append(found, vault.Premise{
			Text:  strings.TrimSpace(fmt.Sprintf("The project is on %s %s", short, dependency.Version)),
			Check: &vault.Check{Kind: vault.CheckDependency, Key: dependency.Name, Value: vault.Loose(dependency.Range())},
		})
	}
	return found
}

// hasEverydayName is also true for Composer's vendor/part, such as symfony/console,
// in which the part alone is a plain word.
func hasEverydayName(name string) bool {
	vendor, part, scoped := strings.Cut(name, "/")
	isPart := scoped && !strings.ContainsAny(vendor, ".@") && !strings.Contains(vendor, part)
	return isPart || terms.Everyday(strings.ToLower(check.ShortName(name)))
}

// settings finds the keys that the words name, or describe together with their value.
func (d *Deriver) settings(said string, words, files []string) (found []vault.Premise) {
	stems, values := terms.SetOf(said), prose.Values(said)
	for _, file := range files {
		if !check.IsSettings(file) {
			continue
		}
		for _, setting := range d.judge.Settings(file) {
			parts, value := strings.Split(setting.Key, "."), string(setting.Value)
			last := parts[len(parts)-1]
			named := slices.Contains(words, setting.Key) && (len(parts) > 1 || codeLike().MatchString(last)) || codeLike().MatchString(last) && slices.Contains(words, last)
			key := prose.Subject(parts[max(0, len(parts)-2):]...)
			counts := text.ContainsAny(strings.ToLower(last), "replica", "count", "instances", "size", "concurrency")
			described := slices.Contains(values, value) && len(key) > 0 && (key.Within(stems) == 1 || counts && key.Within(stems) >= 0.5)
			line := setting.Key + ": " + value
			if (named || described) && len(found) < maxDerived && len(value) < 80 && redact.BuiltIn.Text(line) == line {
				found = append(found, vault.Premise{Text: fmt.Sprintf("%s is %s", setting.Key, value), Check: &setting})
			}
		}
	}
	return found
}

// identifier finds where a name is defined. If the words also give the number
// that it is set to, the number is part of the premise.
func (d *Deriver) identifier(name, said string, files []string) (vault.Premise, bool) {
	quoted := regexp.QuoteMeta(name)
	assigned := regexp.MustCompile(`\b` + quoted + `\s*:?=\s*(\d[\d._]*)\b`)
	defined := regexp.MustCompile(`(?m)\b(func|def|defp|fn|function|class|type|struct|interface|const|var|let|enum)\s+(\([^)]*\)\s*)?` + quoted + `\b|^\s*` + quoted + `\s*=`)
	for _, file := range files {
		content := d.judge.Text(file)
		if !strings.Contains(content, name) || path.Ext(file) == ".md" {
			continue
		}
		value := name
		if match := assigned.FindStringSubmatch(content); match != nil && slices.Contains(prose.Values(said), match[1]) {
			value = match[0]
		} else if !defined.MatchString(content) {
			continue
		}
		return vault.Premise{
			Text:  fmt.Sprintf("%s has %s", path.Base(file), value),
			Check: &vault.Check{Kind: vault.CheckContains, File: file, Value: vault.Loose(value)},
		}, true
	}
	return vault.Premise{}, false
}
