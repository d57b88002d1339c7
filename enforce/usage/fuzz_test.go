package usage

import (
	"bytes"
	"testing"
	"time"
)

// FuzzValues reads a value as every kind. What reads must read again once it is stored.
func FuzzValues(f *testing.F) {
	on := terms{plan: "pro", currency: "SAR", billingDay: 1, zone: time.UTC}
	f.Add(encodeEntries([]entry{{subject: subject{tenant: "acme", class: "sms", terms: on}, operation: "op", at: 5, booked: 6, units: 1}}))
	f.Add((&row{tenant: "acme", terms: on, lines: []Line{{Class: "sms", Units: 2}}, days: []day{{date: 1, units: 2}}}).encode())
	f.Add(encodeAdjustment(newAdjustment("acme", "op", time.UTC, span{1, 2, Month{2027, 1}}, 3, Line{Class: "sms"})))
	kinds := map[string]func([]byte) ([]byte, error){
		"entries": func(value []byte) ([]byte, error) {
			var entries []entry
			if err := decodeEntries("key", value, everyTenant, func(e *entry) { entries = append(entries, *e) }); err != nil || entries == nil {
				return nil, err
			}
			return encodeEntries(entries), nil
		},
		"row": func(value []byte) (stored []byte, err error) {
			err = decode("key", value, func(d *decoder) { stored = readRow(d).encode() })
			return stored, err
		},
		"adjustment": func(value []byte) (stored []byte, err error) {
			err = decode("key", value, func(d *decoder) { stored = encodeAdjustment(readAdjustment(d)) })
			return stored, err
		},
	}
	f.Fuzz(func(t *testing.T, value []byte) {
		for kind, restore := range kinds {
			if once, err := restore(value); err == nil {
				if twice, err := restore(once); err != nil || !bytes.Equal(once, twice) {
					t.Fatalf("%s: %x is stored as %x, and then as %x, %v", kind, value, once, twice, err)
				}
			}
		}
	})
}
