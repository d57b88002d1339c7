package records

// A Prefetcher is a Reader of an engine for which each Get is a round trip.
type Prefetcher interface {
	// Prefetch reads the keys in one trip, so that getting them takes none.
	Prefetch(keys []string) error
}

// Prefetch says which keys are about to be read. It changes no result.
func Prefetch(r Reader, keys []string) error {
	if prefetcher, ok := r.(Prefetcher); ok {
		return prefetcher.Prefetch(keys)
	}
	return nil
}

// PrefetchUnder is Prefetch for the keys that prefix makes with each of names.
func PrefetchUnder(r Reader, prefix string, names []string) error {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = prefix + name
	}
	return Prefetch(r, keys)
}
