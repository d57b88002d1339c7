package identity

import (
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/falaj-gateway/falaj/policyrecord"
)

// Outcome is what became of a request's credentials.
type Outcome uint8

// The outcomes.
const (
	// Unverified means that no credential proves a tenant.
	Unverified Outcome = iota
	Verified
	// Mismatch means that the upstream might act for a tenant other than the one metered: the
	// credentials disagree, are too many to check, do not prove the tenant asked for, or prove
	// several and none was asked for.
	Mismatch
	// Throttled means that the address has had too many credentials rejected to have another checked.
	Throttled
	// Down means that a credential could not be checked, or that the caller left meanwhile.
	Down
)

func (o Outcome) String() string {
	return [...]string{"unverified", "verified", "mismatch", "throttled", "down"}[o]
}

// Proof says who a Verified caller is. On a Mismatch it names the first tenant proved, if any.
type Proof struct {
	// Plan and Name are what the lookup said of the tenant, unchecked; a token gives neither.
	Tenant, User, Plan, Name string
	// UserHash is zero if there is no user.
	TenantHash, UserHash uint64
	// Credential is cookie only if the upstream gets no credential in a header, and jwt only if
	// each one that it gets is a verified token.
	Credential policyrecord.Credential
	// Wait is set when the outcome is Throttled.
	Wait time.Duration

	session session
}

// HasSession says whether the lookup accepted the request's cookies.
func (p *Proof) HasSession() bool { return p.session.answer != nil }

// Verifier checks the credentials that Falaj does not hold. It is safe for concurrent use.
type Verifier struct {
	withdrawn   func(key string) bool
	clock       clockwork.Clock
	log         *slog.Logger
	configuring sync.Mutex
	closed      bool
	sources     atomic.Pointer[sources]
}

// sources are nil unless the policy has them.
type sources struct {
	tokens *tokens
	lookup *lookup
}

// NewVerifier returns a verifier that knows no source. withdrawn is asked of each key that the
// lookup accepts, and overrules it.
func NewVerifier(withdrawn func(key string) bool, clock clockwork.Clock, log *slog.Logger) *Verifier {
	v := &Verifier{withdrawn: withdrawn, clock: clock, log: log}
	v.sources.Store(&sources{})
	return v
}

// Configure follows a policy version, without waiting for any source. A source whose settings did
// not change keeps what it has cached; any other starts afresh.
func (v *Verifier) Configure(settings policyrecord.Identity) {
	v.configuring.Lock()
	defer v.configuring.Unlock()
	if v.closed {
		return
	}
	old, next := v.sources.Load(), &sources{}
	if old.tokens != nil && reflect.DeepEqual(old.tokens.settings, settings.JWT) {
		next.tokens = old.tokens
	} else if settings.JWT != nil {
		next.tokens = newTokens(settings.JWT, v.clock, v.log)
	}
	if old.lookup != nil && reflect.DeepEqual(old.lookup.settings, settings.Lookup) {
		next.lookup = old.lookup
	} else if settings.Lookup != nil {
		next.lookup = newLookup(settings.Lookup, v.withdrawn, v.clock, v.log)
	}
	v.sources.Store(next)
	old.retire(next)
}

// Close stops the verifier's own work. A call to a source that is under way runs to its end.
func (v *Verifier) Close() {
	v.configuring.Lock()
	defer v.configuring.Unlock()
	v.closed = true
	v.sources.Load().retire(&sources{})
}

// retire leaves the sources usable, for the requests that are still being verified by them.
func (s *sources) retire(kept *sources) {
	if s.tokens != nil && s.tokens != kept.tokens {
		s.tokens.retire()
	}
	if s.lookup != nil && s.lookup != kept.lookup {
		s.lookup.retire()
	}
}

// Status reports on each configured source, the key set first.
func (v *Verifier) Status() []SourceStatus {
	var all []SourceStatus
	s := v.sources.Load()
	if s.tokens != nil {
		all = append(all, s.tokens.status())
	}
	if s.lookup != nil {
		all = append(all, s.lookup.health.status())
	}
	return all
}

