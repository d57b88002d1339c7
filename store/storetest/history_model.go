package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/falaj-gateway/falaj/enforce/history"
	"github.com/falaj-gateway/falaj/store/blocks"
)

// logged is one line of the model, which is a plain log of every refusal.
type logged struct {
	at               time.Time
	tenant, user, id string
}

// playDays has three replicas record, fail, restart and tidy at random. Some requests are recorded
// long after their hour was rolled up. It ends with everything written.
func playDays(d *deployment, random *rand.Rand) (replicas []*historyReplica, log []logged) {
	names := []string{"a", "b", "c"}
	for _, name := range names {
		replicas = append(replicas, d.start(name))
	}
	oneOf := func(options ...time.Duration) time.Duration { return options[random.IntN(len(options))] }
	for range 60 {
		d.clock.Advance(oneOf(time.Second, time.Minute, time.Hour, 7*time.Hour))
		i := random.IntN(len(replicas))
		r, at, tenants := replicas[i], d.clock.Now().Add(-oneOf(0, 0, 0, 3*time.Hour, 72*time.Hour)), []int{3, 3, 3, 400}[random.IntN(4)]
		for range 5 + tenants/2 {
			decision := refusal(fmt.Sprint("t", random.IntN(tenants)))
			decision.User = fmt.Sprint("u", random.IntN(3))
			log = append(log, logged{at, decision.Tenant, decision.User, r.Record(at, decision)})
			r.Record(at, admission(decision.Tenant, 1))
			r.Routed(at, decision, 0)
		}
		upset := random.IntN(8)
		r.link.cut.Store(upset == 0)
		r.link.unconfirmed.Store(upset == 1)
		if err := r.Flush(d.Context()); !errors.Is(err, errCutOff) {
			d.succeed(err)
		}
		switch upset {
		case 2:
			r.stop()
			replicas[i] = d.start(names[i])
		case 3, 4:
			d.succeed(replicas[0].Tidy(d.Context()))
		}
	}
	for _, r := range replicas {
		r.link.cut.Store(false)
		r.link.unconfirmed.Store(false)
		d.flush(r)
	}
	return replicas, log
}

func replicasAgainstAPlainLog(d *deployment) {
	random := rand.New(rand.NewPCG(1, 1))
	replicas, log := playDays(d, random)
	for _, r := range replicas {
		totals := r.totals()
		d.same("everything", []any{totals.Refused, totals.Admitted, len(totals.Gaps)}, []any{int64(len(log)), int64(len(log)), 0})
		compareWithLog(d, r.Recorder, log, random)
	}
}

func compareWithLog(d *deployment, r *history.Recorder, log []logged, random *rand.Rand) {
	for range 8 {
		about := log[random.IntN(len(log))]
		reach := time.Duration(random.IntN([]int{2, 100, 5000}[random.IntN(3)])) * time.Minute
		span := history.Range{From: about.at.Truncate(time.Minute).Add(-reach), To: about.at.Truncate(time.Minute).Add(reach + time.Minute)}
		var all, tenant, listed int64
		for _, line := range log {
			if !line.at.Before(span.From) && line.at.Before(span.To) {
				if all++; line.tenant == about.tenant {
					tenant++
				}
			}
		}
		for cursor, first := "", true; first || cursor != ""; first = false {
			page := answer(r.Rejections(d.Context(), history.Filter{Subject: history.Subject{Tenant: about.tenant}, Range: span}, cursor, 7))
			for _, row := range page.Items {
				listed += row.Matched
			}
			cursor = page.Next
		}
		d.same(fmt.Sprint(about.tenant, span), []any{
			answer(r.Totals(d.Context(), history.Selection{Range: span})).Refused,
			answer(r.Totals(d.Context(), history.Selection{Tenant: about.tenant, Range: span})).Refused, listed,
			answer(r.Explain(d.Context(), history.Subject{User: about.user}, span)).Outcome, answer(r.Request(d.Context(), about.id)).Episode.Tenant,
		}, []any{all, tenant, tenant, history.FoundRefusals, about.tenant})
	}
}

// HistoryMoves dumps a history of one engine while it is in use, and loads it into another.
func HistoryMoves(t *testing.T, from, to NewHistory) {
	random := rand.New(rand.NewPCG(2, 1))
	source := newDeployment(t, from)
	replicas, log := playDays(source, random)
	for i := range 4000 { // Long keys, so that the dump has several frames.
		decision := refusal("t0")
		decision.Route, decision.Key = fmt.Sprint("GET /", i), fmt.Sprintf("%0250d", i)
		replicas[i%3].Record(historyOrigin.Add(-10*24*time.Hour), decision)
	}
	source.flush(replicas...)
	var dump bytes.Buffer
	source.succeed(source.open().Dump(t.Context(), &dump))

	target := &deployment{T: t, open: to(t), clock: source.clock}
	target.start("a").stop() // A start without traffic does not stand in the way.
	load := func(content []byte) error { return target.open().Load(t.Context(), bytes.NewReader(content)) }
	changed := slices.Clone(dump.Bytes())
	changed[len(changed)-100]++
	for _, bad := range [][]byte{nil, []byte("something else altogether"), changed, dump.Bytes()[:dump.Len()-8]} {
		target.same("a bad dump is refused", errors.Is(load(bad), blocks.ErrBadDump), true)
	}
	_, err := history.New(t.Context(), target.options(target.open()))
	target.same("a start on half of it is refused", errors.Is(err, blocks.ErrHalfLoaded), true)

	stream := bytes.NewReader(slices.Concat(dump.Bytes(), []byte("the next part")))
	target.succeed(target.open().Load(t.Context(), stream))
	target.same("left unread", string(answer(io.ReadAll(stream))), "the next part")
	target.same("a second load is refused", errors.Is(load(dump.Bytes()), blocks.ErrNotEmpty), true)

	everything := func(store history.Store) (held []any) {
		target.succeed(store.View(t.Context(), func(reader history.Reader) error {
			usage, whole := answer(reader.Usage()), history.Range{To: source.clock.Now().Add(48 * time.Hour)}
			held = append(held, answer(reader.State(0)), usage.Next, usage.DetailBytes, answer(reader.Events(whole)))
			for set := history.Deployment; set <= history.Routes; set++ {
				for _, grain := range []time.Duration{time.Minute, time.Hour, 24 * time.Hour} {
					target.succeed(reader.Counts(history.CountQuery{Set: set, Range: whole, Coarsest: grain}, func(c *history.Count) { held = append(held, *c) }))
				}
			}
			return reader.Episodes(&history.Filter{Range: whole}, ^history.EpisodeID(0), func(e *history.Episode) bool {
				held = append(held, e)
				return true
			})
		}))
		return held
	}
	want, got := everything(source.open()), everything(target.open())
	target.same("items", len(got), len(want))
	for i := range want {
		target.same("an item", got[i], want[i])
	}

	source.clock.Advance(time.Minute)
	restored := target.start("a")
	compareWithLog(target, restored.Recorder, log, random)
	target.same("a gap for each replica that was running", len(restored.totals().Gaps), 3)
	restored.record(1, refusal("newcomer"))
	target.succeed(errors.Join(restored.Flush(t.Context()), restored.Tidy(t.Context())))
	target.same("it goes on counting", restored.totals().Refused, int64(len(log)+4001))
}
