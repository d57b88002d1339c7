package redis

import (
	"cmp"
	"context"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/redis/rueidis"

	"github.com/falaj-gateway/falaj/enforce/background"
	"github.com/falaj-gateway/falaj/enforce/limit"
)

// startPatience is the longest that Open waits for Redis, and for a first sight of its counters.
const startPatience = 5 * time.Second

// Open connects to Redis. It fails for what only a change of settings can mend, such as a wrong
// password. A Redis that cannot be reached is an outage, which ends when it can.
func Open(ctx context.Context, options Options) (*Counters, error) {
	option, err := parseURL(options.URL)
	if err != nil {
		return nil, err
	}
	options.Timeout = cmp.Or(options.Timeout, DefaultTimeout)
	c := &Counters{
		options: options, scripts: newScripts(), id: randomID(), patience: max(time.Second, 2*options.Timeout),
		opened: time.Now(), mirror: limit.NewMirror(limit.DefaultPoolSizes()),
		closing: make(chan struct{}), news: background.NewSignal(), bindings: make(chan *binding),
		status: Status{Address: option.InitAddress[0], TLS: option.TLSConfig != nil},
	}
	c.turnField = "turn:" + strconv.FormatInt(c.id, 10)
	c.waiters.New = func() any { return &waiter{done: make(chan error, 1)} }
	c.split = limit.Split{
		Parts:  []limit.Decider{oneLane{c, false}, oneLane{c, true}},
		PartOf: func(check *limit.Check) int { return int(flag(check.Shared)) },
	}
	c.apart.Store(true)
	now := options.Clock.Now()
	c.outage.Store(&now)
	c.lanes = []*lane{c.newLane("")}
	c.lanes[0].asks = c.bindings
	c.countReplicas()
	c.running.Go(func() { c.connect(option) })
	if err := c.awaitStart(ctx); err != nil {
		_ = c.Close() // It has admitted nothing.
		return nil, err
	}
	c.doubtIfUnseen()
	c.running.Go(c.attend)
	return c, nil
}

func (c *Counters) awaitStart(ctx context.Context) error {
	patience := time.NewTimer(startPatience)
	defer patience.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-patience.C:
			c.mirror.Lock()
			defer c.mirror.Unlock()
			if i := slices.IndexFunc(c.lanes, func(l *lane) bool { return !l.up() }); i >= 0 {
				c.markLocked(c.lanes[i], errSilent)
			}
			return nil
		case <-c.news:
		}
		c.mirror.Lock()
		failure, cold := c.failure, slices.ContainsFunc(c.lanes, func(l *lane) bool { return !l.warm })
		c.mirror.Unlock()
		if failure != nil {
			return explain(c.status.Address, failure)
		}
		if !cold {
			c.inspect()
			return nil
		}
	}
}

// connect keeps trying until it knows the topology, and then starts the lanes. From then on the
// client library makes new connections by itself.
func (c *Counters) connect(option rueidis.ClientOption) {
	option.DisableRetry, option.DisableCache = true, true
	option.PipelineMultiplex, option.RingScaleEachConn = -1, 6 // One connection a server, with few calls at a time.
	option.ReadBufferEachConn, option.WriteBufferEachConn = 64<<10, 64<<10
	option.Dialer = net.Dialer{Timeout: c.patience}
	option.ConnWriteTimeout, option.Sentinel.Dialer = c.patience, option.Dialer
	option.Sentinel.TopologyRefreshInterval, option.ClusterOption.ShardsRefreshInterval = 2*time.Second, 2*time.Second
	first := c.lanes[0]
	for {
		client, err := rueidis.NewClient(option)
		if err == nil {
			var aside rueidis.Client
			if aside, err = rueidis.NewClient(option); err == nil {
				c.start(client, aside)
				return
			}
			client.Close()
		}
		if first.fail(err); !first.pause(probeEvery) {
			return
		}
	}
}

// clusterTags put one hash in the middle of each twelfth of a cluster's slots. They never change.
var clusterTags = []string{"117", "126", "58", "116", "200", "145", "115", "177", "146", "260", "176", "147"}

func (c *Counters) start(client, aside rueidis.Client) {
	c.mirror.Lock()
	defer c.mirror.Unlock()
	c.client, c.aside, c.status.Topology = client, aside, Single
	first := c.lanes[0]
	switch client.Mode() {
	case rueidis.ClientModeSentinel:
		c.status.Topology = Sentinel
	case rueidis.ClientModeCluster:
		c.status.Topology, first.keys = Cluster, c.keysOf("{shared}:")
		for _, tag := range clusterTags {
			l := c.newLane("{" + tag + "}:")
			for pool := range l.poolSizes {
				l.poolSizes[pool] /= int64(len(clusterTags))
			}
			c.lanes = append(c.lanes, l)
		}
		waiting := first.backlog
		first.backlog = nil
		for i := range waiting {
			c.laneOf(waiting[i].field.key().Owner).postLocked(&waiting[i])
		}
	}
	c.apart.Store(len(c.lanes) > 1)
	for _, l := range c.lanes {
		c.running.Go(l.keep)
	}
}

// keysOf puts the tag first, so that braces in a namespace mean nothing.
func (c *Counters) keysOf(tag string) []string {
	return []string{"falaj:v1:" + tag + cmp.Or(c.options.Namespace, "default")}
}

func (c *Counters) newLane(tag string) *lane {
	l := &lane{
		Counters: c, keys: c.keysOf(tag), poolSizes: limit.DefaultPoolSizes(), wake: background.NewSignal(),
		batch: newBatch(), ruleTexts: map[limit.Rule]string{},
	}
	l.downSince.Store(c.outage.Load())
	l.watchdog = time.AfterFunc(time.Hour, l.watch)
	l.watchdog.Stop()
	return l
}

func (c *Counters) closed() bool {
	select {
	case <-c.closing:
		return true
	default:
		return false
	}
}

// Close sends what is queued, frees this replica's slots and disconnects. From then on the store is
// unavailable.
func (c *Counters) Close() error {
	c.close.Do(func() {
		close(c.closing)
		c.running.Wait()
		if c.client != nil {
			c.client.Close()
			c.aside.Close()
		}
		if c.unsaved.Load() {
			c.options.Log.Warn("Redis is down at this stop, so what this replica admitted without it is forgotten")
		}
	})
	return nil
}
