package notice

import (
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/alert"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/locales"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func english(t *testing.T) Writer {
	catalogue, err := locales.Load()
	if err != nil {
		t.Fatal(err)
	}
	file, problems := policyrecord.Parse("f", []byte(`deployment: {upstream: "http://127.0.0.1:9"}
classes:
  reads: {routes: [/items], limits: {tenant: {rate: 5/s}}}
  nightly: {background: true, limits: {tenant: {rate: 100/s}}}`))
	if problems != nil {
		t.Fatal(problems)
	}
	return Writer{Printer: catalogue.Printer(locales.English), Policy: file.Policy}
}

func TestAPlanMailLeavesOutClassesForWorkers(t *testing.T) {
	mail := string(english(t).Plan(tenant.PlanNotice{Event: "changed", Tenant: "acme"}, new(tenant.Tenant)).Payload)
	if !strings.Contains(mail, "reads") || strings.Contains(mail, "nightly") {
		t.Errorf("the mail says: %s", mail)
	}
}

func TestALostReplicaLeadsToTheReplicas(t *testing.T) {
	if path := english(t).Words(&alert.Alert{Rule: alert.ReplicaLost, Subject: "a"}).Path; path != "/replicas" {
		t.Errorf("it leads to %s", path)
	}
}
