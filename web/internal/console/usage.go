package console

import (
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/usage"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/views/page"
	"github.com/falaj-gateway/falaj/views/ui"
	"github.com/falaj-gateway/falaj/web/internal/billing"
)

func (c *console) usageRoutes() []route {
	return []route{
		get("/usage", support, c.showUsage),
		get("/usage.csv", support, c.exportUsage(billing.CSV)),
		get("/usage.json", support, c.exportUsage(billing.JSON)),
		get("/tenants/:id/usage", support, c.ofTenant(c.showTenantUsage)),
	}
}

func (c *console) showUsage(v *visit) error {
	data := page.UsageData{Filter: v.form()}
	month, err := billing.ChooseMonth(v.query().Get("month"), v.now)
	if err == nil {
		err = c.Usage.CheckKept(v.ctx, month)
	}
	if refused, ok := v.refusal(err); ok {
		data.Filter.Fail("month", refused.message)
		data.Months = v.usageMonths(usage.MonthOf(v.now))
		return v.render(refused.status, page.Usage(data))
	}
	summary, err := billing.Summarise(v.ctx, c.Usage, month, v.query().Get("totals") == "all")
	// Adjustments cannot be read without a write. The periods can, and the banner says what is wrong.
	if _, down := c.Ledger.Outage(); err != nil && !down {
		return err
	}
	periods, err := c.Usage.Month(v.ctx, month, v.pageRequest())
	if err != nil {
		return err
	}
	data.Month, data.Months, data.Whole = month.String(), v.usageMonths(month), summary.Whole
	data.Gaps = gapViews(billing.GapsIn(month, v.now.Location(), c.Restores, c.Tenants))
	data.Count, data.Open, data.Units, data.Overage = summary.Periods, summary.Open, summary.Units, summary.Overage
	data.Spent, data.Pages = usageAmounts(summary.Spent), v.pages(periods.Next)
	for _, period := range periods.Items {
		data.Periods = append(data.Periods, c.usagePeriod(&period))
	}
	data.Adjustments, data.MoreAdjustments = c.usageAdjustments(summary.Earliest), summary.Adjustments > int64(len(summary.Earliest))
	return v.render(http.StatusOK, page.Usage(data))
}

// usageMonths links to a few months around one, the latest first, and to none that is yet to come.
func (v *visit) usageMonths(around usage.Month) (links []ui.Link) {
	const shown = 4
	for ahead := 1; len(links) < shown; ahead-- {
		first := time.Date(around.Year, around.Month+time.Month(ahead), 1, 0, 0, 0, 0, v.now.Location())
		if ahead <= 0 || !first.After(v.now) {
			args := locales.Args{"Month": v.printer.Text("format.month."+strconv.Itoa(int(first.Month())), nil), "Year": first.Year()}
			links = append(links, ui.Link{Label: v.printer.Text("usage.month", args), URL: page.UsageURL(usage.MonthOf(first).String())})
		}
	}
	return links
}

func (c *console) exportUsage(format billing.Format) func(*visit) error {
	return func(v *visit) error {
		typed := v.query().Get("month")
		month, err := billing.ChooseMonth(typed, v.now)
		if err != nil { // The page says what is wrong with it.
			return v.redirect(withQuery("/usage", url.Values{"month": {typed}}), "")
		}
		export := billing.Export{Books: c.Usage, Tenants: c.Tenants, Log: c.Log, Month: month, Format: format}
		export.Gaps = billing.GapsIn(month, v.now.Location(), c.Restores, c.Tenants)
		if err := export.Prepare(v.ctx); err != nil {
			return err
		}
		export.Serve(v.ctx, v.echo.Response())
		return nil
	}
}

func (c *console) showTenantUsage(v *visit, of tenantVisit) error {
	policy := c.Gate.Live().Policy
	a, err := billing.AccountOf(v.ctx, c.Usage, c.Ledger, policy, of.Tenant, v.now)
	if err != nil {
		return err
	}
	data := page.TenantUsageData{
		Tenant: of.heading, Start: a.Period.Start, End: a.Period.End, FirstDay: a.Period.Days[0].Date,
		Quota: a.Quota, Used: a.Used, Overage: a.Overage, QuotaEnd: a.ResetsAt,
		Budget: a.Money.Budget, Currency: policy.Deployment.Currency, Spent: a.Money.Spent, Held: a.Money.Held, BudgetEnd: a.Money.ResetsAt,
	}
	if data.Budget != nil {
		data.Remaining = a.Money.Remaining()
	}
	for _, day := range a.Period.Days {
		data.Days = append(data.Days, day.Units)
	}
	for _, line := range a.Period.Lines {
		data.Classes = append(data.Classes, page.TenantUsageClass{Name: line.Class, Units: line.Units, Spent: lineAmount(line)})
	}
	if err := c.addEarlierPeriods(v, &data); err != nil {
		return err
	}
	return v.render(http.StatusOK, page.TenantUsage(data))
}

func (c *console) addEarlierPeriods(v *visit, data *page.TenantUsageData) error {
	const year = 12
	request := v.pageRequest()
	request.Limit = year
	periods, err := c.Usage.Periods(v.ctx, data.Tenant.ID, request)
	if err != nil {
		return err
	}
	data.Pages = v.pages(periods.Next)
	since := data.Start
	if shown := len(periods.Items); shown > 0 && periods.Items[shown-1].Start.Before(since) {
		since = periods.Items[shown-1].Start
	}
	data.Gaps = gapViews(c.Restores.Gaps(since, data.End))
	read := map[usage.Month]bool{}
	for _, period := range periods.Items {
		if !period.Start.Before(data.Start) {
			continue
		}
		if data.Earlier = append(data.Earlier, c.usagePeriod(&period)); read[period.Month] {
			continue
		}
		found, err := c.Usage.Adjustments(v.ctx, data.Tenant.ID, period.Month, records.PageRequest{})
		if err != nil {
			return err
		}
		read[period.Month], data.MoreAdjustments = true, data.MoreAdjustments || found.Next != ""
		data.Adjustments = append(data.Adjustments, c.usageAdjustments(found.Items)...)
	}
	return nil
}

func (c *console) usagePeriod(p *usage.Period) page.UsagePeriod {
	return page.UsagePeriod{
		Tenant: c.tenantRef(p.Tenant), Plan: p.Plan, Start: p.Start, End: p.End, Closed: p.Closed,
		Units: p.Units, Overage: p.Overage, Spent: usageAmounts(p.Spent()),
	}
}

func (c *console) usageAdjustments(adjustments []usage.Adjustment) (shown []page.UsageAdjustment) {
	for _, a := range adjustments {
		shown = append(shown, page.UsageAdjustment{
			Tenant: c.tenantRef(a.Tenant), Start: a.Start, End: a.End, BookedAt: a.BookedAt,
			Class: a.Class, Operation: a.Operation, Units: a.Units, Amount: lineAmount(a.Line),
		})
	}
	return shown
}

func lineAmount(line usage.Line) page.UsageAmount {
	return page.UsageAmount{Currency: line.Currency, Money: line.Spent}
}

func usageAmounts(amounts []usage.Amount) (shown []page.UsageAmount) {
	for _, amount := range amounts {
		shown = append(shown, page.UsageAmount(amount))
	}
	return shown
}
