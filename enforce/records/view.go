package records

import "context"

// Read returns what read finds in one snapshot of the store.
func Read[T any](ctx context.Context, store Store, read func(Reader) (T, error)) (found T, err error) {
	err = store.View(ctx, func(r Reader) (err error) {
		found, err = read(r)
		return err
	})
	return found, err
}
