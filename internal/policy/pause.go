package policy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"kedge/config/lean"
	"kedge/internal/disk"
	"kedge/vault"
)

// Pause is a stretch of time of which nothing is kept. It stays on record after
// it has ended, so it holds for a transcript that nothing could read meanwhile.
type Pause struct {
	From time.Time `json:"from"`
	// Until is zero for a pause that lasts until it is ended.
	Until time.Time `json:"until,omitzero"`
	// Root and Project limit it to one project: its first worktree, and its id if it had one.
	Root    string `json:"root,omitempty"`
	Project string `json:"project,omitempty"`
}

// IsSetting is true for the pause without limits, which capture.paused turns on and
// off. Until it has ended, its record only says when it began.
func (pause Pause) IsSetting() bool { return pause.Root == "" && pause.Until.IsZero() }

func (pause Pause) covers(t time.Time) bool {
	return !pause.IsSetting() && !t.Before(pause.From) && (pause.Until.IsZero() || t.Before(pause.Until))
}

// String says where and for how long.
func (pause Pause) String() string {
	where := "in every project"
	if pause.Root != "" {
		where = fmt.Sprintf("in the project at %q", pause.Root)
	}
	if pause.Until.IsZero() {
		return where + " until `kedge resume`"
	}
	return where + " until " + pause.Until.Local().Format("2 Jan 15:04") + " or `kedge resume`"
}

// within reports whether the policy's folder is one that a pause is for.
func (p Policy) within(pause Pause) bool {
	if pause.Root == "" || pause.Root == p.checkout.Main() {
		return true
	}
	below, err := filepath.Rel(pause.Root, p.dir)
	return err == nil && filepath.IsLocal(below) || pause.Project != "" && pause.Project == p.project()
}

// running lists the limited pauses that hold here and now.
func (p Policy) running() (pauses []Pause) {
	for _, pause := range p.pauses {
		if pause.covers(time.Now()) && p.within(pause) {
			pauses = append(pauses, pause)
		}
	}
	return pauses
}

// PausedAt reports whether a `kedge pause` held here at a time.
func (p Policy) PausedAt(t time.Time) bool {
	turnedOnBefore := func(pause Pause) bool { return pause.IsSetting() && t.After(pause.From) }
	return p.covered(t) || p.Paused && slices.ContainsFunc(p.pauses, turnedOnBefore)
}

// covered reports whether a pause on record, other than the setting while it is on, held here at a time.
func (p Policy) covered(t time.Time) bool {
	return slices.ContainsFunc(p.pauses, func(pause Pause) bool { return pause.covers(t) && p.within(pause) })
}

// Commanded is true if a pause holds here that `kedge resume` can end, besides the setting.
func (p Policy) Commanded() bool { return len(p.running()) > 0 }

// SharesPause reports whether one of those pauses holds in another folder too.
func (p Policy) SharesPause(dir string) bool {
	there := p.at(dir)
	return slices.ContainsFunc(p.running(), there.within)
}

// Elsewhere lists the pauses that hold now in other projects only.
func (p Policy) Elsewhere() []Pause {
	return slices.DeleteFunc(slices.Clone(p.pauses), func(pause Pause) bool {
		return !pause.covers(time.Now()) || p.within(pause)
	})
}

// Notice tells the user of a pause and how it ends. It is empty without one.
func (p Policy) Notice() string {
	if !p.Paused {
		return ""
	}
	return "capture is paused " + p.cause() + "; what is said meanwhile is never filed"
}

func (p Policy) cause() string {
	if fromEnvironment().Paused {
		return "in this session, by KEDGE_CAPTURE_PAUSED"
	}
	if user, _ := lean.Load(); user.Capture.Paused {
		return Pause{}.String()
	}
	if p.repository.Paused {
		return "in this checkout, by its .kedge/config.yaml"
	}
	if running := p.running(); len(running) > 0 {
		return running[len(running)-1].String()
	}
	return "in this session until its next prompt"
}

// pausesPath is beside the settings, so that a pause needs no vault that can be written.
func pausesPath() string { return filepath.Join(filepath.Dir(lean.File()), "pauses.json") }

func readPauses() (pauses []Pause, err error) {
	err = readJSON(pausesPath(), &pauses)
	if absent(err) {
		return nil, nil
	}
	return pauses, err
}

func editPauses(ctx context.Context, edit func([]Pause) []Pause) error {
	unlock, err := disk.Lock(ctx, pausesPath()+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	pauses, err := readPauses()
	if err != nil {
		return err
	}
	return disk.WriteJSON(pausesPath(), edit(pauses))
}

// Begin records a pause. For one that IsSetting, the caller then turns the setting on.
func Begin(ctx context.Context, pause Pause) error {
	return editPauses(ctx, func(pauses []Pause) []Pause {
		if pause.IsSetting() {
			// An earlier one was ended by an edit of the settings, at a time that is not known.
			pauses = slices.DeleteFunc(pauses, Pause.IsSetting)
		}
		return append(pauses, pause)
	})
}

// End ends the pauses that hold in the policy's folder. setting says that
// capture.paused is on, which the caller then turns off.
func (p Policy) End(ctx context.Context, setting bool) error {
	return editPauses(ctx, func(pauses []Pause) []Pause {
		now := time.Now()
		info, err := os.Stat(lean.File())
		if err == nil && setting && !slices.ContainsFunc(pauses, Pause.IsSetting) {
			// It was turned on by an edit.
			pauses = append(pauses, Pause{From: info.ModTime()})
		}
		for i, pause := range pauses {
			if setting && pause.IsSetting() || pause.covers(now) && p.within(pause) {
				pauses[i].Until = now
			}
		}
		return pauses
	})
}

// Only limits a pause to a project.
func (pause Pause) Only(project *vault.Project) Pause {
	pause.Root = project.Checkout.Main()
	if disk.Exists(project.Path()) {
		pause.Project = project.ID
	}
	return pause
}
