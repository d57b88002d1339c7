package history

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"
)

// summaryEvery is how often traffic by route and the summaries leave memory. A replica then writes
// a batch even if nothing changed, which bounds the gap that its crash would leave.
const summaryEvery = 5 * time.Second

// A summary is a short list that cannot be kept as counts. Each run stores its own, and a reader
// puts them together. Stores keep the topics and the JSON, so neither is ever respelt.
const (
	topicUnrouted = "unrouted"
	topicNear     = "near"
	topicTrial    = "trial"
)

// summariseLocked puts in the backlog the routes' counts and the summaries that have changed.
func (r *Recorder) summariseLocked(now time.Time) {
	r.summarised = now
	r.drainRoutes()
	changed := map[string][]byte{}
	summarise := func(topic string, summary any) {
		encoded, _ := json.Marshal(summary) // Plain values cannot fail.
		if last, sent := r.summaries[topic]; string(encoded) != last && (sent || string(encoded) != "null") {
			changed[topic], r.summaries[topic] = encoded, string(encoded)
		}
	}
	summarise(topicUnrouted, r.ownUnrouted())
	if r.shared() {
		summarise(topicNear, r.ownNearest(mostNear))
		summarise(topicTrial, tallyOf(r.trial.Load()))
	} else if len(changed) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.backlog.summaries == nil {
		r.backlog.summaries = map[string][]byte{}
	}
	maps.Copy(r.backlog.summaries, changed)
}

// summariesOf returns those of the other runs' summaries on a topic that are wanted.
func summariesOf[T any](ctx context.Context, r *Recorder, topic string, wanted func(s Summary, running bool) bool) ([]T, error) {
	return read(ctx, r.store, func(reader Reader) (found []T, err error) {
		state, err := reader.State(r.number)
		if err != nil {
			return nil, err
		}
		summaries, err := reader.Summaries(topic)
		for _, s := range summaries {
			if s.Run == r.number || !wanted(s, slices.ContainsFunc(state.Running, func(m Mark) bool { return m.Run == s.Run })) {
				continue
			}
			var summary T
			if err := json.Unmarshal(s.JSON, &summary); err != nil {
				return nil, err
			}
			found = append(found, summary)
		}
		return found, err
	})
}
