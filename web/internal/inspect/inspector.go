package inspect

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/web/internal/cost"
	"github.com/falaj-gateway/falaj/web/internal/graphql"
)

// The defaults.
const (
	DefaultMemoryBytes = 128 << 20
	DefaultSpoolBytes  = 4 << 30
	// DefaultBodyBytes bounds a body that must be inspected for a class with no bound of its own on
	// bodies. The files that the class allows come on top.
	DefaultBodyBytes = 32 << 20
)

const spoolPattern = "body-*"

// Options is what an Inspector needs.
type Options struct {
	// Secret keys the hashes of field values. With another one, every value starts a new allowance.
	Secret []byte
	// Spool is a folder of the inspector's own, for the bodies that memory does not hold.
	Spool string
	// MemoryBytes and SpoolBytes bound all held bodies together. Zero means the default.
	MemoryBytes, SpoolBytes int64
	// Log, if set, hears of a spool that cannot be written.
	Log *slog.Logger
}

// Inspector holds requests to the bounds of their classes. It is safe for concurrent use.
type Inspector struct {
	secret []byte
	// absent is the hash of a field with no value.
	absent                          uint64
	folder                          string
	firstChunks, laterChunks, spool *Budget
	turns                           *turns
	log                             *slog.Logger
	// quietUntil, in Unix seconds of real time, keeps a full disk from filling the log.
	quietUntil atomic.Int64
}

