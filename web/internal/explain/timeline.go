package explain

import (
	"errors"
	"slices"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/change"
)

const (
	// timelineLead is how long before the range the timeline begins: a cause precedes its effect.
	timelineLead = time.Hour
	// The timeline keeps the latest of each. Refusals are bounded by history, and all kept.
	maxVersions = 10
	maxChanges  = 15
	maxEvents   = 15
)

// Entry is a moment on the timeline. One of its pointers is set.
type Entry struct {
	At time.Time
	// Spell is a run of refusals that began.
	Spell *history.Incident
	// Policy was published, and Changes is how it differs from the version before.
	Policy  *publish.Version
	Changes []change.Change
	// Before is the settings of that version; nil if there is none.
	Before policyrecord.Settings
	// Audit is a change to the tenant.
	Audit *records.Entry
	// Event is a start, a stop, an outage or a gap.
	Event *history.Event
}

func (a *Answer) addTimeline(i *inquiry) error {
	span := history.Range{From: a.From, To: a.To}
	for _, f := range a.Findings {
		if f.First.Before(span.From) { // A request's incident may have begun long before it.
			span.From = f.First
		}
	}
	span.From = span.From.Add(-timelineLead)
	// Of entries at one instant, those added first stay first.
	if err := errors.Join(a.addVersions(i, span), a.addEvents(i, span), a.addTenantChanges(i, span)); err != nil {
		return err
	}
	for _, f := range a.Findings {
		for n := range f.Spells {
			a.Timeline = append(a.Timeline, Entry{At: f.Spells[n].First, Spell: &f.Spells[n]})
		}
	}
	// History keeps milliseconds, and the records more.
	slices.SortStableFunc(a.Timeline, func(x, y Entry) int {
		return x.At.Truncate(time.Millisecond).Compare(y.At.Truncate(time.Millisecond))
	})
	return nil
}

// addVersions adds those published in the span, and the one that was live when it began.
func (a *Answer) addVersions(i *inquiry, span history.Range) error {
	last, err := i.Publisher.VersionAt(i.ctx, span.To)
	if errors.Is(err, records.ErrNotFound) {
		return nil
	}
	var entries []Entry
	for version := &last; err == nil && version != nil; {
		var previous *publish.Version
		entry := Entry{At: version.Time, Policy: version}
		if previous, err = i.version(version.Number - 1); previous != nil {
			entry.Before, entry.Changes = previous.Settings, change.Diff(previous.Settings, version.Settings)
		}
		if entries = append(entries, entry); version.Time.Before(span.From) || len(entries) > maxVersions {
			break
		}
		version = previous
	}
	a.addLatest(entries, maxVersions)
	return err
}

func (a *Answer) addEvents(i *inquiry, span history.Range) error {
	events, err := i.History.Events(i.ctx, span)
	var entries []Entry
	for _, event := range slices.Backward(events) {
		entries = append(entries, Entry{At: event.From, Event: &event})
	}
	a.addLatest(entries, maxEvents)
	return err
}

func (a *Answer) addTenantChanges(i *inquiry, span history.Range) error {
	if a.Subject.Tenant == nil {
		return nil
	}
	changes, err := i.changesOf(a.Subject.Tenant.ID)
	var entries []Entry
	for _, entry := range changes.Items {
		if !entry.Time.Before(span.From) && entry.Time.Before(span.To) {
			entries = append(entries, Entry{At: entry.Time, Audit: &entry})
		}
	}
	if changes.Next != "" && !changes.Items[len(changes.Items)-1].Time.Before(span.From) {
		a.TimelineCut = true
	}
	a.addLatest(entries, maxChanges)
	return err
}

// addLatest takes entries newest first.
func (a *Answer) addLatest(entries []Entry, most int) {
	if len(entries) > most {
		entries, a.TimelineCut = entries[:most], true
	}
	slices.Reverse(entries)
	a.Timeline = append(a.Timeline, entries...)
}
