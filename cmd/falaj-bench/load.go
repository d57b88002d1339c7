package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"
)

const connections = 64

// script is one request for each tenant, in an order that has nothing to do with their ids.
type script struct {
	// requests is also what file holds. Each takes width bytes.
	requests []byte
	width    int
	file     string
}

func (a arena) writeScript(w workload) (s script, err error) {
	for _, tenant := range rand.New(rand.NewPCG(1, 2)).Perm(a.tenants) {
		credential := apiKey(tenant)
		if w.jwt {
			if credential, err = a.authority.token(tenant); err != nil {
				return s, err
			}
		}
		request := w.request(tenant, credential)
		if s.width != 0 && s.width != len(request) {
			return s, errors.New("the requests differ in length")
		}
		s.requests, s.width = append(s.requests, request...), len(request)
	}
	file, err := os.CreateTemp(a.scratch, "requests-")
	if err != nil {
		return s, err
	}
	s.file = file.Name()
	_, err = file.Write(s.requests)
	return s, errors.Join(err, file.Close())
}

// request goes round the script as often as it takes.
func (s script) request(i int) []byte { return s.requests[i*s.width%len(s.requests):][:s.width] }

// tally is what wrk counted.
type tally struct {
	Requests, Bytes, Micros int64
	// Refused is the answers with a status of 400 or more, and Broken the socket errors.
	Refused, Broken int64
	// cpu is wrk's own.
	cpu time.Duration
}

// wrkScript goes round a script's file from an offset, and prints a tally.
const wrkScript = `
local file, width

function init(args)
  file, width = assert(io.open(args[1], "rb")), tonumber(args[2])
  file:setvbuf("full", 65536)
  file:seek("set", tonumber(args[3]))
end

function request()
  return file:read(width) or file:seek("set") and file:read(width)
end

function done(summary)
  local e = summary.errors
  print(("tally {\"Requests\":%d,\"Bytes\":%.0f,\"Micros\":%d,\"Refused\":%d,\"Broken\":%d}"):format(
    summary.requests, summary.bytes, summary.duration, e.status, e.connect + e.read + e.write + e.timeout))
end
`

// load sends requests as fast as they are answered, going on from where it last stopped.
func (r *rig) load(ctx context.Context, length time.Duration) (got tally, err error) {
	scheme := "http://"
	if r.workload.tls {
		scheme = "https://"
	}
	cmd := pinned(ctx, r.loadCores, wrk.path, "--threads", "1", "--connections", fmt.Sprint(connections),
		"--duration", fmt.Sprint(int(length.Seconds())), "--script", r.write("load.lua", "%s", wrkScript),
		scheme+r.listen, "--", r.script.file, fmt.Sprint(r.script.width), fmt.Sprint(r.sent%r.tenants*r.script.width))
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
	r.sent += int(got.Requests)
	got.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	return got, r.workload.vet(got)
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

// expect sends a range of the script's requests, and checks every answer.
func (r *rig) expect(ctx context.Context, status, from, to int) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var senders sync.WaitGroup
	for sender := range min(connections, to-from) {
		senders.Go(func() {
			c, err := r.dial(ctx)
			for i := from + sender; i < to && err == nil; i += connections {
				_, err = c.ask(r.script.request(i), status)
			}
			if err != nil {
				fail(err)
			}
		})
	}
	senders.Wait()
	return context.Cause(ctx)
}

// caller is one connection. It sends requests as they are written, to leave the cores to the proxy.
type caller struct {
	conn    net.Conn
	answers *bufio.Reader
	reply   string
	body    bytes.Buffer
}

// dial connects to the contender until ctx ends.
func (r *rig) dial(ctx context.Context) (*caller, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", r.listen)
	if err != nil {
		return nil, err
	}
	if r.workload.tls {
		conn = tls.Client(conn, &tls.Config{RootCAs: r.authority.trusted, ServerName: "127.0.0.1"})
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	return &caller{conn: conn, answers: bufio.NewReader(conn), reply: r.workload.reply}, nil
}

// ask fails unless the answer has the status, and if that is 200, the upstream's whole reply.
func (c *caller) ask(request []byte, status int) (http.Header, error) {
	if _, err := c.conn.Write(request); err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.answers, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	c.body.Reset()
	if _, err := c.body.ReadFrom(response.Body); err != nil {
		return nil, err
	}
	if response.StatusCode != status || status == http.StatusOK && c.body.String() != c.reply {
		return nil, fmt.Errorf("wrong workload: want %d, got %d %.200q", status, response.StatusCode, &c.body)
	}
	return response.Header, nil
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
