//go:build !linux

package bolt

import "go.etcd.io/bbolt"

func mappedBytes() int64   { return 0 }
func unmapPages(*bbolt.Tx) {}
