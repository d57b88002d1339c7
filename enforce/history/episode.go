package history

import (
	"math/bits"
	"time"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

// quietGap is how long a silence ends an episode.
const quietGap = 2 * time.Minute

// Kind says what became of the requests in an episode or a count.
type Kind string

// The kinds. Observed and Late requests are also counted as Admitted.
const (
	Admitted Kind = "admitted"
	Refused  Kind = "refused"
	// Observed requests would have been refused but for observe mode.
	Observed Kind = "observed"
	// Late requests were admitted and then failed, or met the upstream's own 429.
	Late Kind = "late"
	// SpentByKey and SpentByUser occur only in the counts of Spenders.
	SpentByKey  Kind = "key"
	SpentByUser Kind = "user"
	// Served occurs only in the counts of Routes.
	Served Kind = "served"
)

// Party says whose limit or fault a refusal was.
type Party string

// The parties.
const (
	PartyCustomer Party = "customer_limit"
	PartyCapacity Party = "capacity"
	PartyStore    Party = "store"
	PartyUpstream Party = "upstream"
	// PartySetup is the way in which Falaj was put beside the API.
	PartySetup Party = "setup"
	// PartyIdentity is the source that says whose a token or a cookie is.
	PartyIdentity Party = "identity_source"
	// PartyRequest is the request itself: its credential, its form, its size, its idempotency key or
	// its tenant's suspension.
	PartyRequest Party = "request"
)

// EpisodeID orders episodes by the second in which they opened, then by the Seat of their run, then
// by a serial number.
type EpisodeID uint64

// Of the serialBits that follow an id's second, the first seatBits are the seat.
const (
	serialBits = 30
	seatBits   = 9
	countBits  = serialBits - seatBits
)

// Seats is how many runs can share a store at one time.
const Seats = 1 << seatBits

// Seat is the part of a run's number that its episodes' ids carry.
func Seat(run uint64) uint64 { return run % Seats }

func (id EpisodeID) seat() uint64 { return Seat(uint64(id >> countBits)) }

// FirstEpisodeID is the lowest id of an episode that opens in the second of t.
func FirstEpisodeID(t time.Time) EpisodeID {
	return EpisodeID(min(max(t.Unix(), 0), 1<<(64-serialBits)-1)) << serialBits
}

// Opened is the second in which the episode opened.
func (id EpisodeID) Opened() time.Time { return time.Unix(int64(id>>serialBits), 0).UTC() }

// Hour is the UTC hour within which the whole episode lies.
func (id EpisodeID) Hour() time.Time { return id.Opened().Truncate(time.Hour) }

// Cause is what the requests of an episode or an incident have in common.
type Cause struct {
	Kind Kind
	Code enforce.Reason
	// Tenant is empty for unverified callers, who share episodes.
	Tenant, Class string
	// Scope and Limit, a name such as "reads.user", are empty if no limit refused. A bound has no Scope.
	Scope    policyrecord.Scope
	Limit    string
	Version  uint64
	Fallback bool
}

// The labels of causes that share their code with another.
const (
	LabelStoreDown         = "store_down"
	LabelLedgerDown        = "ledger_down"
	LabelIdentityDown      = "identity_down"
	LabelIdentityThrottled = "identity_throttled"
	LabelSharedBudget      = "shared_budget"
)

// Label names the cause for a reader: its code, unless that says too little.
func (c Cause) Label() string {
	// An observed refusal by the identity source has no check, and the store's is never observed.
	switch {
	case c.Limit == enforce.IdentityDown, c.Kind == Observed && c.Code == enforce.AdmissionUnavailable:
		return LabelIdentityDown
	case c.Limit == enforce.IdentityThrottled:
		return LabelIdentityThrottled
	case c.Limit == enforce.LedgerDown:
		return LabelLedgerDown
	case c.Code == enforce.AdmissionUnavailable:
		return LabelStoreDown
	case enforce.ShedFor(c.Limit) != "":
		return enforce.ShedFor(c.Limit)
	case c.Code == enforce.CapacityExhausted && (&enforce.Limit{Name: c.Limit}).IsBudget():
		return LabelSharedBudget
	}
	return string(c.Code)
}

// Episode is a run of like refusals. It ends after two quiet minutes, or with the UTC hour.
// Queries share episodes, so a caller must not change one.
type Episode struct {
	ID EpisodeID
	Cause
	Route string
	Count int64
	// First and Last are times of arrival, to the millisecond.
	First, Last time.Time
	// PerMinute splits Count over the minutes of the episode's hour.
	PerMinute [60]uint32
	// Keys, Users and Addresses name those who were refused.
	Keys, Users, Addresses Top
	// Checks and Wait are as recorded for the request that opened the episode.
	Checks []enforce.Check
	Wait   time.Duration
}

// Check returns the check that refused, or nil if no limit did.
func (e *Episode) Check() *enforce.Check {
	for i := range e.Checks {
		if e.Limit != "" && e.Checks[i].Limit.Name == e.Limit {
			return &e.Checks[i]
		}
	}
	return nil
}

// Party says whose limit or fault the episode was.
func (e *Episode) Party() Party {
	if check := e.Check(); check != nil && check.Limit.Ceiling {
		return PartyStore
	}
	switch e.Label() {
	case LabelIdentityDown:
		return PartyIdentity
	case LabelIdentityThrottled:
		return PartyRequest
	}
	switch e.Code {
	case enforce.RateLimited, enforce.ConcurrencyLimited, enforce.QuotaExhausted, enforce.BudgetExhausted:
		return PartyCustomer
	case enforce.CapacityExhausted:
		return PartyCapacity
	case enforce.NotEnforceable:
		return PartySetup
	case enforce.AdmissionUnavailable:
		return PartyStore
	case enforce.UpstreamUnavailable, enforce.UpstreamLimited, enforce.UpstreamFailed, enforce.UpstreamTimeout, enforce.ResponseTooLarge:
		return PartyUpstream
	default:
		return PartyRequest
	}
}

// Minutes returns the minutes in which the episode has requests.
func (e *Episode) Minutes() Minutes {
	var minutes Minutes
	for minute, count := range e.PerMinute {
		if count > 0 {
			minutes |= 1 << minute
		}
	}
	return minutes
}

func (e *Episode) countIn(minutes Minutes) (total int64) {
	for minute, count := range e.PerMinute {
		if minutes>>minute&1 != 0 {
			total += int64(count)
		}
	}
	return total
}

// countOf returns how many of a tally's requests surely fell in the minutes, and whether that is
// all of them.
func (e *Episode) countOf(top Top, tally Tally, minutes Minutes) (count int64, exact bool) {
	inside, outside := tally.Minutes&minutes, tally.Minutes&^minutes
	least := max(int64(bits.OnesCount64(uint64(inside))), tally.Count-e.countIn(outside))
	most := min(e.countIn(inside), tally.Count-int64(bits.OnesCount64(uint64(outside))))
	return least, least == most && top.Dropped&minutes == 0
}

// CountIn returns how many of the episode's requests fell in a range of whole minutes.
func (e *Episode) CountIn(span Range) int64 { return e.countIn(span.MinutesOf(e.ID.Hour())) }

// AddressIn bounds how many of one of Addresses' requests fell in a range of whole minutes.
func (e *Episode) AddressIn(address Tally, span Range) (least, most int64) {
	minutes := span.MinutesOf(e.ID.Hour())
	least, _ = e.countOf(e.Addresses, address, minutes)
	return least, min(address.Count, e.countIn(address.Minutes&minutes))
}
