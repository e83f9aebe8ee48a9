package deps

import (
	"errors"
	"slices"
	"strings"
)

// maxGradleNesting bounds the brackets and templates within one another.
const maxGradleNesting = 100

type gradleKind int

const (
	gradleWord gradleKind = iota
	// gradleText is a string without templates, or the plain part of one.
	gradleText
	// gradleTemplate has its parts, texts and expressions, as the items.
	gradleTemplate
	gradleSign
	// gradleGroup has its opening bracket as the text.
	gradleGroup
)

// gradleToken is a piece of a Groovy or Kotlin script. The two are near enough to
// be read as one language, as far as dependencies go.
type gradleToken struct {
	kind  gradleKind
	text  string
	items gradleTokens
	// offset is the place in the file.
	offset int
}

type gradleTokens []gradleToken

// is reports whether there is a token at i, other than a string, with one of the texts.
func (t gradleTokens) is(i int, texts ...string) bool {
	return i >= 0 && i < len(t) && !t[i].isString() && slices.Contains(texts, t[i].text)
}

func (t gradleToken) isString() bool { return t.kind == gradleText || t.kind == gradleTemplate }

// split cuts at a sign, and leaves out empty pieces.
func (t gradleTokens) split(sign string) (pieces []gradleTokens) {
	var piece gradleTokens
	for i, token := range t {
		if !t.is(i, sign, "\n") {
			piece = append(piece, token)
		}
		if len(piece) > 0 && (t.is(i, sign) || i == len(t)-1) {
			pieces = append(pieces, piece)
			piece = nil
		}
	}
	return pieces
}

// statements cuts a block where a line ends and does not go on in the next.
func (t gradleTokens) statements() []gradleTokens {
	marked := slices.Clone(t)
	for i := range t {
		goesOn := t.is(i-1, ",", "=", "+", ".", ":", "?", "&", "|") || t.is(i+1, ".", "?", ":", "{")
		// An else that starts a line belongs to the if above it, unless it is an arm of a when.
		goesOn = goesOn || t.is(i+1, "else") && !t.is(i+2, "-")
		if t.is(i, "\n") && !goesOn {
			marked[i].text = ";"
		}
	}
	return marked.split(";")
}

// flat returns the tokens and all that they hold.
func (t gradleTokens) flat() (all gradleTokens) {
	for _, token := range t {
		all = append(all, token)
		all = append(all, token.items.flat()...)
	}
	return all
}

// words lists the words outside brackets.
func (t gradleTokens) words() (words []string) {
	for _, token := range t {
		if token.kind == gradleWord {
			words = append(words, token.text)
		}
	}
	return words
}

// texts lists the plain strings at any depth.
func (t gradleTokens) texts() (texts []string) {
	for _, token := range t.flat() {
		if token.kind == gradleText && token.text != "" {
			texts = append(texts, token.text)
		}
	}
	return texts
}

var errGradleSyntax = errors.New("its brackets or quotes do not match")

type gradleLexer struct {
	text  string
	at    int
	depth int
}

// lexGradle reads a script whose comments are blanked.
func lexGradle(text string) (gradleTokens, error) {
	l := &gradleLexer{text: text}
	return l.until("")
}

var gradleBrackets = map[string]string{"(": ")", "[": "]", "{": "}"}

// until reads up to and past a closing bracket, or to the end if that is empty.
func (l *gradleLexer) until(closing string) (tokens gradleTokens, err error) {
	l.depth++
	defer func() { l.depth-- }()
	for l.at < len(l.text) && l.depth < maxGradleNesting {
		token := gradleToken{kind: gradleSign, text: l.text[l.at : l.at+1], offset: l.at}
		switch c := token.text; {
		case c == closing:
			l.at++
			return tokens, nil
		case strings.Contains(")]}", c):
			return nil, errGradleSyntax
		case strings.HasPrefix(l.text[l.at:], "\\\n"):
			l.at += 2
			continue
		case strings.Contains(" \t\r\f", c) || c == "\n" && tokens.is(len(tokens)-1, "\n"):
			l.at++
			continue
		case gradleBrackets[c] != "":
			l.at++
			token.kind = gradleGroup
			token.items, err = l.until(gradleBrackets[c])
		case strings.Contains("\"'`", c) || c == "/" && l.startsPattern(tokens):
			token, err = l.quoted()
		case isGradleLetter(c[0]):
			token = l.word()
		default:
			l.at++
		}
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, token)
	}
	if closing != "" {
		return nil, errGradleSyntax
	}
	return tokens, nil
}

// startsPattern tells Groovy's /pattern/ from a division, which follows a value.
func (l *gradleLexer) startsPattern(before gradleTokens) bool {
	return len(before) == 0 || before.is(len(before)-1, "~", "=", ",", ":")
}

func isGradleLetter(c byte) bool {
	return c == '_' || c >= 0x80 || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

func (l *gradleLexer) word() gradleToken {
	start := l.at
	for l.at < len(l.text) && isGradleLetter(l.text[l.at]) {
		l.at++
	}
	return gradleToken{kind: gradleWord, text: l.text[start:l.at], offset: start}
}

// quoted reads a string, or a name that Kotlin has in backquotes.
func (l *gradleLexer) quoted() (gradleToken, error) {
	token := gradleToken{kind: gradleText, offset: l.at}
	quote := l.text[l.at : l.at+1]
	if strings.HasPrefix(l.text[l.at:], quote+quote+quote) {
		quote += quote + quote
	}
	l.at += len(quote)
	var plain []byte
	for !strings.HasPrefix(l.text[l.at:], quote) {
		rest := l.text[l.at:]
		switch {
		case len(rest) < 2 || rest[0] == '\n' && len(quote) == 1:
			return token, errGradleSyntax
		case rest[0] == '\\' && len(quote) == 1:
			plain = append(plain, rest[1])
			l.at += 2
		case quote[0] == '"' && rest[0] == '$' && (rest[1] == '{' || isGradleLetter(rest[1])):
			expression, err := l.placeholder()
			if err != nil {
				return token, err
			}
			token.kind = gradleTemplate
			token.items = append(token.items, gradleToken{kind: gradleText, text: string(plain)}, expression)
			plain = nil
		default:
			plain = append(plain, rest[0])
			l.at++
		}
	}
	l.at += len(quote)
	switch {
	case token.kind == gradleTemplate:
		token.items = append(token.items, gradleToken{kind: gradleText, text: string(plain)})
	case quote == "`":
		token.kind = gradleWord
		fallthrough
	default:
		token.text = string(plain)
	}
	return token, nil
}

// placeholder reads ${expression} or $name.field, and returns it as if in parentheses.
func (l *gradleLexer) placeholder() (group gradleToken, err error) {
	group = gradleToken{kind: gradleGroup, text: "(", offset: l.at}
	l.at++
	if l.text[l.at] == '{' {
		l.at++
		group.items, err = l.until("}")
		return group, err
	}
	group.items = gradleTokens{l.word()}
	// Groovy reads on past a dot and Kotlin does not. In Kotlin the longer name is
	// not found, so the value is unknown, which is safe.
	for l.at+1 < len(l.text) && l.text[l.at] == '.' && l.text[l.at+1] > '9' && isGradleLetter(l.text[l.at+1]) {
		l.at++
		group.items = append(group.items, gradleToken{kind: gradleSign, text: "."}, l.word())
	}
	return group, nil
}
