package vault

import (
	"strings"
	"time"

	"kedge/internal/disk"
	"kedge/internal/front"
)

// SkimAnchor reads an anchor's time, agent, mark and entries, and none of its other
// fields. It is several times quicker than Anchor, since it parses no YAML.
func (p *Project) SkimAnchor(session, id string) (*Anchor, error) {
	data, err := disk.Read(p.AnchorPath(session, id), maxAnchor)
	if err != nil {
		return nil, err
	}
	head, body, _ := strings.Cut(string(data), "\n---\n")
	when, err := time.Parse(time.RFC3339, front.Skim(head, "time"))
	if err != nil || body == "" {
		// The file is not as kedge wrote it.
		return p.Anchor(session, id)
	}
	return &Anchor{
		Header:  Header{ID: id},
		Session: session,
		Agent:   front.Skim(head, "agent"),
		Time:    Time{Time: when},
		Mark:    front.Skim(head, "mark") == "true",
		Entries: parseEntries(body),
	}, nil
}
