package redact

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/text"
)

// passwordFlags has the tools in which a flag takes a password, so that even a plain word there is masked.
var passwordFlags = map[string]string{
	"-p": " sshpass mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh cypher-shell ",
	"-P": " sqlcmd bcp osql isql tsql ipmitool mosquitto_pub mosquitto_sub zip unzip ",
	"-a": " redis-cli valkey-cli keydb-cli redis-benchmark ",
	"-w": " ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami ldappasswd add-generic-password add-internet-password ",
	"-k": " enc ",
	"-N": " ssh-keygen ",
}

const (
	// joinedPassword has the tools that take -pPASSWORD, and read a word after -p as something else.
	joinedPassword = " mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlsh mariadb mariadb-dump 7z 7za rar unrar "
	// ordinaryFlags has common tools whose short flags take a folder, a package or a pattern.
	ordinaryFlags = " mkdir cp git cargo go grep rg tsc pytest mvn gradle gradlew ps lsof ls diff ssh scp "
	userFlags     = " -u -U --user --username "
	maxCommand    = 400
)

// commandBefore returns the words of the command that goes on at a place, over continued lines.
func commandBefore(s string, at int) []string {
	floor := max(0, at-maxCommand)
	from := at
	for ; from > floor; from-- {
		last := s[from-1]
		continued := last == '\n' && endsWithAny(strings.TrimRight(s[floor:from], "\r\n"), `\`, " `", " ^")
		if last == '\n' && !continued || strings.IndexByte("|;&", last) >= 0 && s[from] == ' ' {
			break
		}
	}
	return strings.FieldsFunc(s[from:at], func(r rune) bool { return strings.ContainsRune(" \t\r\n\"'`(\\", r) })
}

func hasWord(words []string, list string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		word, _, _ = strings.Cut(word, "=")
		return oneOf(strings.TrimSuffix(path.Base(word), ".exe"), list)
	})
}

// argument returns the next word of a command, without its quotes.
func argument(s string, at int) span {
	rest := window(s, at, maxCommand)
	for {
		trimmed := strings.TrimLeft(rest, " \t")
		trimmed = strings.TrimPrefix(strings.TrimPrefix(trimmed, "\\\n"), "\\\r\n")
		if trimmed == rest {
			break
		}
		at += len(rest) - len(trimmed)
		rest = trimmed
	}
	ends := " \t\r\n\"'`"
	if strings.HasPrefix(rest, `\"`) {
		at++
		rest = rest[1:]
	}
	if text.HasAnyPrefix(rest, `"`, "'") {
		ends = rest[:1] + "\n"
		at++
		rest = rest[1:]
	}
	if end := strings.IndexAny(rest, ends); end >= 0 {
		rest = rest[:end]
	}
	return span{at, at + len(strings.TrimRight(rest, `\;`))}
}

// afterShortFlag finds a password after a flag of one letter. In a tool that is not known,
// the value must look like one, and less so if the command also names a user.
func afterShortFlag(s string, start int) (span, bool) {
	flag := s[start+1 : start+3]
	at := start + 3
	// PuTTY's tools have -pw.
	putty := strings.HasPrefix(s[start+1:], "-pw ")
	if putty || strings.HasPrefix(s[at:], "=") {
		at++
	}
	place := argument(s, at)
	v := s[place.start:place.end]
	ports := strings.Contains(v, ":") && strings.Trim(v, "0123456789:.") == ""
	if len(v) < 4 || v[0] == '-' || ports || !filled(v) {
		return place, false
	}
	words := commandBefore(s, start)
	// One tool can run another, and the flag belongs to the last.
	for i := range slices.Backward(words) {
		if hasWord(words[i:i+1], ordinaryFlags) && (i == 0 || !oneOf(words[i-1], userFlags)) {
			words = words[i:]
			break
		}
	}
	joined := !text.HasAnyPrefix(s[at:], " ", "\t")
	if flag == "-p" && hasWord(words, joinedPassword) {
		return place, joined || scrambled(v)
	}
	if hasWord(words, passwordFlags[flag]) {
		return place, !joined || couldBePassword(v) || words[len(words)-1] == "sshpass"
	}
	if !oneOf(flag, " -p -P -w ") || hasWord(words[:min(1, len(words))], ordinaryFlags) {
		return place, false
	}
	if !joined && flag == "-p" && hasWord(words, " login ") && hasWord(words, " docker podman helm oc az cf oras ") {
		return place, true
	}
	signsIn := putty || hasWord(words, " login"+userFlags) && !joined
	return place, scrambled(v) || signsIn && couldBePassword(v)
}

