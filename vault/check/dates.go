package check

import (
	"time"

	"kedge/vault"
	"kedge/vault/internal/source"
)

func init() {
	runners[vault.CheckUntil] = until
	runners[vault.CheckRecheck] = recheck
}

func past(date vault.Loose) bool { return time.Now().Format(time.DateOnly) > string(date) }

func until(_ *source.Files, check vault.Check) result {
	if past(check.Value) {
		return broken("its date, %s, has passed", check.Value)
	}
	return holds("it runs until %s", check.Value)
}

func recheck(_ *source.Files, check vault.Check) result {
	if past(check.Value) {
		return result{verdict: vault.Unchecked, found: "due for review since " + string(check.Value), due: true}
	}
	return result{verdict: vault.Unchecked, found: "to be reviewed after " + string(check.Value)}
}
