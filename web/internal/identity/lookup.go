package identity

import (
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"
	"github.com/maypok86/otter/v2"

	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

const (
	maxAnswerBytes = 64 << 10
	// Accepted credentials and the others are kept apart, so that made-up ones evict no good one.
	// maxAccepted counts an answer once for each tenant that it lists.
	maxAccepted = 200_000
	maxRejected = 20_000
	// regularFor is how long after its expiry an answer still gives its credential priority.
	regularFor  = time.Hour
	rejectedFor = 5 * time.Second
	failedFor   = time.Second
)

// lookup asks the API whose a credential is.
type lookup struct {
	withdrawn func(key string) bool
	endpoint
	settings *policyrecord.Lookup
	health   *health
	accepted *otter.Cache[digest, *answer]
	rejected *otter.Cache[digest, refusal]
	// plans is by tenant id.
	plans *otter.Cache[string, *atomic.Pointer[string]]

	mu      sync.Mutex
	flights map[digest]*flight
	// regulars is for credentials that were accepted before, and strangers for all others. They
	// share nothing, so no flood of the latter delays the former.
	regulars, strangers lane
	guard               guard
}

// answer is an acceptance. It is never changed once cached.
type answer struct {
	who *subject
	// asked is no later than the moment at which the API was asked.
	asked, expires time.Time
	// trail is nil unless the credential is cookies.
	trail *trail
	// doubted is set if a write cut the answer short, and rechecked on the answer that replaced such a one.
	doubted, rechecked bool
}

func (a *answer) finding() finding { return finding{outcome: Verified, who: a.who, answer: a} }

// refusal is an Unverified or a Down, remembered.
type refusal struct {
	outcome Outcome
	expires time.Time
}

// flight is one lookup, shared by all who wait for it.
type flight struct {
	inquiry
	credential credential
	// previous is the answer that expired; nil for a stranger.
	previous *answer
	lane     *lane
	address  *address
	// own is the address's queue for the lane.
	own *queue
	// trial is set if the source was taken for dead when the flight began.
	trial bool
	done  chan struct{}
	found finding
}

func newLookup(settings *policyrecord.Lookup, withdrawn func(key string) bool, clock clockwork.Clock, log *slog.Logger) *lookup {
	client := &http.Client{
		Transport: &http.Transport{
			ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 2 * laneSlots, IdleConnTimeout: 30 * time.Second,
			MaxResponseHeaderBytes: maxAnswerBytes,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return &lookup{
		endpoint: endpoint{url: settings.URL, client: client, clock: clock, maxBytes: maxAnswerBytes},
		settings: settings, withdrawn: withdrawn, health: newHealth("lookup", clock.Now(), log),
		accepted: otter.Must(&otter.Options[digest, *answer]{
			MaximumWeight:    maxAccepted,
			Weigher:          func(_ digest, a *answer) uint32 { return uint32(len(a.who.tenants)) },
			ExpiryCalculator: otter.ExpiryWriting[digest, *answer](settings.Cache + regularFor),
		}),
		rejected: otter.Must(&otter.Options[digest, refusal]{
			MaximumSize: maxRejected, ExpiryCalculator: otter.ExpiryWriting[digest, refusal](settings.Cache + failedFor),
		}),
		plans:   otter.Must(&otter.Options[string, *atomic.Pointer[string]]{MaximumSize: maxAccepted}),
		flights: map[digest]*flight{}, guard: newGuard(),
		regulars: lane{queue: newQueue(laneSlots)}, strangers: lane{queue: newQueue(laneSlots)},
	}
}

func (l *lookup) retire() {
	l.accepted.StopAllGoroutines()
	l.rejected.StopAllGoroutines()
	l.guard.addresses.StopAllGoroutines()
	l.client.CloseIdleConnections()
}

// checkHeaders asks about each credential alone, since the lookup and the route called may not
// prefer the same one. Some APIs need both headers, so such a pair is first asked about whole.
func (l *lookup) checkHeaders(q inquiry, sent []credential, t *tally) {
	if len(sent) == 2 && sent[0].apiKey != "" && sent[1].authorization != "" {
		q.vouched = l.checkInto(q, newCredential(sent[0].apiKey, sent[1].authorization, nil), t) != nil || q.vouched
	}
	for _, c := range sent {
		l.checkInto(q, c, t)
	}
}

func (l *lookup) checkCookies(q inquiry, r *http.Request, t *tally) {
	if len(l.settings.Cookies) == 0 || r.Header[cookieHeader] == nil {
		return
	}
	var room [2 * usualCookies]string
	cookies := readJar(r.Header, l.settings.Cookies, room[:])
	if cookies.crowded {
		t.add(finding{outcome: Mismatch})
	}
	if !slices.ContainsFunc(cookies.first, func(value string) bool { return value != "" }) {
		return
	}
	s := session{lookup: l, request: r, answer: l.checkInto(q, newCredential("", "", cookies.first), t)}
	if !slices.Equal(cookies.first, cookies.last) {
		if last := l.checkInto(q, newCredential("", "", cookies.last), t); s.answer == nil {
			s.answer, s.last = last, true
		}
	}
	if s.answer != nil && t.outcome == Verified {
		t.proof.session = s
	}
}

// checkInto adds a credential's finding to t, and returns its answer if it was accepted.
func (l *lookup) checkInto(q inquiry, c credential, t *tally) *answer {
	if t.settled() || c.tooLong() {
		return nil
	}
	found, known := l.recall(q.now, c.digest)
	if !known {
		found = l.await(q, c)
	}
	t.add(found)
	return found.answer
}

// cached returns nil unless the credential's answer still holds.
func (l *lookup) cached(now time.Time, d digest) *answer {
	if a, found := l.accepted.GetIfPresent(d); found && now.Before(a.expires) && !a.trail.hasEnded() {
		return a
	}
	return nil
}

func (l *lookup) recall(now time.Time, d digest) (_ finding, known bool) {
	if a := l.cached(now, d); a != nil {
		return a.finding(), true
	}
	refused, found := l.rejected.GetIfPresent(d)
	return finding{outcome: refused.outcome}, found && now.Before(refused.expires)
}

func (l *lookup) await(q inquiry, c credential) finding {
	f, found := l.join(q, c)
	if f == nil {
		return found
	}
	if !l.wait(q.ctx, f.done, f.trial) {
		return finding{outcome: Down}
	}
	return f.found
}

// join returns the credential's flight, which it may start, or else a finding.
func (l *lookup) join(q inquiry, c credential) (*flight, finding) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if f := l.flights[c.digest]; f != nil {
		return f, finding{}
	}
	if found, known := l.recall(q.now, c.digest); known { // A flight has just landed.
		return nil, found
	}
	f := &flight{inquiry: q, address: l.guard.addressOf(q.client), done: make(chan struct{})}
	f.lane, f.own = &l.regulars, &f.address.regulars
	if f.previous, _ = l.accepted.GetIfPresent(c.digest); f.previous == nil {
		f.lane, f.own = &l.strangers, &f.address.strangers
	}
	if found, barred := l.barLocked(q.now, f); barred {
		return nil, found
	}
	if f.lane.full() || f.own.full() {
		return nil, finding{outcome: Down}
	}
	// Copying each part lets a cached request keep its credentials on the stack.
	f.credential = credential{strings.Clone(c.apiKey), strings.Clone(c.authorization), append([]string(nil), c.cookies...), c.digest}
	f.trial = f.lane.dead()
	l.flights[c.digest] = f
	f.lane.flights++
	f.own.flights++
	go l.fly(f)
	return f, finding{}
}

func (l *lookup) fly(f *flight) {
	f.found = l.takeTurn(f)
	l.mu.Lock()
	delete(l.flights, f.credential.digest)
	f.lane.flights--
	f.own.flights--
	l.mu.Unlock()
	close(f.done)
}

// ask calls the API, and remembers what it says.
func (l *lookup) ask(f *flight) (finding, *Fault) {
	d := f.credential.digest
	got, fault := l.get(f.credential.header(l.settings.Cookies))
	var who *subject
	if fault == nil {
		who, fault = l.readAnswer(got)
	}
	if who != nil && l.isWithdrawn(f.credential) {
		who = nil
	}
	now := l.clock.Now()
	l.health.note(now, fault)
	switch {
	case fault != nil:
		l.rejected.Set(d, refusal{Down, now.Add(failedFor)})
		return finding{outcome: Down}, fault
	case who == nil:
		life := min(rejectedFor, l.settings.Cache)
		if f.vouched {
			life = l.settings.Cache
		}
		l.accepted.Invalidate(d)
		l.rejected.Set(d, refusal{Unverified, f.now.Add(life)})
		return finding{}, nil
	}
	a := &answer{who: who, asked: f.now, expires: f.now.Add(l.settings.Cache), rechecked: f.previous != nil && f.previous.doubted}
	if f.credential.cookies != nil {
		if a.trail = new(trail); f.previous != nil && !f.previous.trail.hasEnded() {
			a.trail = f.previous.trail
		}
		if renewed, change := renew(now, l.settings.Cookies, f.credential.cookies, got.header); change == replaced {
			l.carry(a, renewed)
		}
	}
	l.accepted.Set(d, a)
	return a.finding(), nil
}

// isWithdrawn says whether an admin ended the credential in Falaj, which the API may not know.
func (l *lookup) isWithdrawn(c credential) bool {
	for _, value := range [...]string{c.apiKey, c.authorization} {
		if _, key := splitCredential(value); key != "" && l.withdrawn(key) {
			return true
		}
	}
	return false
}

// readAnswer returns neither a subject nor a fault if the API does not know the credential.
func (l *lookup) readAnswer(got reply) (*subject, *Fault) {
	switch {
	case got.status == http.StatusUnauthorized, got.status == http.StatusForbidden, got.status/100 == 3:
		return nil, nil
	case got.status != http.StatusOK:
		return nil, statusFault(got.status)
	}
	fields := decodeObject(got.body)
	if fields == nil {
		return nil, &Fault{Code: FaultNotJSON}
	}
	tenants, stated := fields["tenant"]
	if list, isList := tenants.([]any); stated && (tenants == nil || tenants == "" || isList && len(list) == 0) {
		return nil, nil // Someone who belongs to no tenant yet is no outage.
	}
	who := newSubject(tenants, fields["user"])
	if who == nil {
		return nil, &Fault{Code: FaultNoTenant}
	}
	if len(who.tenants) == 1 { // A plan and a name cannot be those of several.
		if plan := strings.TrimSpace(idText(fields["plan"])); plan != "" && len(plan) <= policyrecord.MaxNameBytes {
			who.plan, _ = l.plans.SetIfAbsent(who.tenants[0].id, new(atomic.Pointer[string]))
			who.plan.Store(&plan)
		}
		name := []rune(idText(fields["name"]))
		who.name = string(name[:min(len(name), tenant.MaxNameLength)])
	}
	return who, nil
}
