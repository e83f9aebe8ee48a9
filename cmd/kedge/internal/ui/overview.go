package ui

import (
	"slices"
	"time"

	"kedge/cmd/kedge/internal/health"
	"kedge/cmd/kedge/internal/review"
	"kedge/vault"
)

const (
	attentionShown = 6
	recalledShown  = 5
)

type overviewData struct {
	Outdated  outdatedData
	Tiles     []tile
	Attention []*vault.Conclusion
	Waiting   int
	Latest    []*vault.Conclusion
	Recalled  []recalled
	Health    health.Status
	Plots     []plot
	// Recent is true when the plots are limited to the last days.
	Recent bool
}

// tile counts the live conclusions that a search finds.
type tile struct {
	Word, Meaning, Href string
	Count               int
}

type recalled struct {
	*vault.Conclusion
	Times int
}

func overview(v *visit) (page, error) {
	usage := v.recentUsage()
	queue := review.Queue(v.all, usage)
	stamp := v.summary.Listing + activityStamp(v.workspace.Project)
	status := func() health.Status { return health.StatusOf(&v.workspace, v.summary) }
	outdated := v.outdatedNow()
	others := slices.DeleteFunc(slices.Clone(queue), func(c *vault.Conclusion) bool {
		leads := slices.ContainsFunc(outdated.Notes, func(n outdatedNote) bool { return n.ID == c.ID })
		return leads && standing(c) == "outdated"
	})
	data := overviewData{
		Outdated:  outdated,
		Tiles:     tiles(v.all),
		Attention: first(others, attentionShown),
		Waiting:   len(queue),
		Recalled:  v.mostRecalled(usage),
		Latest:    first(filter{}.apply(v.all), attentionShown),
		Recent:    v.form.Has("recent"),
		Health:    v.health.get(stamp, status),
	}
	data.Plots = plots(v.all, usage, data.Recent, time.Now())
	return page{Template: "overview", Title: "Overview", Data: data}, nil
}

func tiles(all []*vault.Conclusion) []tile {
	byVerdict := func(word, meaning string) tile {
		return tile{word, meaning, "search?verdict=" + word, len(filter{Verdict: word}.apply(all))}
	}
	return []tile{
		byVerdict("broken", "a premise no longer holds"),
		byVerdict("reopened", "a rejected option is back"),
		byVerdict("outdated", "what it names has changed"),
		byVerdict("contested", "two claims disagree"),
		{"unreviewed", "nobody has looked yet", "search?status=unreviewed", len(filter{Status: "unreviewed"}.apply(all))},
		byVerdict("holds", "every check passes"),
	}
}

func (s *snapshot) mostRecalled(usage []vault.Usage) (top []recalled) {
	times := map[string]int{}
	for _, u := range usage {
		for _, id := range u.Recalled {
			times[id]++
		}
	}
	for _, c := range s.all {
		if times[c.ID] > 0 {
			top = append(top, recalled{c, times[c.ID]})
		}
	}
	slices.SortStableFunc(top, func(a, b recalled) int { return b.Times - a.Times })
	return first(top, recalledShown)
}
