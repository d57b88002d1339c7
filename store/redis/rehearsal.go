package redis

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redis/rueidis"
)

// Settle waits until each hash has run all that is queued for it, or is down.
func (c *Counters) Settle(now time.Time) {
	c.mirror.Lock()
	lanes := slices.Clone(c.lanes)
	c.mirror.Unlock()
	for _, l := range lanes {
		_ = l.do(now, nil) // Its only error is the outage, which Outage reports.
	}
}

// Discard removes a namespace's hashes. It lets them expire, which needs no right beyond a replica's.
func Discard(ctx context.Context, url, namespace string) error {
	option, err := parseURL(url)
	if err != nil {
		return err
	}
	option.DisableCache, option.DisableRetry = true, true
	client, err := rueidis.NewClient(option)
	if err != nil {
		return errors.Join(explain(option.InitAddress[0], err), errors.New("the Redis at "+option.InitAddress[0]+" cannot be reached"))
	}
	defer client.Close()
	named, tags := &Counters{options: Options{Namespace: namespace}}, []string{"", "{shared}:"}
	for _, tag := range clusterTags {
		tags = append(tags, "{"+tag+"}:")
	}
	for _, tag := range tags {
		if err := client.Do(ctx, client.B().Pexpireat().Key(named.keysOf(tag)[0]).MillisecondsTimestamp(1).Build()).Error(); err != nil {
			return err
		}
	}
	return nil
}
