package redact

import (
	"path"
	"slices"
	"strings"

	"kedge/internal/text"
)

// HoldsKeys is true for a file that exists to hold secrets, of any shape.
func HoldsKeys(file string) bool {
	name := strings.ToLower(path.Base(file))
	return text.HasAnyPrefix(name, ".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".htpasswd", "credentials") ||
		slices.Contains([]string{".env", ".pem", ".key", ".ppk", ".p8"}, path.Ext(name))
}
