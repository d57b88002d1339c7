package history

import (
	"math/bits"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/falaj-gateway/falaj/enforce"
)

// A shard that is at one of its bounds drops what is new to it, and marks the time as lost.
const (
	shardCount    = 64
	shardStreams  = 4096
	shardEpisodes = 2048
	shardCells    = 16384
)

const (
	minuteMillis = 60_000
	hourMillis   = 60 * minuteMillis
)

type shard struct {
	mu sync.Mutex
	// streams is keyed by streamHash, or on a collision by the next free number.
	streams map[uint64]*stream
	// dirty lists the streams that hold something not yet drained.
	dirty           []*stream
	episodes, cells int
	lost            Range
	serial          uint32
	space           sealSpace
	crowd           crowd
}

// stream is the recent traffic of one tenant in one class.
type stream struct {
	tenant, class string
	lastMillis    int64
	// key is its place in the shard, and repeated is set by its second request.
	key             uint64
	dirty, repeated bool
	cells           []cell
	episodes        []*openEpisode
	spending        spending
	fullest         reading
	// These are room for the first of each, which is all that most streams need.
	firstCell [1]cell
	firstKey  [1]entrant[string]
}

// cell is a Count since the last drain.
type cell struct {
	minute          int64
	kind            Kind
	code            enforce.Reason
	spender         string
	requests, units int64
}

type openEpisode struct {
	id                      EpisodeID
	kind                    Kind
	code                    enforce.Reason
	route                   string
	version                 uint64
	fallback                bool
	limit                   *enforce.Limit
	firstMillis, lastMillis int64
	// touchedMillis is the stream's time at the last request, which for a late one is later than
	// its arrival.
	touchedMillis  int64
	dirty, drained bool
	keys, users    contest[string]
	addresses      contest[netip.Addr]
	checks         []enforce.Check
	wait           time.Duration
	perMinute      [60]uint32
}

// Record counts an arrival, folds a refusal or an observed one into its episode, and returns the
// request's id. It keeps nothing of d that can change.
func (r *Recorder) Record(now time.Time, d *enforce.Decision) (requestID string) {
	at := max(now.UnixMilli(), 0)
	request := stub{atMillis: at, kind: Admitted, wait: d.Wait}
	if d.Cause != nil {
		request.remaining = d.Cause.Remaining
	}
	hash := streamHash(d.Tenant, d.Class)
	switch {
	case d.Reason != enforce.Admitted:
		request.kind, request.code = Refused, d.Reason
	case d.Observed != enforce.Admitted:
		request.kind, request.code = Observed, d.Observed
	default:
		request.locator = traceOf(hash, d.Route)
	}

	sh := &r.shards[hash%shardCount]
	sh.mu.Lock()
	if s := r.streamFor(sh, hash, at, d); s != nil {
		if request.kind != Refused {
			sh.count(s, at, Admitted, enforce.Admitted, d)
		}
		if request.kind != Admitted {
			request.locator = uint64(r.fold(sh, s, at, request.kind, request.code, d))
		}
		if d.Tenant != "" {
			sh.gauge(s, at, d)
		}
	}
	sh.serial++
	request.serial = sh.serial<<seatBits | uint32(Seat(r.number))
	id := r.sealer.seal(&sh.space, &request)
	sh.mu.Unlock()
	return id.text()
}

// RecordLate notes that an admitted request ended in d.Reason. Give it the time that Record was
// given, by which the request's id finds the episode.
func (r *Recorder) RecordLate(arrived time.Time, d *enforce.Decision) {
	at := max(arrived.UnixMilli(), 0)
	// The cause and the wait of an observed refusal have no part in how the request ended.
	late := *d
	late.Cause, late.Wait = nil, 0
	hash := streamHash(d.Tenant, d.Class)
	sh := &r.shards[hash%shardCount]
	sh.mu.Lock()
	if s := r.streamFor(sh, hash, at, d); s != nil {
		r.fold(sh, s, at, Late, d.Reason, &late)
	}
	sh.mu.Unlock()
}

func streamHash(tenant, class string) uint64 {
	return xxhash.Sum64String(tenant) ^ bits.RotateLeft64(xxhash.Sum64String(class), 21)
}

// traceOf stands for a tenant, class and route in an id. It is never zero, and is the same in
// every release.
func traceOf(streamHash uint64, route string) uint64 {
	return (streamHash ^ bits.RotateLeft64(xxhash.Sum64String(route), 42)) | 1
}

func (e *Episode) trace() uint64 { return traceOf(streamHash(e.Tenant, e.Class), e.Route) }

