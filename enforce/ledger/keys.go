package ledger

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"

	"github.com/falaj-gateway/falaj/enforce/varint"
)

// lock is the one lock of every update. Each operation moves the deployment's account, so finer
// locks would gain nothing.
const lock = "ledger"

// The keys. They begin with capitals, apart from those of usage in the same store. What every
// commit writes sorts together or is appended, since bbolt rewrites the path to each changed page.
const (
	classPrefix   = "Ac"
	deploymentKey = "Ad"
	headKey       = "Ah"
	secretKey     = "As"
	tenantPrefix  = "At"
	// listPrefix begins the lists of blocks by state and by class.
	listPrefix = "L"
	// entryPrefix begins operations by number, with each block's summary after its last.
	entryPrefix  = "O"
	outboxPrefix = "Q"
	answerPrefix = "R"
	// indexPrefix begins each tenant's idempotency keys and list of blocks.
	indexPrefix = "T"
)

func numbered(prefix string, number uint64) string {
	return string(binary.BigEndian.AppendUint64(append(make([]byte, 0, 24), prefix...), number))
}

// numberOf undoes numbered.
func numberOf(key string) uint64 { return binary.BigEndian.Uint64([]byte(key[len(key)-8:])) }

func entryKey(number uint64) string  { return numbered(entryPrefix, number) }
func answerKey(number uint64) string { return numbered(answerPrefix, number) }
func blockKey(block uint64) string   { return entryKey((block+1)*blockRows-1) + "b" }

// mark is a short hash of a tenant or a class. Two may share one, which costs time and no more.
func mark(name string) uint32 { return uint32(xxhash.Sum64String(name)) }

func marked(prefix string, mark uint32) string {
	return string(binary.BigEndian.AppendUint32(append(make([]byte, 0, 8), prefix...), mark))
}

// A list names, in its keys, the blocks that hold an operation of some kind.
const everyBlock = listPrefix + "a"

func stateList(state State) string        { return listPrefix + "s" + string(state[:3]) }
func classList(classMark uint32) string   { return marked(listPrefix+"c", classMark&classMarkBits) }
func tenantList(tenantMark uint32) string { return marked(indexPrefix, tenantMark) + "b" }

// digest stands for a tenant's idempotency key.
type digest [12]byte

func digestOf(tenant, key string) digest {
	sum := sha256.Sum256(append(varint.AppendText(make([]byte, 0, 128), tenant), key...))
	return digest(sum[:len(digest{})])
}

func indexKey(tenant string, d digest) string {
	return marked(indexPrefix, mark(tenant)) + "k" + string(d[:])
}
