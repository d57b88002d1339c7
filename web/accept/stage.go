package accept

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/falaj-gateway/falaj/policyrecord"
	"github.com/falaj-gateway/falaj/policyrecord/evidence"
	"github.com/falaj-gateway/falaj/store"
)

const (
	// mostRemarks bounds a scenario's remarks about classes.
	mostRemarks = 100
	// pause parts two trials. It outlasts the memory of a shortage, which would shed the next one's requests.
	pause = 10 * time.Second
)

// plot is what a scenario does with a policy.
type plot struct {
	trials []trial
	// most bounds the trials, and replicas is how many share the stores, if any are given.
	most, replicas int
	// nothing is the code of the remark that says why, if there is no finding.
	nothing string
}

// trial is a few callers, each a new tenant, and what they do. Roles on different sides that have
// the same place among their side's are the same tenant.
type trial struct {
	roles []*role
	play  func(*play, []*caller)
}

// stage is one scenario's surroundings and result.
type stage struct {
	*suite
	ctx    context.Context
	abort  context.CancelCauseFunc
	clock  *clock
	result evidence.Scenario
	// unsaid counts the remarks beyond the bound.
	unsaid int64

	folder, namespace string
	standIn           *standIn
	transport         *http.Transport
	// replicas has each side's.
	replicas [2][]*replica
	// interrupted makes every counter store fail.
	interrupted atomic.Bool
}

func (st *stage) patience() time.Duration { return cmp.Or(st.sabotage.patience, defaultPatience) }

// perform plays a plot and gives its verdict. Its error says what could not be removed afterwards.
func (st *stage) perform(p plot) (leftover error) {
	trials, played := p.trials[:min(len(p.trials), p.most)], 0
	if len(trials) > 0 {
		defer func() { leftover = st.strike() }()
		if err := st.open(trials, p.replicas); err != nil {
			st.abort(err)
		}
	}
	for going := true; going && played < len(trials) && st.ctx.Err() == nil && st.clock.Now().Year() < lastYear; played++ {
		going = st.play(played, trials[played])
	}
	if st.unsaid > 0 {
		st.say("more_remarks", "Number", number(st.unsaid))
	}
	if left := len(p.trials) - played; left > 0 {
		st.say("left_out", "Number", number(int64(left)), "Most", number(int64(len(p.trials))))
	}
	switch findings := st.result.Findings; {
	case slices.ContainsFunc(findings, func(f evidence.Finding) bool { return !f.Holds() }):
		st.result.Verdict = evidence.Failed
	case st.result.Exposed() != nil:
		st.result.Verdict = evidence.Unprotected
	case len(findings) == 0:
		st.result.Verdict = evidence.NotApplicable
		st.result.Remarks = slices.Insert(st.result.Remarks, 0, evidence.Remark{Code: p.nothing})
	default:
		st.result.Verdict = evidence.Passed
	}
	return nil
}

// say remarks on the whole policy, once, with arguments as names and values in turn.
func (st *stage) say(code string, args ...string) {
	remark := evidence.Remark{Code: code}
	for pair := range slices.Chunk(args, 2) {
		if remark.Args == nil {
			remark.Args = map[string]string{}
		}
		remark.Args[pair[0]] = pair[1]
	}
	if !slices.ContainsFunc(st.result.Remarks, func(r evidence.Remark) bool { return r.Code == code && r.Class == "" }) {
		st.result.Remarks = append(st.result.Remarks, remark)
	}
}

// remark is about a class.
func (st *stage) remark(remark evidence.Remark) {
	if len(st.result.Remarks) >= mostRemarks {
		st.unsaid++
		return
	}
	st.result.Remarks = append(st.result.Remarks, remark)
}

func number(n int64) string { return strconv.FormatInt(n, 10) }

// tenantsOf names the tenant that plays each of a trial's roles.
func tenantsOf(index int, t trial) (ids []string) {
	var onSide [2]int
	for _, r := range t.roles {
		ids = append(ids, fmt.Sprintf("trial-%d-%d", index, onSide[r.index]))
		onSide[r.index]++
	}
	return ids
}

func (st *stage) open(trials []trial, replicas int) (err error) {
	st.result.Store, st.result.Replicas = "bbolt", 1
	if st.Redis != "" {
		st.result.Store, st.result.Replicas = "redis", replicas
	}
	st.namespace = store.RehearsalPrefix + strings.ToLower(rand.Text()[:12])
	st.transport = &http.Transport{MaxIdleConnsPerHost: widest, DisableCompression: true}
	if st.folder, err = os.MkdirTemp("", "falaj-accept-"); err != nil {
		return err
	}
	var tenants [2][]policyrecord.TenantEntry
	var used [2]bool
	for i, t := range trials {
		for j, id := range tenantsOf(i, t) {
			r := t.roles[j]
			if used[r.index] = true; !r.anonymous() {
				tenants[r.index] = append(tenants[r.index], st.entry(id, r))
			}
		}
	}
	st.standIn = &standIn{issuers: [2]*issuer{{}, {}}}
	for i, s := range st.sides {
		if used[i] {
			if st.standIn.issuers[i], err = newIssuer(s.policy.Identity.JWT); err != nil {
				return err
			}
		}
	}
	if st.standIn.server, err = listen(st.ctx, st.standIn); err != nil {
		return err
	}
	for i, s := range st.sides {
		if !used[i] {
			continue
		}
		file, err := st.rehearsed(s, tenants[i])
		for err == nil && len(st.replicas[i]) < st.result.Replicas {
			err = st.openReplica(s, file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// entry is a tenant with one key. Its one user has the tenant's own id, as a token can say under any claims.
func (st *stage) entry(id string, r *role) policyrecord.TenantEntry {
	key := policyrecord.KeyEntry{Name: "first", User: id, SHA256: fmt.Sprintf("%x", sha256.Sum256([]byte(keyOf(id))))}
	entry := policyrecord.TenantEntry{ID: id, Plan: r.plan, Keys: []policyrecord.KeyEntry{key}}
	if r.override != nil {
		entry.Overrides = map[string]policyrecord.Limits{r.class.Name: st.rehearsedOverride(r.override.Limits)}
	}
	return entry
}

// strike removes all that open made, even if that failed or the run was cancelled.
func (st *stage) strike() (err error) {
	st.interrupted.Store(false)
	st.transport.CloseIdleConnections()
	if st.standIn != nil && st.standIn.server != nil {
		st.standIn.stop()
	}
	st.closeReplicas()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(st.ctx), defaultPatience)
	defer cancel()
	for i, s := range st.sides {
		if opened := len(st.replicas[i]) > 0; opened {
			err = errors.Join(err, store.Discard(ctx, st.Redis, st.Postgres, st.namespaceOf(s)))
		} else if st.ctx.Err() != nil { // A start that failed may have got as far as a schema, and has said why it failed.
			_ = store.Discard(ctx, st.Redis, st.Postgres, st.namespaceOf(s))
		}
	}
	if discarded := store.Discard(ctx, st.GlobalRedis, "", st.namespace); len(st.replicas[0]) > 0 {
		err = errors.Join(err, discarded)
	}
	return errors.Join(err, os.RemoveAll(st.folder))
}