// streamFor returns the decision's stream, marked dirty, or nil if the shard is full.
func (r *Recorder) streamFor(sh *shard, hash uint64, at int64, d *enforce.Decision) *stream {
	s := sh.streams[hash]
	for s != nil && (s.tenant != d.Tenant || s.class != d.Class) {
		hash++
		s = sh.streams[hash]
	}
	if s == nil {
		if len(sh.streams) >= shardStreams {
			sh.lose(at)
			r.wake.Raise()
			return nil
		}
		s = &stream{tenant: d.Tenant, class: d.Class, key: hash}
		s.cells, s.spending.keys.entrants = s.firstCell[:0], s.firstKey[:0]
		sh.streams[hash] = s
	} else {
		s.repeated = true
	}
	s.lastMillis = max(s.lastMillis, at)
	if !s.dirty {
		s.dirty = true
		if sh.dirty = append(sh.dirty, s); len(sh.dirty) == 1 {
			r.wake.Raise()
		}
	}
	return s
}

func (sh *shard) lose(at int64) { sh.lost = sh.lost.including(minuteAt(time.UnixMilli(at))) }

func (sh *shard) count(s *stream, at int64, kind Kind, code enforce.Reason, d *enforce.Decision) {
	// Cells add up, so a match that lies further back than this only costs a second cell.
	const lookBack = 48
	minute := at / minuteMillis
	for i := len(s.cells) - 1; i >= max(len(s.cells)-lookBack, 0); i-- {
		if c := &s.cells[i]; c.minute == minute && c.kind == kind && c.code == code {
			c.requests++
			c.units += unitsOf(d)
			return
		}
	}
	if sh.cells >= shardCells {
		sh.lose(at)
		return
	}
	sh.cells++
	s.cells = append(s.cells, cell{minute: minute, kind: kind, code: code, requests: 1, units: unitsOf(d)})
}

func unitsOf(d *enforce.Decision) int64 { return max(d.Weight, 1) }

// fold counts a request and adds it to its episode, whose id it returns; zero if the shard is full.
func (r *Recorder) fold(sh *shard, s *stream, at int64, kind Kind, code enforce.Reason, d *enforce.Decision) EpisodeID {
	sh.count(s, at, kind, code, d)
	var limit *enforce.Limit
	if d.Cause != nil {
		limit = d.Cause.Limit
	}
	e := s.episodeFor(at, kind, code, limit, d)
	if e == nil {
		if sh.episodes >= shardEpisodes {
			sh.lose(at)
			return 0
		}
		e = &openEpisode{
			id:   FirstEpisodeID(time.UnixMilli(at)) | EpisodeID(Seat(r.number)<<countBits) | EpisodeID(r.episodeSerial.Add(1)%(1<<countBits)),
			kind: kind, code: code, route: d.Route, version: d.Version, fallback: d.Fallback, limit: limit,
			firstMillis: at, checks: slices.Clone(d.Checks), wait: d.Wait,
		}
		sh.episodes++
		s.episodes = append(s.episodes, e)
	}
	minute := at / minuteMillis % 60
	e.perMinute[minute]++
	e.firstMillis, e.lastMillis = min(e.firstMillis, at), max(e.lastMillis, at)
	e.touchedMillis, e.dirty = s.lastMillis, true
	e.keys.add(clip(d.Key), 1, 1<<minute)
	e.users.add(clip(d.User), 1, 1<<minute)
	e.addresses.add(plainAddress(d.Address), 1, 1<<minute)
	return e.id
}

func (s *stream) episodeFor(at int64, kind Kind, code enforce.Reason, limit *enforce.Limit, d *enforce.Decision) *openEpisode {
	for _, e := range slices.Backward(s.episodes) {
		if e.code == code && e.route == d.Route && e.kind == kind && e.version == d.Version &&
			e.fallback == d.Fallback && e.lastMillis/hourMillis == at/hourMillis &&
			at-e.lastMillis <= quietGap.Milliseconds() && sameLimit(e.limit, limit) {
			return e
		}
	}
	return nil
}

// sameLimit compares numbers too: an override or a plan can change them within a policy version.
func sameLimit(a, b *enforce.Limit) bool {
	return a == b || a != nil && b != nil && a.Name == b.Name && a.Effective == b.Effective
}

func (e *openEpisode) snapshot(s *stream) *Episode {
	same := func(name string) string { return name }
	episode := &Episode{
		ID: e.id,
		Cause: Cause{
			Kind: e.kind, Code: e.code, Tenant: s.tenant, Class: s.class, Version: e.version, Fallback: e.fallback,
		},
		Route: e.route,
		First: time.UnixMilli(e.firstMillis).UTC(), Last: time.UnixMilli(e.lastMillis).UTC(),
		PerMinute: e.perMinute,
		Keys:      e.keys.top(same), Users: e.users.top(same), Addresses: e.addresses.top(netip.Addr.String),
		Checks: e.checks, Wait: e.wait,
	}
	episode.Count = episode.countIn(^Minutes(0))
	if e.limit != nil {
		episode.Scope, episode.Limit = e.limit.Scope, e.limit.Name
	}
	return episode
}
