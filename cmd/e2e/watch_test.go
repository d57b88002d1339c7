//go:build linux && trial

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"time"
)

// watched leaves the server to pace its own collector, as it does by default.
func watched(d *deployment) *deployment {
	d.env, d.client.Timeout = append([]string{"-u", "GOGC"}, withToken(d).env...), time.Minute
	return d
}

// scrape is the metrics of one moment.
type scrape string

func (d *deployment) scrape() scrape { return scrape(d.fetch("GET", d.console+"/metrics").body) }

// of panics for a series that is missing, which would otherwise pass for one that is zero.
func (s scrape) of(series string) int64 {
	found := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(series) + ` (\S+)$`).FindStringSubmatch(string(s))
	if found == nil {
		panic(fmt.Sprintf("the metrics lack %s: %.200s", series, s))
	}
	return int64(must(strconv.ParseFloat(found[1], 64)))
}

// residentMiB is zero once the process has ended.
func (p *process) residentMiB() int {
	var size, pages int
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", p.cmd.Process.Pid))
	_, _ = fmt.Sscan(string(content), &size, &pages)
	return pages * os.Getpagesize() >> 20
}
