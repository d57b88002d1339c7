package records

import (
	"context"
	"crypto/rand"
)

// SecretBytes is the length of a deployment secret.
const SecretBytes = 32

const secretPrefix = "secret/" // + name

// Secret returns the deployment's random secret of that name, making it on first use. Every
// instance gets the same one, and it never changes.
func Secret(ctx context.Context, store Store, name string) ([]byte, error) {
	key := secretPrefix + name
	secret, err := Read(ctx, store, func(r Reader) ([]byte, error) { return r.Get(key) })
	if err != nil || secret != nil {
		return secret, err
	}
	err = store.Update(ctx, []string{key}, func(tx Tx) (err error) {
		if secret, err = tx.Get(key); err != nil || secret != nil {
			return err
		}
		secret = make([]byte, SecretBytes)
		_, _ = rand.Read(secret) // It never fails.
		return tx.Put(key, secret)
	})
	if err != nil {
		return nil, err
	}
	return secret, nil
}
