package main

import (
	"errors"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestTheWidePartTimesEveryInterfaceOfATinyDeployment(t *testing.T) {
	b := smallBench(t)
	if cores, err := allowedCores(); err != nil || len(cores) < 2 || b.lookFor(t.Context(), []program{taskset, nginx}) != "" {
		t.Skip("it needs Linux, two cores, taskset and nginx")
	}
	b.Binary, b.Sizes, b.Stores, b.Interfaces = filepath.Join(b.scratch, falajName), []int{fewestTenants}, []string{embeddedStore}, []string{"api", "console", "commands", "forms"}
	if said, err := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", b.Binary, falajPackage).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	if err := b.measureWide(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, item := range []string{"falaj restore", "POST /statements", "GET /usage.csv?month={month}", "GET /deliveries", "Page `/policy/versions/*`", "falaj backup", "Form `/import/*`"} {
		if row := b.report.Wide.row(item, embeddedStore); len(row.Timings) != 1 {
			t.Errorf("%s was not timed: %s", item, row.Untimed)
		}
	}
	expectMarkdown(t, &b.report, "| Page `/policy/test` | embedded | it had no data to show |")
}

func TestAnAnswerWithNoDataDoesNotCount(t *testing.T) {
	for answer, empty := range map[string]bool{
		`{"items":[],"next":null}`: true, `{"items":[{"id":1}]}`: false, "tenant,units\r\n": true, "tenant,units\r\nacme,1\r\n": false,
		`<html><div class="empty"></div></html>`: true, `<html><td>1</td><div class="empty"></div></html>`: false,
	} {
		if errors.Is(vetData(answer), errNoData) != empty {
			t.Errorf("%q: want empty to be %v", answer, empty)
		}
	}
}

func TestLinksThatDifferInTheirIDsAloneHaveOneShape(t *testing.T) {
	got := shapes(&url.URL{Path: "/webhooks/destinations/dst_abc", RawQuery: "last=7d&code=rate_limited&tenant=tenant-7"})
	if want := []string{"/webhooks/destinations/*?code=rate_limited", "/webhooks/destinations/*?last=7d", "/webhooks/destinations/*?tenant=*"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTheWideTableHasTheSlowestFirstWithRatiosOfMedians(t *testing.T) {
	r := report{Wide: &wideResult{Sizes: []int{100, 1000}}}
	r.Wide.row("quick", embeddedStore).Timings = map[size]timings{100: {{1, 1, 0, 0}}, 1000: {{2, 1, 0, 0}}}
	r.Wide.row("slow", sharedStore).Timings = map[size]timings{100: {{1, 1, 1, 10}}, 1000: {{90, 9, 2, 120}, {20, 7, 2, 120}, {30, 8, 2, 120}}}
	r.Wide.sort()
	expectMarkdown(t, &r, "| slow | shared | 1.0 | 1.0 to 1.0 | 1.0 + 1.0 | 30.0 | 20.0 to 90.0 | 8.0 + 2.0 | 30.0 | 5.0 | 12.0 |\n"+
		"| quick | embedded | 1.0 | 1.0 to 1.0 | 1.0 | 2.0 | 2.0 to 2.0 | 1.0 | 2.0 | 1.0 |")
}