// afterUserFlag finds the password in user:password, and in Samba's user%password.
func afterUserFlag(s string, start int) (span, bool) {
	flag := run(window(s, start+1, 16), "-")
	if !strings.HasPrefix(flag, "--") {
		flag = flag[:2]
	}
	if !oneOf(flag, " -u -U -a --user --proxy-user --auth --creds ") {
		return span{}, false
	}
	at := start + 1 + len(flag)
	if strings.HasPrefix(s[at:], "=") {
		at++
	}
	place := argument(s, at)
	both := s[place.start:place.end]
	user := run(both, `_.@-\`)
	if !text.HasAnyPrefix(both[len(user):], ":", "%") {
		return place, false
	}
	v := both[len(user)+1:]
	place.start += len(user) + 1
	if !filled(v) || strings.HasPrefix(v, "//") {
		return place, false
	}
	words := commandBefore(s, start)
	if flag != "-a" && hasWord(words, " curl smbclient ") || hasWord(words, " http https xh ") {
		return place, true
	}
	return place, scrambled(v) || flag != "-a" && couldBePassword(v) && v != user && !hasWord(words, " docker podman ")
}

// afterLongFlag finds the value of a flag that ends in a word for a password, such as -storepass or --db-pwd.
func afterLongFlag(s string, start int) (span, bool) {
	floor := max(0, start-32)
	from := floor + strings.LastIndexAny(s[floor:start], " \t\n") + 1
	flag := lowerASCII(run(window(s, from, 48), "-_."))
	if !strings.HasPrefix(flag, "-") || text.ContainsAny(flag, "no-", "ask-", "bypass", "skip", "prompt") ||
		!endsWithAny(flag, "pass", "password", "passwd", "passphrase", "pwd", "secret-string") {
		return span{}, false
	}
	place := argument(s, from+len(flag))
	v := s[place.start:place.end]
	if len(v) < 4 || v[0] == '-' || v[0] == '=' || !filled(v) {
		return place, false
	}
	// In a sentence about the flag, a plain word follows it too.
	quoted := endsWithAny(s[:place.start], `"`, "'") && v[0] != ' '
	inCommand := slices.ContainsFunc(commandBefore(s, from), func(word string) bool { return word[0] == '-' })
	plain := run(v, "_-") == v && v != strings.ToUpper(v) && len(v) >= 6
	return place, quoted || couldBePassword(v) || inCommand && plain
}

// readsSecret is true for a command that takes a secret from its input or its arguments.
func readsSecret(command string) bool {
	return text.ContainsAny(lowerASCII(command), "password-stdin", "with-token", "token-stdin", "passphrase-fd",
		"passwd", " login", "kinit", "secret set", "secrets set", "secret put", "secret create", "secrets create",
		"create secret", "cryptsetup") || strings.Contains(command, "sudo -S")
}

// piped is for what echo hands to the next command.
func piped(s string, start int) (span, bool) {
	place := argument(s, start+len(run(window(s, start, 8), "")))
	if oneOf(s[place.start:place.end], ` -n -e %s %s\n `) {
		closing := len(run(window(s, place.end, 1), `"'`))
		place = argument(s, place.end+closing)
	}
	rest := strings.TrimLeft(window(s, place.end, maxLead), "\"' \t\r\n\\")
	if !strings.HasPrefix(rest, "|") || strings.HasPrefix(rest, "||") {
		return place, false
	}
	command := strings.TrimLeft(rest[1:], " \r\n")
	command = strings.ReplaceAll(strings.ReplaceAll(command, "\r", ""), "\\\n", "")
	if end := strings.IndexAny(command, "\n|;&"); end >= 0 {
		command = command[:end]
	}
	v := s[place.start:place.end]
	return place, len(v) >= 4 && filled(v) && readsSecret(command) && !text.HasAnyPrefix(command, "grep", "tee")
}

// handedOver is for a here-string, and for the flags that give a store its secret.
func handedOver(s string, start int) (span, bool) {
	flag := run(window(s, start+1, 16), "-<")
	if strings.HasPrefix(flag, "<<<") {
		flag = "<<<"
	}
	at := start + 1 + len(flag)
	if strings.HasPrefix(s[at:], "=") {
		at++
	}
	place := argument(s, at)
	if flag == "--from-literal" {
		place.start += strings.IndexByte(s[place.start:place.end], '=') + 1
	}
	v := s[place.start:place.end]
	if len(v) < 4 || !filled(v) || !oneOf(flag, " <<< -b --body --value --from-literal ") {
		return place, false
	}
	command := strings.Join(commandBefore(s, start), " ")
	return place, readsSecret(command) && (flag == "<<<" || strings.Contains(command, "secret"))
}
