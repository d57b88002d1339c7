package blocks

import "context"

// Engine keeps shelves of ordered keys and values.
type Engine interface {
	// View runs read on one snapshot, without waiting for an update.
	View(ctx context.Context, read func(Tx) error) error
	// Update runs change once, alone, and commits what it wrote unless it returns an error.
	Update(ctx context.Context, change func(Tx) error) error
}

// Tx is one transaction. After a failure it reads nothing, and Err has the cause. What it returns
// stays valid until it ends and must not be changed; what it is given becomes its own.
type Tx interface {
	// Get returns the value under each key, or nil.
	Get(shelf Shelf, keys ...[]byte) [][]byte
	// Scan visits entries in order until visit returns false. visit may read, but not write.
	Scan(span Span, visit func(key, value []byte) (more bool))
	// Stripe visits the blocks that may hold some tenants' counts, in order.
	Stripe(stripe Stripe, visit func(key, value []byte))
	Put(shelf Shelf, key, value []byte)
	// AddMarks adds to the marks of an entry of Signatures that has just been put.
	AddMarks(key []byte, marks *Marks)
	Delete(shelf Shelf, key []byte)
	// Sequence is a number that is kept with a shelf; zero until it is set.
	Sequence(shelf Shelf) uint64
	SetSequence(shelf Shelf, sequence uint64)
	// Bytes is the space in use, which deleting lowers.
	Bytes() int64
	Err() error
}

// Span selects the keys from From up to, but not including, To. A nil To is no bound.
type Span struct {
	Shelf    Shelf
	From, To []byte
	Reverse  bool
	// First says that only one entry is wanted.
	First bool
	// Marks, if set, lets an engine pass over the entries of Signatures that lack one of them.
	Marks *Marks
}

// Stripe selects among keys that begin with a minute and a tenant, of four big-endian bytes each.
// For each minute from From up to To, it takes the first key with a tenant of Low or more, and those
// that follow, up to and including the first with a tenant above High. Minutes are multiples of Step.
type Stripe struct {
	Shelf          Shelf
	From, To, Step uint32
	Low, High      uint32
}

// Marks is a Bloom filter of the terms of a block's episodes. It spares an engine across a
// network from sending blocks that hold no match; one that reads its own memory ignores it.
type Marks [256]byte

// Shelf is a family of keys.
type Shelf uint8

// The shelves. Those of counts follow.
const (
	headerShelf Shelf = iota
	namesShelf
	episodesShelf
	// Signatures is the index of episodes, and the only shelf with Marks.
	Signatures
	eventsShelf
	runsShelf
	summariesShelf
	firstCountShelf

	// Shelves is how many there are.
	Shelves = Shelf(len(shelfNames))
)

var shelfNames = [...]string{
	"history", "names", "episodes", "signatures", "events", "runs", "summaries",
	"deployment/minute", "admissions/minute", "refusals/minute", "spenders/minute",
	"deployment/hour", "admissions/hour", "refusals/hour", "spenders/hour",
	"deployment/day", "admissions/day", "refusals/day", "spenders/day",
	"routes/hour",
}

// String is a name that never changes.
func (s Shelf) String() string { return shelfNames[s] }
