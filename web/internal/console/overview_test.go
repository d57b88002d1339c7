package console

import (
	"net/http"
	"testing"
	"time"
)

func TestOverviewInvitesAdminsToStart(t *testing.T) {
	s := newSiteWith(t, `deployment: {upstream: "http://127.0.0.1:9000", mode: observe}`)
	s.as("admin", admin).get("/").is(http.StatusOK, `href="/start"`, "callers with no valid credential can get through")
	s.as("support", support).get("/").is(http.StatusOK, "An admin can set").lacks(`href="/start"`)
	newSite(t).as("admin", admin).get("/").is(http.StatusOK, "No tenant is near a limit").lacks(`href="/start"`, "Still in observe mode")
}

func TestOverviewLeadsBackToAFirstRunThatEnforcesNothingYet(t *testing.T) {
	s := newSiteWith(t, upstreamOnly)
	s.Set("classes.reads.routes", "GET /v1/items/{id}")
	s.as("admin", admin).get("/").is(http.StatusOK, `href="/start"`)
	s.as("support", support).get("/").is(http.StatusOK).lacks(`href="/start"`)
}

func TestOverviewOfTraffic(t *testing.T) {
	s := newSite(t)
	s.Set("classes.reports.mode", "observe")
	key := s.namedTenant("acme", "شركة أكمي", "")
	for range 16 {
		s.Call(key, http.MethodPost, "/v1/reports")
	}
	s.clock.Advance(2 * time.Hour)
	s.readItems(key, 20)
	s.readItems(s.AddTenant("close", ""), 4)
	s.readItems(s.AddTenant("quiet", ""), 1)
	s.as("support", support).get("/").is(http.StatusOK,
		"Admitted: 10. Refused: 15.", `href="/rejections?code=rate_limited&amp;kind=refused&amp;last=1h"`,
		`href="/tenants/close"`, "4 of 5", `href="/rejections?class=reports&amp;kind=observed"`, numberShown("6"), "38%").lacks("quiet")
}

func TestOverviewOfAnOutage(t *testing.T) {
	s := newSite(t)
	key, c := s.AddTenant("acme", ""), s.as("support", support)
	s.DiskFails.Store(true)
	s.readItems(key, 1)
	c.get("/").is(http.StatusOK, "Admitting on a fallback", "The fallback expires at 14:20", "as its outage policy says").lacks("has expired")
	s.clock.Advance(15 * time.Minute)
	c.get("/").is(http.StatusOK, "Its fallback has expired").lacks("Admitting on a fallback")
}
