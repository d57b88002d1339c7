package records

import (
	"encoding/json"
	"fmt"
)

// Get decodes the JSON record under key.
func Get[T any](r Reader, key string) (record T, found bool, err error) {
	value, err := r.Get(key)
	if err != nil || value == nil {
		return record, false, err
	}
	record, err = Decode[T](key, value)
	return record, err == nil, err
}

// Put stores record under key as JSON.
func Put(tx Tx, key string, record any) error {
	value, err := json.Marshal(record)
	if err != nil {
		return fmt.Errorf("encode record %s: %w", key, err)
	}
	return tx.Put(key, value)
}

// Decode reads the JSON value that a scan found under key.
func Decode[T any](key string, value []byte) (record T, err error) {
	if err := json.Unmarshal(value, &record); err != nil {
		return record, Unreadable(key, err)
	}
	return record, nil
}

// Unreadable is the error for a stored record that cannot be decoded.
func Unreadable(key string, cause error) error {
	return fmt.Errorf("the stored record %q is unreadable (%w): restore the records from a backup", key, cause)
}

// Each visits every JSON record of the span in order, until visit returns an error.
func Each[T any](r Reader, span Span, visit func(key string, record T) error) error {
	return r.Scan(span, func(key string, value []byte) (bool, error) {
		record, err := Decode[T](key, value)
		if err != nil {
			return false, err
		}
		return true, visit(key, record)
	})
}

// Next counts one more under key and returns the count, starting at 1. Every update that calls it
// for a key must name a common lock.
func Next(tx Tx, key string) (uint64, error) {
	last, _, err := Get[uint64](tx, key)
	if err != nil {
		return 0, err
	}
	return last + 1, Put(tx, key, last+1)
}

// Numbered returns a key under prefix that sorts in the order of number.
func Numbered(prefix string, number uint64) string {
	return fmt.Sprintf("%s%020d", prefix, number)
}
