package redis

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"
)

// sweepEvery sets how soon the mirror frees an idle counter's memory.
const sweepEvery = 30 * time.Second

// change is the start of an outage, or with no cause its end.
type change struct {
	at    time.Time
	cause error
}

// markLocked records that a lane is down, or with no cause that it is up.
func (c *Counters) markLocked(l *lane, cause error) {
	now := c.options.Clock.Now()
	if cause == nil {
		l.downSince.Store(nil)
	} else if c.failure = cause; l.up() {
		l.downSince.Store(&now)
	}
	var earliest *time.Time
	for _, each := range c.lanes {
		if since := each.downSince.Load(); since != nil && (earliest == nil || since.Before(*earliest)) {
			earliest = since
		}
	}
	c.outage.Store(earliest)
	switch {
	case cause != nil && !c.announced && !errors.Is(cause, errClosed):
		c.changes, c.announced = append(c.changes, change{*earliest, cause}), true
	case earliest == nil && c.announced:
		c.changes, c.announced, c.status.LastRecovery = append(c.changes, change{at: now}), false, now
	default:
		return
	}
	c.news.Raise()
}

// attend does what must not hold up a lane: it calls the owner's functions, and sweeps the mirror.
func (c *Counters) attend() {
	beat, sweep := time.NewTicker(beatEvery), time.NewTicker(sweepEvery)
	defer beat.Stop()
	defer sweep.Stop()
	var advised string
	for {
		c.announce()
		select {
		case <-c.closing:
			return
		case <-c.news:
		case <-beat.C:
			c.countReplicas()
			advised = c.advise(advised)
		case <-sweep.C:
			c.mirror.Lock()
			now := c.lanes[0].nowLocked(0, time.Now())
			c.mirror.Unlock()
			c.mirror.Sweep(now - lingerMicros)
		}
	}
}

// advise logs what would have failed the start, if it is now what keeps an outage going and is not
// what it last said.
func (c *Counters) advise(last string) (advice string) {
	c.mirror.Lock()
	failure, down := c.failure, c.announced
	c.mirror.Unlock()
	if !down {
		return ""
	}
	err := explain(c.status.Address, failure)
	if err == nil || err.Error() == last {
		return last
	}
	c.options.Log.Error("the outage will last until a setting is mended", "cause", err)
	return err.Error()
}

func (c *Counters) countReplicas() {
	if c.options.Replicas != nil {
		c.told.Store(int64(c.options.Replicas()))
	}
}

func (c *Counters) announce() {
	c.mirror.Lock()
	changes, dropped := c.changes, c.dropped
	c.changes, c.dropped = nil, 0
	c.mirror.Unlock()
	log := c.options.Log.With("redis", c.status.Address)
	if dropped > 0 {
		log.Warn("too many refunds and corrections were waiting for Redis, and some are dropped", "dropped", dropped)
	}
	for _, each := range changes {
		if each.cause != nil {
			log.Error("Redis is unavailable; each class now follows its outage policy", "cause", causeOf(each.cause))
		} else {
			log.Info("Redis is available again")
		}
		if c.options.OnOutage != nil {
			c.options.OnOutage(each.at, each.cause != nil)
		}
	}
	if len(changes) > 0 && changes[len(changes)-1].cause == nil {
		c.inspect() // It may be another server now.
	}
}

// inspect reads each server's version and eviction policy from INFO, since managed services refuse
// CONFIG.
func (c *Counters) inspect() {
	ctx, cancel := context.WithTimeout(context.Background(), c.patience)
	defer cancel()
	var server, version, policy string
	for _, node := range c.aside.Nodes() {
		info, err := node.Do(ctx, node.B().Info().Build()).ToString()
		if err != nil {
			c.options.Log.Warn("Redis's eviction policy could not be read; make sure that maxmemory-policy is noeviction", "cause", causeOf(err))
			continue
		}
		value := func(name string) string {
			_, rest, _ := strings.Cut(info, "\n"+name+":")
			line, _, _ := strings.Cut(rest, "\r")
			return line
		}
		if server, version = "Valkey", value("valkey_version"); version == "" {
			server, version = "Redis", value("redis_version")
		}
		if !evicts(policy) {
			policy = cmp.Or(value("maxmemory_policy"), policy)
		}
	}
	c.mirror.Lock()
	known := c.status.EvictionPolicy
	if version != "" {
		c.status.Server, c.status.Version, c.status.EvictionPolicy, c.status.Evicts = server, version, policy, evicts(policy)
	}
	c.mirror.Unlock()
	if evicts(policy) && policy != known {
		c.options.Log.Warn("Redis's eviction policy could drop counters when its memory is full; set maxmemory-policy to noeviction",
			"redis", c.status.Address, "maxmemory-policy", policy)
	}
}

func evicts(policy string) bool { return policy != "" && policy != "noeviction" }

// Status describes the store. It does not wait for Redis.
func (c *Counters) Status() Status {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	status := c.status
	status.Replicas = c.replicasLocked()
	if since, down := c.Outage(); down && c.failure != nil {
		status.DownSince, status.Cause = since, causeOf(c.failure)
	}
	return status
}
