package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	paidRequest = "POST /v1/messages HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer %s\r\nIdempotency-Key: %s\r\n" +
		"Content-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	paidBody = `{"to":"+966500000000","text":"Your order has been shipped, and will arrive tomorrow."}`
	// readEvery paces the ordinary reads. None waits for the one before, so a stall counts for all that it delays.
	readEvery = 5 * time.Millisecond
)

// latencies has one entry for each request of a round.
type latencies struct {
	paid, reads []time.Duration
	elapsed     time.Duration
}

func randomKey() string { return fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()) }

// pay sends paid requests as fast as they are answered, and reads beside them. Unlike wrk it
// waits for its last answers, so that it knows exactly what the ledger should have.
func (s *shop) pay(ctx context.Context, length time.Duration) (got latencies, err error) {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	keys := make([]string, s.tenants)
	for i := range keys {
		keys[i] = apiKey(i)
	}
	var mu sync.Mutex
	var payers, readers sync.WaitGroup
	began := time.Now()
	going := func() bool { return ctx.Err() == nil && time.Since(began) < length }
	for range connections {
		payers.Go(func() {
			err := payOnOneConnection(ctx, s.listen, keys, going, func(tenant int, id string, took time.Duration) {
				mu.Lock()
				defer mu.Unlock()
				s.sent[id], got.paid = tenant, append(got.paid, took)
			})
			if err != nil {
				fail(err)
			}
		})
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: connections, MaxConnsPerHost: connections}}
	defer client.CloseIdleConnections()
	for pace := time.Tick(readEvery); going(); <-pace {
		readers.Go(func() {
			asked := time.Now()
			status, body, err := get(ctx, client, "http://"+s.listen+requestPath, http.Header{"Authorization": {"Bearer " + keys[rand.IntN(len(keys))]}})
			if err != nil {
				fail(err)
			} else if status != http.StatusOK {
				fail(fmt.Errorf("wrong workload: a read got %d %.200q", status, body))
			}
			took := time.Since(asked)
			mu.Lock()
			defer mu.Unlock()
			got.reads = append(got.reads, took)
		})
	}
	payers.Wait()
	got.elapsed = time.Since(began)
	readers.Wait()
	return got, context.Cause(ctx)
}

// payOnOneConnection sends at least one request, and writes them by hand to leave the cores to Falaj.
func payOnOneConnection(ctx context.Context, address string, keys []string, going func() bool, answered func(tenant int, id string, took time.Duration)) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	for answers, more := bufio.NewReader(conn), true; more; more = going() {
		tenant, id, asked := rand.IntN(len(keys)), randomKey(), time.Now()
		if _, err := fmt.Fprintf(conn, paidRequest, keys[tenant], id, len(paidBody), paidBody); err != nil {
			return err
		}
		response, err := http.ReadResponse(answers, nil)
		if err == nil {
			_, err = io.Copy(io.Discard, response.Body)
		}
		if err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("wrong workload: a paid request got %d %s", response.StatusCode, response.Header.Get("Falaj-Reason"))
		}
		answered(tenant, id, time.Since(asked))
	}
	return nil
}
