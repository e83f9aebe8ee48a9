package vault

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"kedge/internal/disk"
	"kedge/internal/ident"
)

// A listing is made again after this long, so that a file that was added by hand is seen.
const listingLifetime = 2 * time.Second

// handoverListing is the names of a project's handovers. Distilling asks for them
// several times a session, so a backlog would otherwise list them all each time. A
// name may be of a file that has gone, but each write of a handover is noticed.
type handoverListing struct {
	root string
	// revision is what the revision file held before the folders were read.
	revision string
	made     time.Time
	// names has each folder's files, in order.
	names     map[string][]string
	bySession map[string][]string
}

// lastListing is the one that this process used last.
var lastListing struct {
	sync.Mutex
	handoverListing
}

// revisionPath is a file that gets a new content whenever a handover is written.
func (p *Project) revisionPath() string { return p.Path("state", "handovers.revision") }

// withHandovers calls use with the project's listing, which it must not keep.
func (p *Project) withHandovers(use func(*handoverListing)) {
	lastListing.Lock()
	defer lastListing.Unlock()
	l := &lastListing.handoverListing
	root := p.Path("handovers")
	revision, _ := os.ReadFile(p.revisionPath())
	if l.root != root || l.revision != string(revision) || time.Since(l.made) > listingLifetime {
		*l = handoverListing{root: root, revision: string(revision), made: time.Now()}
		l.names = map[string][]string{}
		l.bySession = map[string][]string{}
		for _, path := range p.HandoverPaths("") {
			l.add(path)
		}
	}
	use(l)
}

func (l *handoverListing) add(path string) {
	dir := filepath.Dir(path)
	name := filepath.Base(path)
	at, listed := slices.BinarySearch(l.names[dir], name)
	if listed {
		return
	}
	l.names[dir] = slices.Insert(l.names[dir], at, name)
	session := sessionOfHandover(name)
	l.bySession[session] = append(l.bySession[session], path)
}

// replace stores a handover's file as the only one of its session, and has other processes list again.
func (l *handoverListing) replace(path string, data []byte, revisionPath string) error {
	if err := disk.Write(path, data, disk.Private); err != nil {
		return err
	}
	l.add(path)
	session := sessionOfHandover(filepath.Base(path))
	for _, old := range l.bySession[session] {
		if old == path {
			continue
		}
		if err := disk.Remove(old); err != nil {
			return err
		}
		dir := filepath.Dir(old)
		l.names[dir] = slices.DeleteFunc(l.names[dir], func(name string) bool { return name == filepath.Base(old) })
	}
	l.bySession[session] = []string{path}
	l.revision = ident.New()
	return disk.WriteCache(revisionPath, []byte(l.revision))
}

// sessionOfHandover is empty for a name that is not a handover's.
func sessionOfHandover(name string) string {
	stem, isNote := strings.CutSuffix(name, ".md")
	if !isNote {
		return ""
	}
	return strings.TrimPrefix(filepath.Ext(stem), ".")
}

// HandoverPaths lists the files of a session's handover, or of all for "".
func (p *Project) HandoverPaths(session string) (paths []string) {
	for _, branch := range disk.Names(p.Path("handovers")) {
		for _, name := range disk.Names(p.Path("handovers", branch)) {
			if session == "" || sessionOfHandover(name) == ident.Safe(session) {
				paths = append(paths, p.Path("handovers", branch, name))
			}
		}
	}
	return paths
}

// HandoverOf returns a session's handover, or nil.
func (p *Project) HandoverOf(session string) (h *Handover) {
	p.withHandovers(func(l *handoverListing) {
		if paths := l.bySession[ident.Safe(session)]; len(paths) > 0 {
			h = readHandover(paths[len(paths)-1])
		}
	})
	return h
}

// LastHandover returns the latest handover on a branch, or nil.
func (p *Project) LastHandover(branch string) *Handover {
	dir := p.handoverDir(branch)
	return lastHandover(dir, disk.Names(dir))
}

// LastHandovers returns the latest handover of every branch.
func (p *Project) LastHandovers() (all []*Handover) {
	for _, branch := range disk.Names(p.Path("handovers")) {
		dir := p.Path("handovers", branch)
		if h := lastHandover(dir, disk.Names(dir)); h != nil {
			all = append(all, h)
		}
	}
	return all
}

// HandoversAround returns up to count handovers from before h on its branch, and as many from after it.
func (p *Project) HandoversAround(h *Handover, count int) (before, after []*Handover) {
	dir := p.handoverDir(h.Branch)
	p.withHandovers(func(l *handoverListing) {
		names := l.names[dir]
		at, found := slices.BinarySearch(names, handoverName(h))
		before = readHandovers(dir, names[max(0, at-count):at])
		if found {
			at++
		}
		after = readHandovers(dir, names[at:min(len(names), at+count)])
	})
	return before, after
}

// HandoversBeside returns the latest handovers of up to count other branches than
// h's: those on which work stopped nearest to its time.
func (p *Project) HandoversBeside(h *Handover, count int) (beside []*Handover) {
	own := p.handoverDir(h.Branch)
	p.withHandovers(func(l *handoverListing) {
		apart := map[string]time.Duration{}
		for dir, names := range l.names {
			if dir != own && len(names) > 0 {
				apart[dir] = h.Time.Sub(timeOfHandover(names[len(names)-1])).Abs()
			}
		}
		dirs := slices.SortedFunc(maps.Keys(apart), func(a, b string) int {
			return cmp.Or(cmp.Compare(apart[a], apart[b]), cmp.Compare(a, b))
		})
		for _, dir := range dirs[:min(len(dirs), count)] {
			if other := lastHandover(dir, l.names[dir]); other != nil {
				beside = append(beside, other)
			}
		}
	})
	return beside
}

// timeOfHandover is zero for a name that is not a handover's.
func timeOfHandover(name string) time.Time {
	stamp, _, _ := strings.Cut(name, ".")
	when, _ := time.Parse(handoverTime, stamp)
	return when
}

func readHandovers(dir string, names []string) (all []*Handover) {
	for _, name := range names {
		if h := readHandover(filepath.Join(dir, name)); h != nil {
			all = append(all, h)
		}
	}
	return all
}

// lastHandover looks past a few sessions that had nothing to hand over, such
// as a quick question asked between two stretches of work.
func lastHandover(dir string, names []string) *Handover {
	for _, name := range slices.Backward(names[max(0, len(names)-3):]) {
		if h := readHandover(filepath.Join(dir, name)); h != nil && (!h.Empty() || len(h.Files) > 0) {
			return h
		}
	}
	return nil
}
