//go:build unix

package e2e

import (
	"bufio"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"math/big"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/coder/websocket"
)

const oneAtATime = "  default: {limits: {tenant: {concurrency: 1}}}"

// live serves an event stream that goes on until its caller leaves, and a WebSocket echo.
func live(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/live/events":
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: %s\n\n", r.Header.Get("Falaj-Tenant"))
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	case "/live/socket":
		socket := must(websocket.Accept(w, r, nil))
		defer func() { _ = socket.CloseNow() }()
		for {
			kind, message, err := socket.Read(context.Background())
			if err != nil || socket.Write(context.Background(), kind, message) != nil {
				return
			}
		}
	}
}

func freeAddress(t *testing.T) string {
	port := must(net.Listen("tcp", "127.0.0.1:0"))
	check(t, port.Close())
	return port.Addr().String()
}

func startNginx(t *testing.T, file, app string) string {
	folder, address := t.TempDir(), freeAddress(t)
	check(t, os.WriteFile(filepath.Join(folder, "catalogue.txt"), []byte(file), 0o600))
	runNginx(t, folder, fmt.Sprintf(`
  server {
    listen %s; root %s;
    location /live/ {
      proxy_pass %s; proxy_http_version 1.1; proxy_buffering off;
      proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection $http_connection;
    }
  }`, address, folder, app))
	awaitPort(t, address)
	return "http://" + address
}

func runNginx(t *testing.T, folder, servers string) {
	nginx := needs(t, "nginx")
	config := `daemon off; master_process off; pid nginx.pid; events {}
http {
  access_log off; client_body_temp_path b; proxy_temp_path p; fastcgi_temp_path f; uwsgi_temp_path u; scgi_temp_path s;
` + servers + "\n}"
	check(t, os.WriteFile(filepath.Join(folder, "nginx.conf"), []byte(config), 0o600))
	start(t, nginx, "-e", "stderr", "-p", folder, "-c", "nginx.conf")
}

func awaitPort(t *testing.T, address string) {
	eventually(t, address+" listens", func() bool {
		connection, err := net.Dial("tcp", address)
		return err == nil && connection.Close() == nil
	})
}

func (d *deployment) openStream() (leave func()) {
	d.t.Helper()
	request := must(http.NewRequestWithContext(d.t.Context(), "GET", d.gateway+"/live/events", nil))
	request.Header.Set("X-API-Key", keyOf(0))
	response, err := d.client.Do(request)
	check(d.t, err)
	if line, _ := bufio.NewReader(response.Body).ReadString('\n'); line != "data: t0\n" {
		d.t.Fatalf("the stream began with %q", line)
	}
	return func() { _ = response.Body.Close() }
}

func (d *deployment) openSocket(tenant int) *websocket.Conn {
	d.t.Helper()
	ctx, options := d.t.Context(), &websocket.DialOptions{HTTPHeader: http.Header{"X-Api-Key": {keyOf(tenant)}}}
	socket, response, err := websocket.Dial(ctx, d.gateway+"/live/socket", options)
	check(d.t, err)
	check(d.t, socket.Write(ctx, websocket.MessageText, []byte("مرحبًا")))
	if _, message, err := socket.Read(ctx); string(message) != "مرحبًا" || response.Header.Get("Falaj-Request-Id") == "" {
		d.t.Fatalf("the socket gave %q, %v, after %v", message, err, response.Header)
	}
	return socket
}

func (d *deployment) awaitSlot(path string) {
	d.t.Helper()
	eventually(d.t, "the slot is free", func() bool { return d.call(0, "HEAD", path).status == http.StatusOK })
}

func TestInFrontOfNginx(t *testing.T) {
	file := strings.Repeat("تمر, dates\n", 400_000)
	d := newDeployment(t, startNginx(t, file, upstream(t, live)), oneAtATime).serve()
	if got := d.call(1, "GET", "/catalogue.txt"); got.body != file || got.header.Get("Etag") == "" {
		t.Errorf("the file came as %d, with %d bytes", got.status, len(got.body))
	}
	if got := d.fetch("GET", d.gateway+"/catalogue.txt", "X-API-Key", keyOf(2), "Range", "bytes=8-12"); got.status != 206 || got.body != "dates" {
		t.Errorf("a range came as %+v", got)
	}

	leave := d.openStream()
	d.admits(0, 1, 0, "HEAD", "/catalogue.txt")
	leave()
	d.awaitSlot("/catalogue.txt")

	socket := d.openSocket(0)
	d.admits(0, 1, 0, "HEAD", "/catalogue.txt")
	check(t, socket.CloseNow())
	d.awaitSlot("/catalogue.txt")
}

