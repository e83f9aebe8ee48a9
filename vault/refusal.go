package vault

import "time"

const maxRefusals = 128 << 10

// Refusal says why a model's proposal, or a part of one, was not stored.
type Refusal struct {
	Time    time.Time `json:"time"`
	Session string    `json:"session"`
	Claim   string    `json:"claim"`
	Reason  string    `json:"reason"`
	// Stored is true if only a part was left out.
	Stored bool `json:"stored"`
}

// RefusalsDir holds the rotated file of refusals.
func (p *Project) RefusalsDir() string { return p.Path("state", "refusals") }

func (p *Project) refusalsPath() string { return p.Path("state", "refusals", "latest.jsonl") }

// RecordRefusal keeps a refusal, whose words are redacted already, until it rotates out.
func (p *Project) RecordRefusal(r Refusal) error {
	r.Time = time.Now().UTC()
	return appendRotating(p.refusalsPath(), r, maxRefusals)
}

// Refusals returns those that have not rotated out, oldest first.
func (p *Project) Refusals() []Refusal { return readRotated[Refusal](p.refusalsPath()) }
