package leap

import (
	"testing"
	"time"
)

func TestWhatIsBelievedOfARunningClock(t *testing.T) {
	const hour, year = time.Hour, 365 * 24 * time.Hour
	start := time.Date(2027, 1, 2, 0, 0, 0, 0, time.UTC)
	b := belief{Time: start}
	for i, step := range []struct{ passed, says, want time.Duration }{
		{hour, hour, hour},
		{hour, 20 * hour, 20 * hour}, // a correction
		{hour, year, 21 * hour},
		{48 * hour, year + 48*hour, 69 * hour},
		{hour, 70 * hour, 70 * hour}, // put right
		{hour, -50 * year, 71 * hour},
		{hour, 72 * hour, 72 * hour}, // coming back from the past is no leap
		{71 * hour, year, 143 * hour},
		{hour, year + hour, year + hour}, // it has stood for three days
	} {
		if b = b.after(step.passed, start.Add(step.says)); b.Time.Sub(start) != step.want {
			t.Fatalf("step %d: %v is believed, want %v", i, b.Time.Sub(start), step.want)
		}
	}
}
