package text

import (
	"fmt"
	"strings"
	"time"
)

// Day is the span of a day, for lifetimes and ages.
const Day = 24 * time.Hour

var (
	dayLayouts = []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006", "2-Jan-2006", "2-Jan-06",
		"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006", "Mon 2 Jan 2006", "Monday January 2 2006",
	}
	clockLayouts = []string{"", "T15:04:05Z07:00", " 15:04:05Z07:00", " 15:04:05 -0700", "T15:04:05", " 15:04:05", "T15:04", " 15:04", " 3:04 PM", " 3:04:05 PM"}
	dateNoise    = strings.NewReplacer(",", " ", "1st", "1", "2nd", "2", "3rd", "3", "th ", " ", "th,", " ", " UTC", "")
)

// ParseDate reads the usual spellings of a date or a time. It refuses one that
// could be either day-first or month-first.
func ParseDate(s string) (time.Time, error) {
	if t, err := time.Parse(time.RFC3339, s); err == nil {
		return t, nil
	}
	plain := Line(dateNoise.Replace(s))
	if t, ok := parseAs(plain, dayLayouts...); ok {
		return t, nil
	}
	dayFirst, isDayFirst := parseAs(plain, "2/1/2006", "2-1-2006", "2/1/06")
	monthFirst, isMonthFirst := parseAs(plain, "1/2/2006", "1-2-2006", "1/2/06")
	switch {
	case isDayFirst && isMonthFirst && !dayFirst.Equal(monthFirst):
		return time.Time{}, fmt.Errorf("the date %q could be %s or %s: write it as YYYY-MM-DD", s, dayFirst.Format("2 January"), monthFirst.Format("2 January"))
	case isDayFirst:
		return dayFirst, nil
	case isMonthFirst:
		return monthFirst, nil
	}
	return time.Time{}, fmt.Errorf("%q is not a date: write it as YYYY-MM-DD", Clip(s, 40))
}

func parseAs(s string, days ...string) (time.Time, bool) {
	for _, clock := range clockLayouts {
		for _, day := range days {
			if t, err := time.Parse(day+clock, s); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

// ShortDate is "12 Dec", with the year when it is not this one.
func ShortDate(t time.Time) string {
	if t.Year() == time.Now().Year() {
		return t.Format("2 Jan")
	}
	return t.Format("2 Jan 2006")
}

// Ago says roughly how long ago t was.
func Ago(t time.Time) string {
	switch age := time.Since(t); {
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return Count(int(age/time.Minute), "minute") + " ago"
	case age < Day:
		return Count(int(age/time.Hour), "hour") + " ago"
	default:
		return Count(int(age/Day), "day") + " ago"
	}
}
