// Package redis keeps the counters of a deployment in Redis or Valkey.
package redis

import (
	"context"
	"errors"

	"github.com/falaj-gateway/falaj/enforce/limit"
)

// Counters is limit.Counters on Redis.
type Counters struct{ limit.Counters }

// Open connects to Redis.
func Open(_ context.Context, options Options) (*Counters, error) {
	_, err := parseURL(options.URL)
	return nil, errors.Join(err, errors.ErrUnsupported)
}

// Close frees this replica's slots and disconnects.
func (c *Counters) Close() error { return errors.ErrUnsupported }

// Status describes the store.
func (c *Counters) Status() Status { return Status{} }

// Bind marks the counters as belonging to one set of records, unless they have a mark already. It
// returns the mark that they now have.
func (c *Counters) Bind(context.Context, string) (existing string, err error) {
	return "", errors.ErrUnsupported
}

// Identity names this data set. It is the same for all who share it, and outlives a flush.
func (c *Counters) Identity(context.Context) (string, error) { return "", errors.ErrUnsupported }