// NewInspector makes the spool's folder, and clears it of anything that a crash left.
func NewInspector(options Options) (*Inspector, error) {
	if len(options.Secret) == 0 {
		return nil, errors.New("inspection needs a secret to hash field values with")
	}
	err := os.MkdirAll(options.Spool, 0o700)
	left, _ := os.ReadDir(options.Spool)
	for _, file := range left {
		if ours, _ := filepath.Match(spoolPattern, file.Name()); ours {
			err = errors.Join(err, os.Remove(filepath.Join(options.Spool, file.Name())))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("prepare the folder for request bodies: %w", err)
	}
	memory := cmp.Or(options.MemoryBytes, DefaultMemoryBytes)
	i := &Inspector{
		secret: bytes.Clone(options.Secret), folder: options.Spool, turns: newTurns(), log: cmp.Or(options.Log, slog.New(slog.DiscardHandler)),
		firstChunks: NewBudget(memory - memory/2), laterChunks: NewBudget(memory / 2),
		spool: NewBudget(cmp.Or(options.SpoolBytes, DefaultSpoolBytes)),
	}
	i.absent = i.hash("")
	return i, nil
}

func (i *Inspector) hash(value string) uint64 {
	mac := hmac.New(sha256.New, i.secret)
	mac.Write([]byte(value))
	return binary.BigEndian.Uint64(mac.Sum(nil))
}

// Head judges what comes before the body. If needsBody is set, Work, Field, Estimate, Model,
// AsksUsage and Fingerprint are not final until Body has run, and nothing that refuses the request
// is wrong so far.
func (i *Inspector) Head(r *http.Request, class *policyrecord.Class) (f enforce.Finding, needsBody bool) {
	f.Class = class.Name
	keyed, decodes := isKeyed(r, class), class.Bounds.BodyBytes != nil || readsContent(class)
	if sendsBody(r) && (decodes || keyed || class.Spend != nil) {
		encodings, readable := encodingsOf(r)
		if most := mostBodyBytes(class); r.ContentLength > most {
			f.Breach = policyrecord.Breach{Bound: policyrecord.BoundBody, Max: most, Seen: r.ContentLength}
		}
		f.Unreadable = decodes && !readable && f.Breach.Bound == ""
		needsBody = needsBodyOf(r, class, encodings)
	}
	if class.Field != nil || readsContent(class) {
		t := newTally(class)
		t.breach, t.unreadable = f.Breach, f.Unreadable
		if t.readHead(r); class.Bounds.GraphQL != nil && !needsBody {
			measure(t, r, "", nil)
		}
		f = i.finding(t)
		f.Unpriced = f.Unpriced && !needsBody
	} else if class.Spend != nil {
		f.Estimate = class.Spend.Reserve
	}
	if keyed {
		f.Fingerprint = newFingerprint(r).sum()
	}
	return f, needsBody && (!hasFailed(f) || keyed && class.Mode == policyrecord.Observe)
}

// Body completes the findings that Head gave for the classes, in the same order, and replaces
// r.Body with one that gives the very same bytes, however much of it was read. Bodies with the same
// owner share one share of the room. Call release when the request has ended.
//
// A body that fails to arrive is Unreadable. For a class in observe mode neither that nor a lack of
// room is reported: the request goes on as if it had not been inspected.
func (i *Inspector) Body(ctx context.Context, r *http.Request, owner uint64, classes []*policyrecord.Class, findings []enforce.Finding) (release func()) {
	u := &upload{request: r, contentType: contentTypeOf(r)}
	if encodings, readable := encodingsOf(r); readable {
		u.encodings = encodings
	}
	for at, class := range classes {
		if sendsBody(r) && isKeyed(r, class) {
			u.takeFingerprint(class)
		}
		switch failed := hasFailed(findings[at]); {
		case failed && class.Mode != policyrecord.Observe:
			return func() {}
		case !failed && sendsBody(r) && needsBodyOf(r, class, u.encodings):
			t := newTally(class)
			t.readHead(r)
			u.subjects = append(u.subjects, &subject{tally: t, finding: &findings[at], mostBytes: mostBodyBytes(class)})
		}
	}
	if len(u.subjects) == 0 {
		return func() {}
	}
	u.body = &heldBody{inspector: i, owner: owner, source: r.Body}
	r.Body = u.body
	err := u.inspect(ctx)
	for _, s := range u.subjects {
		*s.finding = i.finding(s.tally)
		if err != nil && !s.failed() && s.class.Mode != policyrecord.Observe {
			s.finding.Crowded = errors.Is(err, errCrowded)
			s.finding.Unreadable, s.finding.Unpriced = !s.finding.Crowded, false
		}
	}
	if u.fingerprint != nil {
		sum := u.fingerprint.sum()
		for at, class := range classes {
			if isKeyed(r, class) {
				findings[at].Fingerprint = sum
			}
		}
	}
	return u.body.release
}

// finding prefers a breach, which tells the caller more, to being unreadable.
func (i *Inspector) finding(t *tally) enforce.Finding {
	f := enforce.Finding{Class: t.class.Name, Breach: t.breach, Unreadable: t.unreadable && t.breach.Bound == "", Work: t.work()}
	switch {
	case t.field != "" && !t.unreadable:
		f.Field = i.hash(t.field)
	case t.class.Field != nil:
		f.Field = i.absent
	}
	if spend := t.class.Spend; spend != nil {
		f.Estimate = max(cost.ByRecords(spend, t.records), t.estimate.Amount)
		f.Model, f.Unpriced, f.AsksUsage = t.estimate.Model, t.estimate.Unpriced && !t.failed(), t.estimate.AsksUsage
	}
	return f
}

func hasFailed(f enforce.Finding) bool { return f.Unreadable || f.Breach.Bound != "" }

func sendsBody(r *http.Request) bool { return hasBody(r) && r.ContentLength != 0 }

// readsContent says whether a class cares what is in a body.
func readsContent(class *policyrecord.Class) bool {
	b := &class.Bounds
	return b.Records != nil || b.Files != nil || b.FileBytes != nil || b.PageSize != nil || b.GraphQL != nil ||
		class.Field != nil && class.Field.In != "header" || pricesTokens(class)
}

func pricesTokens(class *policyrecord.Class) bool {
	return class.Spend != nil && len(class.Spend.Models) > 0
}

func needsBodyOf(r *http.Request, class *policyrecord.Class, encodings []string) bool {
	return readsContent(class) || class.Spend != nil || isKeyed(r, class) ||
		class.Bounds.BodyBytes != nil && (r.ContentLength < 0 || len(encodings) > 0)
}

func mostBodyBytes(class *policyrecord.Class) int64 {
	b := &class.Bounds
	switch {
	case b.BodyBytes != nil:
		return *b.BodyBytes
	case b.FileBytes == nil:
		return DefaultBodyBytes
	case b.Files == nil:
		return DefaultBodyBytes + min(*b.FileBytes, math.MaxInt64/2)
	}
	return DefaultBodyBytes + *b.Files*min(*b.FileBytes, math.MaxInt64/2/max(1, *b.Files))
}

func measure(t *tally, r *http.Request, contentType string, body []byte) {
	query, err := url.ParseQuery(r.URL.RawQuery)
	switch {
	case t.failed():
	case len(body) > graphql.MaxBytes:
		t.exceed(policyrecord.BoundBody, graphql.MaxBytes, int64(len(body)))
	case err != nil: // Another parser would keep what this one drops.
		t.giveUp()
	default:
		t.noteCost(graphql.Measure(r.Method, query, contentType, body, *t.class.Bounds.GraphQL))
	}
}
