package redis

import (
	"context"
	"time"

	"github.com/redis/rueidis"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// The tour is a lane's endless walk through its hash, a page at each beat. It shows the mirror the
// counters that other replicas use, deletes those that have expired, and carries out pending resets.
const (
	pageFields = 200
	// lingerMicros is how long an idle counter is kept, so that one in steady use is not made anew
	// for each request, and the other replicas get to see a reset.
	lingerMicros = 60_000_000
)

// page reads some of the fields that match a pattern, as names and values in turn.
func (l *lane) page(ctx context.Context, cursor uint64, pattern string, count int64) (rueidis.ScanEntry, error) {
	ctx, cancel := context.WithTimeout(ctx, l.patience)
	defer cancel()
	return l.aside.Do(ctx, l.aside.B().Hscan().Key(l.keys[0]).Cursor(cursor).Match(pattern).Count(count).Build()).AsScanEntry()
}

// anyCounter matches the names that are as long as a field, and so not the stored answers.
const anyCounter = "?????????????????"

// visitAll takes a page, and for a time more of them while the mirror is cold or much has expired.
func (l *lane) visitAll(atMost time.Duration) error {
	for began := time.Now(); ; {
		if hurry, err := l.visit(); err != nil || !hurry || time.Since(began) > atMost {
			return err
		}
	}
}

func (l *lane) visit() (hurry bool, err error) {
	if l.cursor == 0 {
		if l.carried, err = l.pendingResets(context.Background()); err != nil {
			return false, err
		}
	}
	page, err := l.page(context.Background(), l.cursor, anyCounter, pageFields)
	if err != nil {
		return false, err
	}
	var idle, values []string
	l.mirror.Lock()
	if !l.up() {
		l.carried = nil
	}
	before := l.nowLocked(0, l.clockRead) - lingerMicros
	for i := 0; i+1 < len(page.Elements); i += 2 {
		name, value := page.Elements[i], page.Elements[i+1]
		switch f, isCounter := parseField(name); {
		case !isCounter:
		case f[0] == slotsKind:
			if l.up() && l.hasLapsed(value) { // Writing the field drops them.
				l.enqueueLocked(&op{kind: opHold, field: f})
			}
		case l.decoder.entry(f, value, &l.entry) != nil:
		case l.entry.IdleAt(before):
			idle, values = append(idle, name), append(values, value)
		case l.carried.covers(&l.entry):
			l.enqueueLocked(&op{kind: opClear, field: f, numbers: [4]int64{l.carried[l.entry.Key.Owner]}})
		default:
			l.mirror.See(&l.entry)
		}
	}
	if l.cursor = page.Cursor; l.cursor == 0 {
		l.endResetsLocked()
	}
	if l.cursor == 0 && !l.warm {
		l.warm = true
		l.news.Raise()
	}
	hurry = !l.warm || len(idle) > pageFields/4
	l.mirror.Unlock()
	if len(idle) > 0 {
		_, err = l.run(l.aside, l.scripts.forget, append(idle, values...))
	}
	return hurry, err
}

// hasLapsed says whether a field of slots names a session that the lane does not know.
func (l *lane) hasLapsed(value string) bool {
	for at := 0; at+holderBytes <= len(value); at += holderBytes {
		known := doubleAt(value, at) == l.session
		for _, p := range l.peers {
			known = known || doubleAt(value, at) == p.session
		}
		if !known {
			return true
		}
	}
	return false
}

// scan calls visit for the lane's rate counters whose fields match a pattern, some perhaps twice.
func (l *lane) scan(ctx context.Context, pattern string, visit func(*limit.Entry) error) error {
	var decoder decoder
	for cursor := uint64(0); ; {
		page, err := l.page(ctx, cursor, pattern, 5*pageFields)
		if err != nil {
			return unavailable(err)
		}
		for i := 0; i+1 < len(page.Elements); i += 2 {
			if f, isCounter := parseField(page.Elements[i]); isCounter && f[0] != slotsKind {
				var entry limit.Entry
				if err = decoder.entry(f, page.Elements[i+1], &entry); err == nil {
					err = visit(&entry)
				}
				if err != nil {
					return err
				}
			}
		}
		if cursor = page.Cursor; cursor == 0 {
			return nil
		}
	}
}
