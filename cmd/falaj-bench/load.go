package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"
)

const connections = 64

// tally is what wrk counted.
type tally struct {
	Requests, Micros int64
	// Refused is the answers with a status of 400 or more, and Broken the socket errors.
	Refused, Broken int64
}

// wrkScript takes the keys in turn from the file that it is given, and prints a tally.
const wrkScript = `
local requests, sent = {}, 0

function init(args)
  for key in io.lines(args[1]) do
    table.insert(requests, wrk.format(nil, nil, {Authorization = "Bearer " .. key}))
  end
end

function request()
  sent = sent + 1
  return requests[1 + sent % #requests]
end

function done(summary)
  local e = summary.errors
  print(("tally {\"Requests\":%d,\"Micros\":%d,\"Refused\":%d,\"Broken\":%d}"):format(
    summary.requests, summary.duration, e.status, e.connect + e.read + e.write + e.timeout))
end
`

// load sends requests as fast as they are answered.
func (r *rig) load(ctx context.Context, length time.Duration) (got tally, err error) {
	var keys strings.Builder
	for i := range r.tenants {
		keys.WriteString(apiKey(i) + "\n")
	}
	cmd := pinned(ctx, r.loadCores, wrk.path, "--threads", "1", "--connections", fmt.Sprint(connections),
		"--duration", fmt.Sprint(int(length.Seconds())), "--script", r.write("load.lua", "%s", wrkScript),
		"http://"+r.listen+requestPath, "--", r.write("keys.txt", "%s", &keys))
	if r.unwritten != nil {
		return got, r.unwritten
	}
	said, err := cmd.CombinedOutput()
	if err == nil {
		_, line, _ := strings.Cut(string(said), "tally ")
		err = json.Unmarshal([]byte(line), &got)
	}
	if err != nil {
		return got, fmt.Errorf("wrk: %w: %s", err, said)
	}
	return got, nil
}

// prime has every key admitted once, which creates its counter and, where requests are to be
// refused, spends its allowance. A proxy that counted all keys as one would fail here.
func (r *rig) prime(ctx context.Context) error {
	// A proxy may listen a little before it has loaded its routes.
	for deadline := time.Now().Add(5 * time.Second); ; {
		err := r.expect(ctx, http.StatusOK, 0, 1)
		if err == nil {
			return r.expect(ctx, http.StatusOK, 1, r.tenants)
		}
		if time.Now().After(deadline) || pause(ctx, 50*time.Millisecond) != nil {
			return err
		}
	}
}

// expect sends a request with each key in a range, and checks every answer.
func (r *rig) expect(ctx context.Context, status, from, to int) error {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections}}
	defer client.CloseIdleConnections()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var senders sync.WaitGroup
	for sender := range connections {
		senders.Go(func() {
			for i := from + sender; i < to && ctx.Err() == nil; i += connections {
				got, body, err := get(ctx, client, "http://"+r.listen+requestPath, http.Header{"Authorization": {"Bearer " + apiKey(i)}})
				if err != nil {
					fail(err)
				} else if got != status || got == http.StatusOK && body != r.workload.reply {
					fail(fmt.Errorf("wrong workload: want %d, got %d %.200q", status, got, body))
				}
			}
		})
	}
	senders.Wait()
	return context.Cause(ctx)
}

func get(ctx context.Context, client *http.Client, url string, header http.Header) (status int, body string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return 0, "", err
	}
	request.Header = header
	response, err := client.Do(request)
	if err != nil {
		return 0, "", err
	}
	content, err := io.ReadAll(response.Body)
	return response.StatusCode, string(content), errors.Join(err, response.Body.Close())
}
