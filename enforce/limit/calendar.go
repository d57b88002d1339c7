package limit

import (
	"strings"
	"sync"
	"time"
)

// Month returns the first moment of the month that at lies in, and the first of the next. Months
// begin with day in the zone, or with the last day of one too short to have it; zero is the first.
func Month(at time.Time, zone *time.Location, day int) (start, end time.Time) {
	year, month, _ := at.In(zone).Date()
	startOf := func(month time.Month) time.Time {
		last := time.Date(year, month+1, 0, 0, 0, 0, 0, time.UTC)
		return firstMoment(last.Year(), last.Month(), min(max(day, 1), last.Day()), zone)
	}
	if at.Before(startOf(month)) {
		month--
	}
	return startOf(month), startOf(month + 1)
}

// Day returns the first moment of the zone's day that at lies in, and the first of the next.
func Day(at time.Time, zone *time.Location) (start, end time.Time) {
	year, month, day := at.In(zone).Date()
	next := time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
	return firstMoment(year, month, day, zone), firstMoment(next.Year(), next.Month(), next.Day(), zone)
}

// firstMoment is midnight, except where a change of the clocks skips or repeats that.
func firstMoment(year int, month time.Month, day int, zone *time.Location) time.Time {
	moment := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if moment.Day() != day {
		_, jump := moment.ZoneBounds()
		return jump
	}
	if before := moment.Add(-time.Second); before.Day() == day {
		_, offset := before.Zone()
		return time.Date(year, month, day, 0, 0, 0, 0, time.FixedZone("", offset)).In(zone)
	}
	return moment
}

// loadedZones has each *time.Location by its name, since loading one reads a file.
var loadedZones sync.Map

// LoadZone returns the zone that a stored record names; nil for the empty name.
func LoadZone(name string) (*time.Location, error) {
	if name == "" {
		return nil, nil
	}
	if zone, known := loadedZones.Load(name); known {
		return zone.(*time.Location), nil
	}
	name = strings.Clone(name) // It may be a part of a large value.
	zone, err := time.LoadLocation(name)
	if err == nil {
		loadedZones.Store(name, zone)
	}
	return zone, err
}
