package documents

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// formats turns each kind of document into as much Markdown as a record needs.
var formats = map[string]func(string) string{
	".md": asWritten, ".markdown": asWritten, ".mdx": asWritten,
	".adoc": fromADoc, ".asciidoc": fromADoc, ".rst": fromRST,
}

// Readable is true for a file that is named as Markdown, AsciiDoc or reStructuredText.
func Readable(path string) bool { return formats[extension(path)] != nil }

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func asWritten(content string) string { return content }

type rewrite struct {
	from *regexp.Regexp
	to   string
}

func rule(from, to string) rewrite { return rewrite{regexp.MustCompile("(?m)" + from), to} }

func rewritten(content string, rules []rewrite) string {
	for _, r := range rules {
		content = r.from.ReplaceAllString(content, r.to)
	}
	return content
}

var (
	asciiDocRules = []rewrite{
		rule(`(?s)^////+$.*?^////+$`, ""),
		rule(`^(//.*|\[.*\]|\+|====+|\*\*\*\*+)$`, ""),
		rule(`^(----|\.\.\.\.)$`, "```"),
		rule(`^:(?:rev|adr-)?([\w -]+):(.*)$`, "\n$1:$2\n"),
		rule(`^(\w[\w -]*)::\s+`, "\n$1: "),
		rule(`^\.+ `, "1. "),
		rule(`^\*\*+ `, "  * "),
		rule(`(?:link:|xref:|(https?:))([^\s\[]+)\[([^]]*)\]`, "[$3]($1$2)"),
		rule(`<<([^,>]+),?([^>]*)>>`, "[$2]($1)"),
		rule(`\[\.?line-through\]#(.*?)#`, "~~$1~~"),
	}
	asciiDocHeading = regexp.MustCompile(`(?m)^=+ `)
	asciiDocTable   = regexp.MustCompile(`(?ms)^\|===+$.*?^\|===+$`)

	rstRules = []rewrite{
		rule(":(?:doc|ref):`([^`<]*)<([^>]+)>`", "[$1]($2)"),
		rule(":(?:doc|ref):`([^`]+)`", "[$1]($1)"),
		rule("`([^`<]+?) *<([^>]+)>`__?", "[$1]($2)"),
		rule("`([^`]+)`__?", "$1"),
		rule(`^\.\. (?:note|warning|attention|important):: *\n* *`, ""),
		rule(`^\.\. .*(\n +.*)*`, ""),
		rule(`^ *:([\w -]+):( |$)`, "\n$1: "),
		rule(`^#\. `, "1. "),
	}
)

func fromADoc(content string) string {
	content = rewritten(content, asciiDocRules)
	content = asciiDocTable.ReplaceAllStringFunc(content, pipeTable)
	return asciiDocHeading.ReplaceAllStringFunc(content, strings.NewReplacer("=", "#").Replace)
}

// pipeTable rewrites an AsciiDoc table, whose rows are on a line each or else parted by empty lines.
func pipeTable(table string) string {
	table = strings.TrimSpace(strings.TrimLeft(strings.TrimRight(table, "|="), "|="))
	first, _, _ := strings.Cut(table, "\n")
	if strings.Count(first, "|") < 2 {
		first, _, _ = strings.Cut(table, "\n\n")
	}
	width := max(1, strings.Count(first, "|"))
	var rows []string
	for row := range slices.Chunk(strings.Split(strings.ReplaceAll(table, "\n", " "), "|")[1:], width) {
		rows = append(rows, "|"+strings.Join(row, "|")+"|")
	}
	rows = slices.Insert(rows, min(1, len(rows)), strings.Repeat("|-", width)+"|")
	return "\n" + strings.Join(rows, "\n") + "\n"
}

// fromRST gives a heading its level by the order in which the styles of underline appear.
func fromRST(content string) string {
	lines := strings.Split(content, "\n")
	var styles []string
	for i, line := range lines {
		line = strings.TrimRight(line, " ")
		if len(line) < 3 || !strings.ContainsAny(line[:1], "=-~^*#+\"'`") || strings.Trim(line, line[:1]) != "" {
			continue
		}
		lines[i] = ""
		if i == 0 || strings.TrimSpace(lines[i-1]) == "" {
			continue
		}
		title := strings.TrimSpace(lines[i-1])
		if !slices.Contains(styles, line[:1]) {
			styles = append(styles, line[:1])
		}
		level := min(6, slices.Index(styles, line[:1])+1)
		lines[i-1] = strings.Repeat("#", level) + " " + title
	}
	return rewritten(strings.Join(lines, "\n"), rstRules)
}
