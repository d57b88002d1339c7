package blocks

import (
	"bytes"
	"cmp"
)

// rewriteStepBytes is how many bytes of new values are gathered before they are put.
const rewriteStepBytes = 4 << 20

// Rewrite returns an entry's value in a later format. It must not change the value that it is
// given. It is not given the Signatures, which follow from the episodes.
type Rewrite func(shelf Shelf, key, value []byte) ([]byte, error)

// Apply rewrites every entry within one transaction. A nil Rewrite does nothing.
func (r Rewrite) Apply(tx Tx) (err error) {
	for shelf := range Shelves {
		for span, more := (Span{Shelf: shelf}), r != nil && shelf != Signatures; more && err == nil; {
			var changed []entry
			size := 0
			tx.Scan(span, func(key, old []byte) bool {
				var value []byte
				if value, err = r(shelf, key, old); err == nil && !bytes.Equal(value, old) {
					changed, size = append(changed, entry{bytes.Clone(key), bytes.Clone(value)}), size+len(value)
				}
				return err == nil && size < rewriteStepBytes
			})
			for _, e := range changed {
				tx.Put(shelf, e.key, e.value)
			}
			if more = size >= rewriteStepBytes; more {
				span.From = append(bytes.Clone(changed[len(changed)-1].key), 0)
			}
		}
	}
	return cmp.Or(err, tx.Err())
}
