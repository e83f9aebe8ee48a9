package code

import (
	"strings"
	"sync"
)

// languages is the table of languages. A key is an extension or a file's name in
// lower case, a name with any suffix ("dockerfile.*"), or a shebang's program ("!sh").
var languages = sync.OnceValue(func() map[string]*language {
	table := map[string]*language{}
	add := func(keys string, rules ...rule) *language {
		lang := newLanguage(rules...)
		for key := range strings.FieldsSeq(keys) {
			table[key] = lang
		}
		return lang
	}

	slashes := line("//")
	stars := block("/*", "*/")
	nestedStars := nested("/*", "*/")
	hash := line("#")
	spacedHash := hash.when(afterSpace)
	double := short(`"`)
	single := short(`'`)
	char := rule{"'", character}
	pattern := rule{"/", regex}
	hereText := rule{"\n", heredocText}
	data := rule{"__END__", restOfFile}.when(firstOnLine)
	backslash := escaped(`\`)
	dollarString := quote{open: `"`, escape: '\\', hole: "${"}.rule()

	add(".go", slashes, stars, double, single, raw("`", "`"))
	add("go.mod go.work", slashes, double)
	add(".c .h .cc .cpp .cxx .hh .hpp .hxx .cu .mm", slashes, stars, rule{`R"`, tagged}, double, char)
	add(".cs .csx", slashes, stars, rule{`@"`, verbatim}, rule{`@$"`, verbatim}, rule{`"""`, manyQuotes},
		rule{`$"`, interpolated}, double, char)
	add(".java", slashes, stars, long(`"""`), double, char)
	add(".kt .kts", slashes, nestedStars, raw(`"""`, ""), dollarString, char, short("`"))
	add(".scala .sbt .sc", slashes, nestedStars, raw(`"""`, ""), double, char)
	add(".groovy .gradle jenkinsfile !groovy", slashes, stars, long(`"""`), long("'''"), dollarString, single,
		raw("$/", "/$"), pattern)
	add(".swift", slashes, nestedStars, rule{"#", hashed("")}, template(`"""`, `\(`),
		quote{open: `"`, escape: '\\', hole: `\(`}.rule())
	add(".dart", slashes, nestedStars, raw(`r"""`, `"""`), raw("r'''", "'''"),
		quote{open: `r"`, closer: `"`}.rule(), quote{open: "r'", closer: "'"}.rule(),
		template(`"""`, "${"), template("'''", "${"), dollarString, quote{open: "'", escape: '\\', hole: "${"}.rule())
	add(".rs", slashes, nestedStars, rule{`r"`, hashed("r")}, rule{"r#", hashed("r")}, long(`"`), char)
	add(".zig .zon", slashes, rule{`\\`, restOfLine}, double, char)
	add(".proto .prisma .json .jsonc .json5", slashes, stars, double, single)

	script := []rule{slashes.when(notInURL), stars, double, single, template("`", "${"), skip("//"), pattern}
	typescript := add(".ts .mts .cts !deno !bun", script...)
	add(".js .jsx .mjs .cjs .tsx !node", append(script, skip("<<"), rule{"<", jsx})...)
	php := add(".php .phtml !php", phpLine("//"), skip("#["), phpLine("#"), stars, long(`"`), long("'"),
		heredoc("<<<", false), hereText, rule{"?>", phpEnd})
	php.begin = phpText

	url := quote{open: "url(", closer: ")"}.rule().when(func(s *scanner) bool { return !oneOf(`"'`, s.peek(4)) })
	add(".css", stars, url, double, single, backslash)
	scss := add(".scss .sass .less", slashes.when(notInURL), stars, url, double, single, backslash)
	markup := []rule{block("<!--", "-->"), raw("<![CDATA[", "]]>")}
	add(".xml .xsd .xsl .xaml .svg .plist .csproj .fsproj .vbproj .props .targets .nuspec", markup...)
	add(".html .htm .vue .svelte", markup[0], element("script", typescript), element("style", scss), rule{"<", tag})

	add(".py .pyi .pyw .bzl .bazel !python", hash,
		pythonString(long(`"""`)), pythonString(long("'''")), pythonString(double), pythonString(single),
		bracket("(", 1), bracket("[", 1), bracket("{", 1), bracket(")", -1), bracket("]", -1), bracket("}", -1))
	add(".rb .rake .gemspec .ru gemfile rakefile podfile vagrantfile brewfile fastfile !ruby",
		hash, lines("=begin", "=end"), template(`"`, "#{"), long("'"), short("`"), escaped("$"), backslash, data,
		rule{"?", questionCharacter}, rule{"%", percentLiteral}, pattern, heredoc("<<", true), hereText)
	add(".pl .pm !perl", spacedHash, lines("=", "=cut"), long(`"`), long("'").when(notAfterWord), escaped("$"), pattern,
		perlQuote("q", 1), perlQuote("qq", 1), perlQuote("qw", 1), perlQuote("qr", 1), perlQuote("m", 1),
		perlQuote("s", 2), perlQuote("tr", 2), data, heredoc("<<", true), hereText)
	add(".sh .bash .zsh .ksh .bats .envrc .bashrc .zshrc !sh !bash !zsh !dash !ksh",
		spacedHash, backslash, template(`"`, "$("), raw("'", "'"),
		quote{open: "$'", closer: "'", escape: '\\', multiline: true}.rule(),
		quote{open: "${", closer: "}"}.rule(), quote{open: "((", closer: "))"}.rule(),
		skip("<<<"), heredoc("<<", false), hereText)
	add(".ps1 .psm1 .psd1 !pwsh", block("<#", "#>"), spacedHash, raw(`@"`, "\n\"@"), raw("@'", "\n'@"), skip("`\""), skip("`'"),
		quote{open: `"`, escape: '`', multiline: true, hole: "$("}.rule(), raw("'", "'"))

	add(".ex .exs !elixir", hash, rule{"~", sigil}, rule{"?", questionCharacter},
		long(`"""`), long("'''"), template(`"`, "#{"), long("'"))
	add(".erl .hrl rebar.config", line("%"), escaped("$"), raw(`"""`, ""), long(`"`), single)
	add(".hs .elm", raw("{-#", "#-}"), nested("{-", "-}"), line("--").when(notOperator), raw(`"""`, ""), double, char)
	add(".lua !lua", rule{"--", luaComment}, rule{"[", luaString}, double, single)
	add(".r !Rscript", hash, rule{`r"`, tagged}, rule{`R"`, tagged}, long(`"`), long("'"), short("`"))
	add(".sql", line("--"), raw("/*!", "*/"), stars, raw("'", "'"), quote{open: `"`}.rule(), quote{open: "`"}.rule(),
		quote{open: "E'", closer: "'", escape: '\\', multiline: true}.rule().when(notAfterWord), rule{"$", dollarQuoted})
	add(".clj .cljs .cljc .edn .lisp .el .scm .rkt", line(";"), nested("#|", "|#"), backslash, long(`"`))

	add(".yaml .yml", spacedHash, long(`"`).when(startsScalar), rule{"'", yamlSingle}.when(startsScalar),
		rule{"|", blockScalar}, rule{">", blockScalar})
	add(".toml pipfile", hash, long(`"""`), raw("'''", ""), double, quote{open: "'"}.rule())
	add(".ini .cfg .conf .cnf .editorconfig .npmrc", hash.when(firstOnLine), line(";").when(firstOnLine))
	add(".properties", hash.when(firstOnLine).when(notContinued), line("!").when(firstOnLine).when(notContinued))
	add(".env .env.*", spacedHash, long(`"`).when(afterEquals), raw("'", "'").when(afterEquals))
	add("requirements.txt constraints.txt .tool-versions", spacedHash)
	add(".tf .tfvars .hcl .tofu", hash, slashes, stars, dollarString, heredoc("<<", false), hereText)
	add(".nix", hash, stars, template(`"`, "${"), rule{"''", nixString}.when(notAfterWord))
	add(".graphql .gql", hash, long(`"""`), double)
	add(".dockerfile dockerfile dockerfile.* containerfile containerfile.*", hash.when(firstOnLine),
		heredoc("<<", true), hereText)
	add(".mk makefile makefile.* gnumakefile .just justfile .justfile", spacedHash, backslash, double, quote{open: "'"}.rule())
	return table
})

func afterEquals(s *scanner) bool {
	start, _ := s.indentStart(s.pos)
	return start > 0 && s.src[start-1] == '='
}