// Verify checks every credential in a request, since the upstream may honour any of them. askedFor
// is the caller's Falaj-Tenant. If all are cached it neither waits nor allocates.
func (v *Verifier) Verify(ctx context.Context, now time.Time, r *http.Request, client netip.Addr, askedFor string) (Proof, Outcome) {
	return v.verify(inquiry{ctx: ctx, now: now, client: client}, r, askedFor)
}

// VerifyBeside is Verify for what Beside leaves. The key that stood with those credentials proves
// a tenant, so their rejection is no sign of guessing.
func (v *Verifier) VerifyBeside(ctx context.Context, now time.Time, r *http.Request, client netip.Addr, askedFor string) (Proof, Outcome) {
	return v.verify(inquiry{ctx: ctx, now: now, client: client, vouched: true}, r, askedFor)
}

func (v *Verifier) verify(q inquiry, r *http.Request, askedFor string) (Proof, Outcome) {
	s := v.sources.Load()
	if s.tokens == nil && s.lookup == nil {
		return Proof{}, Unverified
	}
	var buffer [MaxKeys]credential
	sent, whole := headerCredentials(r.Header, buffer[:0])
	if !whole {
		return Proof{}, Mismatch
	}
	t := tally{askedFor: askedFor, kind: policyrecord.CredentialCookie}
	others := sent[:0]
	for _, c := range sent {
		found, ours := s.checkToken(q, c)
		if !ours {
			others = append(others, c)
		}
		if t.add(found); found.outcome != Verified {
			t.kind = policyrecord.CredentialKey
		} else if t.kind != policyrecord.CredentialKey {
			t.kind = policyrecord.CredentialJWT
		}
	}
	if s.lookup != nil {
		s.lookup.checkHeaders(q, others, &t)
		s.lookup.checkCookies(q, r, &t)
	}
	return t.result()
}

// checkToken reports ours if the credential names the policy's issuer, valid or not.
func (s *sources) checkToken(q inquiry, c credential) (found finding, ours bool) {
	if s.tokens == nil {
		return finding{}, false
	}
	if who := s.tokens.cached(q.now, c.digest); who != nil {
		return proved(who), true
	}
	if s.lookup != nil && s.lookup.cached(q.now, c.digest) != nil {
		return finding{}, false // Another issuer's token need not be decoded on every request.
	}
	return s.tokens.check(q, c)
}

// inquiry is the request on whose behalf a credential is checked.
type inquiry struct {
	ctx    context.Context
	now    time.Time
	client netip.Addr
	// vouched is set for half of a pair of headers that the lookup has accepted whole, and
	// beside a key that Falaj holds. Its
	// rejection is no sign of guessing.
	vouched bool
}

// finding is what became of one credential.
type finding struct {
	outcome Outcome
	who     *subject
	wait    time.Duration
	// answer is where who came from, if from the lookup.
	answer *answer
}

func proved(who *subject) finding { return finding{outcome: Verified, who: who} }

// tally adds up the findings on one request.
type tally struct {
	askedFor string
	kind     policyrecord.Credential
	proof    Proof
	outcome  Outcome
}

// settled is true once no further credential can make the request Verified.
func (t *tally) settled() bool { return t.outcome != Unverified && t.outcome != Verified }

func (t *tally) add(found finding) {
	if t.settled() || found.outcome == Unverified {
		return
	}
	if t.outcome = found.outcome; found.outcome != Verified {
		t.proof = Proof{Wait: found.wait}
		return
	}
	who := found.who
	chosen, allowed := who.choose(t.askedFor)
	if t.proof.Tenant == "" {
		t.proof = Proof{
			Tenant: chosen.id, TenantHash: chosen.hash, User: who.user.id, UserHash: who.user.hash,
			Name: who.name,
		}
		if who.plan != nil {
			t.proof.Plan = *who.plan.Load()
		}
	}
	if !allowed || chosen.id != t.proof.Tenant {
		t.outcome = Mismatch
	}
}

func (t *tally) result() (Proof, Outcome) {
	if t.proof.Tenant != "" {
		t.proof.Credential = t.kind
	}
	return t.proof, t.outcome
}
