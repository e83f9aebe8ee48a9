package ui

import (
	"slices"
	"time"

	"kedge/internal/text"
	"kedge/vault"
)

const (
	plotBars = 30
	// A date more days back than this is probably a typo, and would squeeze the rest into one bar.
	longestPlot = 3600
)

// plot is a bar chart over time, in a box that is 100 high and 10 wide per bar.
type plot struct {
	Title, Empty string
	Bars         []bar
	Total, Peak  int
	// Days is the span of one bar.
	Days int
}

type bar struct {
	From         time.Time
	Value        int
	X, Y, Height int
}

// plots share one time axis: the last 30 days, or all of history in 30 steps.
func plots(all []*vault.Conclusion, usage []vault.Usage, recent bool, now time.Time) []plot {
	today := dayNumber(now)
	oldest := today
	reach := func(t time.Time) {
		if day := dayNumber(t); !recent && today-day < longestPlot {
			oldest = min(oldest, day)
		}
	}
	for _, c := range all {
		reach(c.Created.Time)
	}
	if len(usage) > 0 {
		reach(usage[0].Time)
	}
	step := (today-oldest)/plotBars + 1
	concluded := make([]int, plotBars)
	spent := make([]int, plotBars)
	shown := make([]int, plotBars)
	add := func(series []int, t time.Time, amount int) {
		if back := max(0, today-dayNumber(t)) / step; back < plotBars {
			series[plotBars-1-back] += amount
		}
	}
	for _, c := range all {
		add(concluded, c.Created.Time, 1)
	}
	for _, u := range usage {
		add(spent, u.Time, u.Tokens)
		add(shown, u.Time, len(u.Recalled))
	}
	start := now.AddDate(0, 0, 1-step*plotBars)
	return []plot{
		newPlot("Conclusions", "None in this period.", concluded, start, step),
		newPlot("Tokens spent", "No model was called.", spent, start, step),
		newPlot("Notes recalled", "No session was shown a note.", shown, start, step),
	}
}

// dayNumber counts days by the local calendar.
func dayNumber(t time.Time) int {
	_, offset := t.Local().Zone()
	return int((t.Unix() + int64(offset)) / int64(text.Day/time.Second))
}

func newPlot(title, empty string, values []int, start time.Time, step int) plot {
	p := plot{Title: title, Empty: empty, Peak: slices.Max(values), Days: step}
	for i, value := range values {
		height := 0
		if value > 0 {
			height = max(2, 100*value/p.Peak)
		}
		from := start.AddDate(0, 0, i*step)
		p.Bars = append(p.Bars, bar{From: from, Value: value, X: 10*i + 1, Y: 100 - height, Height: height})
		p.Total += value
	}
	return p
}
