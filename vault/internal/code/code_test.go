package code

import (
	goscanner "go/scanner"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// In each sample the comments stand between « and ».
var samples = []struct{ name, marked string }{
	{"a.go", "a := \"//\" «// b»\r\nc := `/*\n` + '\"' «/* é\n*/» d"},
	{"a.go", "a /* never closed\n// b"},
	{"a.cpp", "n = 1'000; «// a»\ns = R\"x(\")\n// b)x\"; c = '\"'; «// c»"},
	{"a.cs", "s = @\"c:\\\"\"\n// a\"; «// b»\nt = $\"{f(\"//\")}{{\"; «// c»\nu = \"\"\"\"\n\"\"\" // d\n\"\"\"\";"},
	{"A.java", "s = \"\"\"\n // a\n\"\"\"; «/* /* b */» c"},
	{"a.kts", "«/* /* a */ b */» f(\"${g(\"//\")}\", \"\"\"\\\"\"\") «// c»"},
	{"a.scala", "f('sym, '\"') «// a»"},
	{"build.gradle", "url 'https://a' «// b»\nx = ~/a\\/*/ «// c»"},
	{"a.swift", "s = #\"a\" // b\"# + \"\\(f(\"//\"))\" «// c»"},
	{"a.dart", "s = r'\\' + '${m['//']}' «// a»"},
	{"a.rs", "fn f<'a>(x: &'a str) «// a»\nr#\"\" // b\"#; '\"' «/* /* c */ */»"},
	{"a.zig", "\\\\ // a\nx «// b»"},
	{"a.ts", "x = /[/*]\\/\"/.test(y) «// a»\nz = a / b «/* c */» / d++ / 2 «// e»\nf(<T>g) «// h»"},
	{"a.js", "`// a ${b «/* c */» + `${d}//`}\n/* e */` «// f»"},
	{"a.tsx", "x = <p a='//' «/* b */»>Don't // c {«/* d */»} src/* <b/> http://e</p> «// f */»\n«// g»"},
	{"a.tsx", "f = <T,>(x: T) => x «// a»\ntype F = <T>(x: T) => T «// b»\nif (a < b) c «// d»"},
	{"a.php", "it's // a <?php #[A]\n«# b»\n$c = <<<EOT\n// d\nEOT;\n«// e »?> // f"},
	{"a.py", "def f():\n    «r'''a\n    b'''»\n    x = '#' «# c»\n    g(\n      'd'\n    )\n    y = \\\n      'e'\n    'f'.join(x)"},
	{"Gemfile", "gem \"a#{b(\"#\")}\" «# c»\n«=begin\nd\n=end»\nx = <<~E «# e»\n  # f\nE\ny = %w[# g] + [?#, /#/, $'] «# h»"},
	{"a.rb", "a.cut! %r{#} «# b»\nc << /#{d}/ «# e»\n__END__\n# f"},
	{"a.pl", "$n = $#a; s/ #'/ #/; «# b»\n«=pod\n\nc\n=cut»\nqw( # )"},
	{"a.sh", "echo $# ${#a} a#b \\' \"$(c \" # \")\" «# d»\ncat <<-'E' «# e»\n# it's\n\tE\n$((1<<n)) «# f»"},
	{"bin/run", "«#!/usr/bin/env python3.12»\nx «# a»"},
	{"a.ps1", "«<# a #>» \"c:\\\" «# b»\n@'\n# c\n'@"},
	{"a.ex", "~r/#/ <> \"#{a}\" <> [?#] «# b»"},
	{"a.erl", "[$%, \"%\"] «% a»"},
	{"a.hs", "{-# LANGUAGE A #-} a --> b' «-- c»\n«{- {- d -} -}»"},
	{"a.lua", "«--[=[ a\n]] ]=]» b = [[\n-- c]] «-- d»"},
	{"a.R", "x <- '#' «# a»"},
	{"a.sql", "select 'it''s -- a', $f$ -- b $f$, $1 «-- c»"},
	{"a.clj", "(f \\; \";\") «; a»"},
	{"a.css", "a { b: url(//c/*.png) } «/* d */» // e"},
	{"a.scss", "a { b: url(//c) } «// d»"},
	{"pom.xml", "<a>it's «<!-- b -->»<![CDATA[<!-- c -->]]></a>"},
	{"a.vue", "«<!-- a -->»<p b=\"<!--\">// c</p><script>d «// e»\n</script><style>«/* f */»</style>-->"},
	{"a.yml", "a: it's «# b»\nc: 'd'' # e' «# f»\ng: h#i\nj:\n  - k: | «# l»\n      # m\n\n      n\n    «# o»\n    p: >\n    «# q»"},
	{"a.toml", "a = 'c:\\' «# b»\nc = \"\"\"\n# d\"\"\"\""},
	{"a.ini", "«; a»\nb = c ; d"},
	{"a.properties", "«! a»\nb = c # d \\\n # e"},
	{".env.local", "A=it's «# b»\nC=\"\n# d\"\nE=f#g"},
	{"a.tf", "a = \"${b(\"#\")}\" «// c»\nd = <<-E\n # e\n E\n«# f»"},
	{"a.nix", "a = ''\n''${b} # c''; «# d»"},
	{"a.graphql", "\"\"\"\n# a\"\"\" b «# c»"},
	{"Dockerfile.dev", "«# a»\nRUN b # c"},
	{"Makefile", "a: «# b»\n\techo $$# '# c'"},
	{"tsconfig.json", "{\"a\": \"**/*\", «// b»\n\"c\": \"*/\"}"},
	{"README.md", "# a\n// b"},
	{"Dockerfile.md", "# a"},
	{"LICENSE", "# a"},
}

var unmark = strings.NewReplacer("«", "", "»", "")

func blanked(comment string) string {
	out := []byte(comment)
	for i, c := range out {
		if c != '\n' && c != '\r' {
			out[i] = ' '
		}
	}
	return string(out)
}

func TestStrip(t *testing.T) {
	for _, sample := range samples {
		want := ""
		for part := range strings.SplitSeq(sample.marked, "»") {
			code, comment, _ := strings.Cut(part, "«")
			want += code + blanked(comment)
		}
		got := Strip(sample.name, unmark.Replace(sample.marked))
		if got != want {
			t.Errorf("%s:\n got %q\nwant %q", sample.name, got, want)
		}
	}
}

func TestKnown(t *testing.T) {
	for name, want := range map[string]bool{"src/A.JAVA": true, "a/Rakefile": true, ".env.a.b": true, "a.txt": false, "run": false, "": false} {
		if Known(name) != want {
			t.Errorf("Known(%q) is not %v", name, want)
		}
	}
}

func TestStripAgreesWithGoScanner(t *testing.T) {
	names, _ := filepath.Glob("../*/*.go")
	if len(names) == 0 {
		t.Fatal("no sources")
	}
	for _, name := range names {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if Strip(name, string(content)) != goStrip(content) {
			t.Errorf("%s differs", name)
		}
	}
}

func goStrip(content []byte) string {
	want := slices.Clone(content)
	file := token.NewFileSet().AddFile("", -1, len(content))
	var s goscanner.Scanner
	s.Init(file, content, nil, goscanner.ScanComments)
	for {
		pos, kind, comment := s.Scan()
		switch kind {
		case token.EOF:
			return string(want)
		case token.COMMENT:
			copy(want[file.Offset(pos):], blanked(comment))
		}
	}
}

func FuzzStrip(f *testing.F) {
	for _, sample := range samples {
		f.Add(unmark.Replace(sample.marked))
	}
	names := map[*language]string{}
	for _, key := range slices.Sorted(maps.Keys(languages())) {
		if key[0] != '!' {
			names[languages()[key]] = key
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, name := range names {
			got := Strip(name, content)
			if len(got) != len(content) {
				t.Fatalf("%s: the length changed", name)
			}
			for i := range len(got) {
				if got[i] != content[i] && (got[i] != ' ' || content[i] == '\n' || content[i] == '\r') {
					t.Fatalf("%s: byte %d changed from %q to %q", name, i, content[i], got[i])
				}
			}
		}
	})
}