func TestHangingUpDoesNotMultiplyWork(t *testing.T) {
	var started atomic.Int64
	finish := make(chan struct{})
	d := newDeployment(t, upstream(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.Method == "POST" {
			started.Add(1)
			<-finish
		}
	}), oneAtATime).serve()
	connection := must(net.Dial("tcp", strings.TrimPrefix(d.gateway, "http://")))
	fmt.Fprintf(connection, "POST /reports HTTP/1.1\r\nHost: api\r\nX-API-Key: %s\r\nContent-Length: 0\r\n\r\n", keyOf(0))
	eventually(t, "the report is running", func() bool { return started.Load() == 1 })
	check(t, connection.Close())
	d.admits(0, 200, 0, "GET", "/reports")
	close(finish)
	d.awaitSlot("/")
}

func TestDrainOnSIGTERM(t *testing.T) {
	entered, finish := make(chan struct{}), make(chan struct{})
	d := newDeployment(t, upstream(t, func(w http.ResponseWriter, r *http.Request) {
		if live(w, r); r.Method == "POST" {
			close(entered)
			<-finish
			fmt.Fprint(w, "done")
		}
	}), "  default: {}").serve()
	socket := d.openSocket(0)
	report := make(chan answer)
	go func() { report <- d.call(1, "POST", "/reports") }()
	<-entered
	d.signal(syscall.SIGTERM)
	eventually(t, "both readiness checks fail", func() bool {
		return d.fetch("GET", d.console+"/readyz").status == 503 && d.fetch("GET", d.gateway+"/.falaj/ready").status != 200
	})
	close(finish)
	if got := <-report; got.body != "done" || d.wait() != 0 {
		t.Errorf("the request in flight got %+v, and the exit status is %d", got, d.wait())
	}
	if _, _, err := socket.Read(t.Context()); err == nil {
		t.Error("the socket outlived the gateway")
	}
}

func TestEndlessStreamDoesNotSpoilACleanStop(t *testing.T) {
	d := newDeployment(t, upstream(t, live), "  default: {limits: {tenant: {rate: 100/30day}}}").serve("--drain-timeout", "50ms")
	defer d.openStream()()
	if status := d.stop(syscall.SIGTERM); status != 0 {
		t.Fatalf("exit status %d", status)
	}
	d.serve().admits(99, 100, 0, "GET", "/")
}

func TestQueuedUploadDoesNotHoldUpAStop(t *testing.T) {
	d := newDeployment(t, upstream(t, ok), "  default: {limits: {tenant: {rate: 2/h, algorithm: leaky_bucket, max_wait: 1h}}}")
	d.serve("--drain-timeout", "50ms").admits(1, 1, 0, "GET", "/")
	answers := make(chan int, 2)
	for range 2 { // One is queued for half an hour, so the other is refused.
		go func() {
			request := must(http.NewRequest("POST", d.gateway, strings.NewReader("unread")))
			request.Header.Set("X-API-Key", keyOf(0))
			if response, err := d.client.Do(request); err == nil && response.Body.Close() == nil {
				answers <- response.StatusCode
			}
		}()
	}
	if refused, status := <-answers, d.stop(syscall.SIGTERM); refused != 429 || status != 0 || strings.Contains(d.output(), "ERROR") {
		t.Errorf("a refusal of %d, and exit status %d", refused, status)
	}
}

func writeCertificate(t *testing.T, folder string, serial int64, roots *x509.CertPool) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{SerialNumber: big.NewInt(serial), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	signed := must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	roots.AddCert(must(x509.ParseCertificate(signed)))
	for name, block := range map[string]*pem.Block{
		"cert.pem": {Type: "CERTIFICATE", Bytes: signed}, "key.pem": {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))},
	} {
		check(t, os.WriteFile(filepath.Join(folder, name), pem.EncodeToMemory(block), 0o600))
	}
}

func TestHTTP2AndACertificateThatReloads(t *testing.T) {
	folder, roots := t.TempDir(), x509.NewCertPool()
	writeCertificate(t, folder, 1, roots)
	certificate := filepath.Join(folder, "cert.pem")
	d := newDeployment(t, upstream(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Header.Get("X-Forwarded-Proto")) }), "  default: {}")
	d.serve("--tls-cert", certificate, "--tls-key", filepath.Join(folder, "key.pem"))
	var serial int64
	d.client.Transport = &http.Transport{ForceAttemptHTTP2: true, DisableKeepAlives: true, TLSClientConfig: &tls.Config{
		RootCAs: roots,
		VerifyConnection: func(state tls.ConnectionState) error {
			if serial = state.PeerCertificates[0].SerialNumber.Int64(); state.NegotiatedProtocol != "h2" {
				t.Errorf("negotiated %q", state.NegotiatedProtocol)
			}
			return nil
		},
	}}
	works := func() bool {
		if got := d.call(0, "GET", "/"); got.body != "https" {
			t.Fatalf("%+v", got)
		}
		return true
	}
	check(t, os.WriteFile(certificate, []byte("half a renewal"), 0o600))
	eventually(t, "the bad file is noticed", func() bool { return works() && strings.Contains(d.output(), "last good certificate") })
	writeCertificate(t, folder, 2, roots)
	eventually(t, "the new certificate is served", func() bool { return works() && serial == 2 })
}
