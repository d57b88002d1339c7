//go:build unix

package e2e

import (
	"encoding/json"
	"encoding/xml"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAcceptSuitsACIJob(t *testing.T) {
	const policy = "classes: {reads: {routes: [GET /items], limits: {tenant: {rate: 5/min, counted: global}}}}"
	folder := t.TempDir()
	file, peer, report := filepath.Join(folder, "policy.yaml"), filepath.Join(folder, "peer.yaml"), filepath.Join(folder, "accept.xml")
	check(t, os.WriteFile(file, []byte(policy), 0o600))
	check(t, os.WriteFile(peer, []byte(strings.Replace(policy, "5/min", "6/min", 1)), 0o600))

	passing := start(t, binary, "accept", file, "--json")
	var run struct {
		Passed    bool
		Scenarios []struct {
			Verdict  string
			Findings []struct{ Observed int }
		}
	}
	status := passing.wait()
	check(t, json.Unmarshal([]byte(passing.output()), &run))
	if status != 0 || !run.Passed || run.Scenarios[0].Findings[0].Observed != 5 || run.Scenarios[4].Verdict != "not_applicable" {
		t.Errorf("exit status %d: %+v", status, run)
	}

	failing := start(t, binary, "accept", file, "--peer", peer, "--junit", report)
	var junit struct {
		Cases []struct {
			Failure *struct{} `xml:"failure"`
			Skipped *struct{} `xml:"skipped"`
		} `xml:"testsuite>testcase"`
	}
	status = failing.wait()
	check(t, xml.Unmarshal(must(os.ReadFile(report)), &junit))
	if status != 3 || !strings.Contains(failing.output(), "expected 2, observed 1") ||
		len(junit.Cases) != 6 || junit.Cases[0].Failure != nil || junit.Cases[4].Skipped == nil || junit.Cases[5].Failure == nil {
		t.Errorf("exit status %d: %+v\n%s", status, junit, failing.output())
	}
}
