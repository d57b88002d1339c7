package phrase

import (
	"time"

	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func splitDuration(d time.Duration) (count int64, unit string) {
	count, size := policyrecord.SplitDuration(d)
	return count, map[time.Duration]string{
		time.Millisecond: "millisecond", time.Second: "second", time.Minute: "minute", time.Hour: "hour", 24 * time.Hour: "day",
	}[size]
}

// Duration writes a duration that stands alone, in the largest unit that divides it: "15 minutes".
func Duration(p *locales.Printer, d time.Duration) string {
	count, unit := splitDuration(d)
	return p.Count("phrase.duration."+unit, count, nil)
}

// DurationAfter is Duration for use after a preposition, where the Arabic dual changes.
func DurationAfter(p *locales.Printer, d time.Duration) string {
	count, unit := splitDuration(d)
	return p.Count("phrase.duration_after."+unit, count, nil)
}

// Rate writes "600 a minute" or "3 every 10 minutes".
func Rate(p *locales.Printer, rate policyrecord.Rate) string {
	units := p.Number(rate.Units)
	if count, unit := splitDuration(rate.Period); count == 1 {
		return p.Text("phrase.rate."+unit, locales.Args{"Units": units})
	}
	return p.Text("phrase.rate.every", locales.Args{"Units": units, "Period": DurationAfter(p, rate.Period)})
}

// Size writes a number of bytes in the largest unit that divides it: "2 MB", "512 KiB".
func Size(p *locales.Printer, bytes int64) string {
	count, unit := policyrecord.SplitSize(bytes)
	return p.Text("phrase.size", locales.Args{"Amount": p.Number(count), "Unit": SizeUnit(p, unit)})
}

// SizeUnit names the unit of a symbol such as "MiB".
func SizeUnit(p *locales.Printer, symbol string) string {
	return p.Text("phrase.size_unit."+symbol, nil)
}
