package console

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/web/internal/overview"
)

func (c *console) tenantRoutes() []route {
	return []route{
		get("/tenants", support, c.showTenants),
		post("/tenants", admin, c.createTenant),
		get("/tenants/:id", support, c.ofTenant(c.showTenantLimits)),
		post("/tenants/:id/reset", admin, c.ofTenant(c.resetTenantAllowance)),
		get("/tenants/:id/history", support, c.ofTenant(c.showTenantHistory)),
		get("/tenants/:id/audit", support, c.ofTenant(c.showTenantAudit)),

		get("/tenants/:id/keys", support, c.ofTenant(c.showTenantKeys)),
		post("/tenants/:id/keys", admin, onlyOnce(c.ofTenant(c.issueTenantKey))),
		post("/tenants/:id/keys/import", admin, c.ofTenant(c.importTenantKey)),
		post("/tenants/:id/keys/:key/rotate", admin, onlyOnce(c.ofTenant(c.rotateTenantKey))),
		post("/tenants/:id/keys/:key/revoke", admin, c.ofTenant(c.revokeTenantKey)),

		get("/tenants/:id/overrides", support, c.ofTenant(c.showTenantOverrides)),
		get("/tenants/:id/overrides/:class", admin, c.ofOverride(c.showOverrideForm)),
		post("/tenants/:id/overrides/:class", admin, c.ofOverride(c.saveOverride)),
		get("/tenants/:id/overrides/:class/echo", admin, c.ofOverride(c.echoOverride)),
		post("/tenants/:id/overrides/:class/remove", admin, c.ofTenant(c.removeOverride)),

		get("/tenants/:id/settings", support, c.ofTenant(c.showTenantSettings)),
		post("/tenants/:id/settings", admin, c.ofTenant(c.saveTenantProfile)),
		post("/tenants/:id/settings/plan/cancel", admin, c.ofTenant(c.cancelPlanChange)),
		post("/tenants/:id/settings/plan/force", admin, c.ofTenant(c.forcePlanChange)),
		post("/tenants/:id/settings/suspend", admin, c.ofTenant(c.suspendTenant)),
		post("/tenants/:id/settings/resume", admin, c.ofTenant(c.resumeTenant)),
	}
}

// tenantVisit is the tenant that a path names.
type tenantVisit struct {
	*tenant.Tenant
	details tenant.Details
	heading page.TenantHeading
}

func (t tenantVisit) url(below string) string { return page.TenantURL(t.ID) + below }

func (c *console) ofTenant(handle func(*visit, tenantVisit) error) func(*visit) error {
	return func(v *visit) error {
		id := strings.Trim(v.param("id"), "{}") // See page.TenantURL.
		of, err := c.Tenants.Require(id)
		if err != nil {
			return err
		}
		details, err := c.Tenants.Details(v.ctx, id)
		if err != nil {
			return err
		}
		heading := tenantHeading(of)
		heading.SuspensionReason = details.SuspensionReason
		return handle(v, tenantVisit{of, details, heading})
	}
}

func tenantHeading(of *tenant.Tenant) page.TenantHeading {
	heading := page.TenantHeading{TenantRef: page.TenantRef{ID: of.ID, Name: of.Name}, Plan: of.Plan, Service: of.Service, Suspended: of.Suspended}
	if of.Pending != nil {
		heading.Pending = &page.TenantPlanChoice{Plan: of.Pending.Plan, From: of.Pending.At}
	}
	return heading
}

func (c *console) tenantRef(id string) page.TenantRef {
	if of := c.Tenants.Tenant(id); of != nil {
		return tenantHeading(of).TenantRef
	}
	return page.TenantRef{ID: id}
}

func (c *console) showTenantLimits(v *visit, of tenantVisit) error {
	standings, err := overview.StandingOf(v.ctx, c.Gate, of.Tenant, v.now)
	if err != nil {
		return err
	}
	data, limited := page.TenantLimitsData{Tenant: of.heading}, map[string]bool{}
	for _, standing := range standings {
		limit := page.TenantLimit{
			Effective: standing.Effective, Ceiling: standing.Ceiling, Rejecting: standing.Rejecting, FallbackUntil: standing.FallbackUntil,
		}
		if now := standing.Now; now != nil {
			limit.Single, limit.Remaining, limit.Busy = true, now.Remaining, now.Busy
			if now.Wait > 0 {
				limit.RoomAt = v.now.Add((now.Wait + time.Second - 1).Truncate(time.Second))
			}
		}
		data.Limits, limited[limit.Class] = append(data.Limits, limit), true
	}
	data.Unlimited = slices.DeleteFunc(c.Gate.Live().Policy.ClassNames(), func(class string) bool { return limited[class] })
	if data.Traffic, err = c.trafficOver(v, of.ID, 24*time.Hour); err != nil {
		return err
	}
	return v.render(http.StatusOK, page.TenantLimits(data))
}

func (c *console) resetTenantAllowance(v *visit, of tenantVisit) error {
	if err := c.ResetAllowance(v.ctx, v.actor(), of.ID, v.form().Values.Get("reason")); err != nil {
		return v.refuseReason(err, of, "", "reset")
	}
	return v.redirect(of.url(""), v.text("tenants.reset_done", nil))
}

func (c *console) showTenantAudit(v *visit, of tenantVisit) error {
	log, err := records.AuditLog(v.ctx, c.Records, tenant.Subject(of.ID), v.pageRequest())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, page.TenantAudit(of.heading, auditEntries(log.Items), v.pages(log.Next)))
}
