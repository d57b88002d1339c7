package console

import (
	"net/http"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/replica"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/store/redis"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
)

func (c *console) replicaRoutes() []route {
	return []route{get(page.ReplicasURL, support, c.showReplicas)}
}

func (c *console) showReplicas(v *visit) error {
	status := c.Stores.Status(v.ctx)
	data := page.ReplicasData{
		PolicyVersion: c.Gate.Live().Number, Postgres: status.Postgres, PostgresDown: status.PostgresDown,
		Redis: replicaRedis(status.Redis), GlobalRedis: replicaRedis(status.GlobalRedis),
	}
	for _, m := range status.Replicas {
		data.Replicas = append(data.Replicas, page.Replica{
			Name: m.Name, Version: m.Version, Health: string(m.Health()), Live: m.State == replica.Live, Leads: m.Leads, Self: m.Self,
			PolicyVersion: m.PolicyVersion, Started: m.Started, Heard: m.Heard,
		})
		if m.State == replica.Live {
			data.Live++
		}
		if m.Health() == replica.Healthy {
			data.Healthy++
		}
	}
	return v.render(http.StatusOK, page.Replicas(data))
}

func replicaRedis(s *redis.Status) *page.ReplicaRedis {
	if s == nil {
		return nil
	}
	shown := &page.ReplicaRedis{
		Address: s.Address, Topology: string(s.Topology), Server: strings.TrimSpace(s.Server + " " + s.Version), TLS: s.TLS,
		RoundTrip: s.RoundTrip, DownSince: s.DownSince, LastLoss: s.LastLoss, Cause: s.Cause,
	}
	if s.Evicts {
		shown.Eviction = s.EvictionPolicy
	}
	return shown
}

// outageBanners names the counter store that is down here; or else the replicas that have lost theirs.
func (v *visit) outageBanners() []ui.Banner {
	stores, replicas := v.console.Stores, ui.Link{Label: v.text("replicas.banner.link", nil), URL: page.ReplicasURL}
	banner := func(key string, since time.Time, link ui.Link) []ui.Banner {
		return []ui.Banner{{Tone: ui.Danger, Text: v.text(key, locales.Args{"Since": since}), Link: link}}
	}
	switch outage := v.console.Gate.Outage(v.now); {
	case outage == nil:
	case isDown(stores.Redis):
		return banner("replicas.banner.redis", outage.Since, replicas)
	case isDown(stores.GlobalRedis):
		return banner("replicas.banner.global_redis", outage.Since, replicas)
	default:
		return banner("banner.outage", outage.Since, ui.Link{Label: v.text("banner.outage_link", nil), URL: "/"})
	}
	var names []string
	for _, other := range stores.Replicas.Others() {
		if other.Health() == replica.CountersDown {
			names = append(names, other.Name)
		}
	}
	if names == nil {
		return nil
	}
	return []ui.Banner{{Tone: ui.Danger, Text: v.text("replicas.banner.others", locales.Args{"Names": strings.Join(names, ", ")}), Link: replicas}}
}

func isDown(counters *redis.Counters) bool {
	return counters != nil && !counters.Status().DownSince.IsZero()
}
