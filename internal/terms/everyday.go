package terms

import (
	"slices"
	"strings"
	"sync"
)

const everydayNames = `go python sync text net time sys tools mod term crypto errors log logs next debug config path url http request requests
	open client server api core utils util types test build cache queue lock retry json yaml events stream buffer process once which color
	click rich black mock six image rand base bytes futures hex tar zip cookie session send history source data common schema file env cli uuid`

var everyday = sync.OnceValue(func() []string { return strings.Fields(everydayNames) })

// Everyday reports whether a package's name, in lower case, is also a word that
// programmers use all the time in another sense.
func Everyday(name string) bool { return slices.Contains(everyday(), name) }
