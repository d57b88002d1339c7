package usage

import "context"

// The steps of the background, for tests that choose their order.

func (b *Books) Flush(ctx context.Context) error    { return b.flush(ctx) }
func (b *Books) Sort(ctx context.Context) error     { return b.shorten(ctx) }
func (b *Books) FoldOnly(ctx context.Context) error { return b.fold(ctx, b.believedNow) }

// Crash stops the books and stores nothing.
func (b *Books) Crash() { b.tasks.Stop() }

const (
	MaxCellsPerShard = maxCells / tallyShards
	CrowdedCells     = crowdedCells
	ManyEntries      = manyEntries
	MonthStep        = monthStep
)
