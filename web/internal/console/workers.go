package console

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/lease"
	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/views/page"
)

func (c *console) workerRoutes() []route {
	return []route{
		get("/tenants/:id/workers", support, c.ofTenant(c.showWorkers)),
		post("/tenants/:id/workers/:lease/release", admin, c.ofTenant(c.releaseLease)),
	}
}

func (c *console) workerLeases(leases []lease.Lease) (shown []page.WorkerLease) {
	for _, l := range leases {
		shown = append(shown, page.WorkerLease{
			ID: l.ID, Class: l.Class, Worker: l.Worker, Tenant: c.tenantRef(l.Tenant), Units: l.Units, Since: l.Since, Expires: l.Expires,
		})
	}
	return shown
}

// classWork leaves the leases out while the store is down, so that the class's policy can still be read.
func (c *console) classWork(v *visit, class string) page.ClassWork {
	tally := c.Gate.Queues().Tally(class)
	leases, _ := c.Leases.List(v.ctx, "", class, records.PageRequest{})
	return page.ClassWork{
		Waiting: tally.Waiting, Admitted: tally.Served, Refused: tally.Unserved, MeanWait: tally.ServedWait / time.Duration(max(1, tally.Served)),
		Leases: c.workerLeases(leases.Items), MoreLeases: leases.Next != "",
	}
}

func (c *console) showWorkers(v *visit, of tenantVisit) error {
	leases, err := c.Leases.List(v.ctx, of.ID, "", v.pageRequest())
	if err != nil {
		return err
	}
	policy := c.Gate.Live().Policy
	names := policy.ClassNames()
	class := names[max(0, slices.IndexFunc(names, func(name string) bool { return policy.Classes[name].Background }))]
	command := fmt.Sprintf(`curl -H "Authorization: Bearer $TOKEN" -d '{"class": %q, "units": 1}' "$FALAJ_ADMIN/api/v1/tenants/%s/admissions"`,
		class, strings.ReplaceAll(url.QueryEscape(of.ID), "+", "%20"))
	return v.render(http.StatusOK, page.TenantWorkers(of.heading, c.workerLeases(leases.Items), v.pages(leases.Next), command))
}

func (c *console) releaseLease(v *visit, of tenantVisit) error {
	if err := c.Leases.Release(v.ctx, of.ID, v.param("lease")); err != nil {
		return err
	}
	return v.redirect(of.url("/workers"), v.text("workers.released", nil))
}
