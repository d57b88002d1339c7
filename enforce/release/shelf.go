package release

import (
	"context"
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/hex"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/enforce/publish"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
)

// Where things are in the store.
const (
	countKey      = "count/release"
	releasePrefix = "release/"         // + number
	summaryPrefix = "release-summary/" // + number
	namePrefix    = "release-name/"    // + folded name; holds the number
)

// Subject is the subject of releases in the audit log.
const Subject = "release"

// Shelf holds a deployment's releases. It keeps nothing in memory.
type Shelf struct {
	Store     records.Store
	Clock     clockwork.Clock
	Publisher *publish.Publisher
}

// Get returns the release with that number.
func (s Shelf) Get(ctx context.Context, number uint64) (evidence.Release, error) {
	return records.Read(ctx, s.Store, func(r records.Reader) (evidence.Release, error) {
		release, found, err := records.Get[evidence.Release](r, records.Numbered(releasePrefix, number))
		if err == nil && !found {
			err = records.NotFound("release_not_found", nil)
		}
		return release, err
	})
}

// List lists the releases, newest first.
func (s Shelf) List(ctx context.Context, request records.PageRequest) (records.Page[evidence.Summary], error) {
	return records.Read(ctx, s.Store, func(r records.Reader) (records.Page[evidence.Summary], error) {
		return records.List(r, records.Span{Prefix: summaryPrefix, Reverse: true}, request, records.Decode[evidence.Summary])
	})
}

// Named finds a release by any spelling of its name. Its Number is zero if there is none.
func (s Shelf) Named(ctx context.Context, name string) (evidence.Summary, error) {
	return records.Read(ctx, s.Store, func(r records.Reader) (evidence.Summary, error) { return summaryAt(r, nameKey(name)) })
}

// nameKey is a digest, since folding can make a name many times longer than a key may be.
func nameKey(name string) string {
	sum := sha256.Sum256([]byte(tenant.Fold(name)))
	return namePrefix + hex.EncodeToString(sum[:])
}

// summaryAt returns the release whose number is stored under key; the zero one if none is.
func summaryAt(r records.Reader, key string) (summary evidence.Summary, err error) {
	number, found, err := records.Get[uint64](r, key)
	if found {
		summary, _, err = records.Get[evidence.Summary](r, records.Numbered(summaryPrefix, number))
	}
	return summary, err
}

// Pins tells which versions were released. They must outlast pruning, since a release links to its
// version and the next is compared with it.
func Pins(r records.Reader) (pinned func(version uint64) bool, err error) {
	released := map[uint64]bool{}
	err = records.Each(r, records.Span{Prefix: summaryPrefix}, func(_ string, s evidence.Summary) error {
		released[s.Version] = true
		return nil
	})
	return func(version uint64) bool { return released[version] }, err
}

// Key returns the key that signs the deployment's bundles.
func (s Shelf) Key(ctx context.Context) (ed25519.PrivateKey, error) {
	seed, err := records.Secret(ctx, s.Store, "release-key")
	if err != nil {
		return nil, err
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// PublicKey returns the key that checks them.
func (s Shelf) PublicKey(ctx context.Context) (evidence.PublicKey, error) {
	key, err := s.Key(ctx)
	if err != nil {
		return nil, err
	}
	return evidence.PublicKeyOf(key), nil
}
