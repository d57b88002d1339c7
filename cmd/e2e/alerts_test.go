//go:build unix

package e2e

import (
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"net/mail"
	"net/textproto"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// mailbox is an SMTP server that keeps every message.
func mailbox(t *testing.T) (address string, received chan string) {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	received = make(chan string, 10)
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			text := textproto.NewConn(connection)
			_ = text.PrintfLine("220 ready")
			for line, err := text.ReadLine(); err == nil; line, err = text.ReadLine() {
				switch line {
				case "DATA":
					_ = text.PrintfLine("354 go ahead")
					message, _ := text.ReadDotBytes()
					received <- string(message)
				case "QUIT":
					_ = text.PrintfLine("221 goodbye")
					continue
				}
				_ = text.PrintfLine("250 ok")
			}
			_ = text.Close()
		}
	}()
	return listener.Addr().String(), received
}

func TestAnAlertAndAChangeOfPlanAreSent(t *testing.T) {
	const token = "an-admin-token-for-this-test"
	smtp, received := mailbox(t)
	t.Setenv("FALAJ_ADMIN_TOKEN", token)
	t.Setenv("FALAJ_SMTP", "smtp://"+smtp+"?from=falaj@localhost")
	var heard atomic.Value
	hook := upstream(t, func(_ http.ResponseWriter, r *http.Request) { heard.Store(string(must(io.ReadAll(r.Body)))) })
	d := newDeployment(t, upstream(t, ok), `  default: {limits: {tenant: {rate: 600/min, burst: 50}}}
  sms: {routes: [POST /sms], spend: {reserve: 0.25, budget: 0.25/month}}
plans: {free: {quota: 100/month}, pro: {quota: 20000/month, budget: 200.00/month, limits: {tenant: {rate: 10000/h}}}}`)
	file := strings.Replace(string(must(os.ReadFile(d.config))), "deployment: {", "deployment: {currency: SAR, timezone: Asia/Riyadh, ", 1)
	onPlan := func(plan string) {
		check(t, os.WriteFile(d.config, fmt.Appendf(nil, "%s  acme: {name: شركة أكمي, language: ar, contact: billing@localhost, plan: %s}\n", file, plan), 0o600))
	}
	onPlan("free")
	d.serve()
	for _, call := range [][2]string{{"/webhook-networks", `{"network": "127.0.0.1"}`}, {"/alerts/channels", `{"format": "webhook", "target": "` + hook + `"}`}} {
		request := must(http.NewRequestWithContext(t.Context(), "POST", d.console+"/api/v1"+call[0], strings.NewReader(call[1])))
		request.Header.Set("Authorization", "Bearer "+token)
		response := must(d.client.Do(request))
		if check(t, response.Body.Close()); response.StatusCode != http.StatusCreated {
			t.Fatalf("%s gave %d", call[0], response.StatusCode)
		}
	}
	d.admits(1, 1, 0, "POST", "/sms")
	// A start evaluates within seconds, which spares waiting for the minute.
	d.stop(syscall.SIGTERM)
	onPlan("pro")
	d.serve()

	eventually(t, "the alert and the mail arrive", func() bool { return heard.Load() != nil && len(received) > 0 })
	if body := heard.Load().(string); !strings.Contains(body, `"type":"alert.firing"`) || !strings.Contains(body, `"budget":"0.25"`) {
		t.Errorf("the webhook got %s", body)
	}
	message := must(mail.ReadMessage(strings.NewReader(<-received)))
	_, parameters, err := mime.ParseMediaType(message.Header.Get("Content-Type"))
	check(t, err)
	parts := multipart.NewReader(message.Body, parameters["boundary"])
	for _, want := range []string{"شركة أكمي", `<div dir="rtl"`} {
		part := string(must(io.ReadAll(must(parts.NextPart()))))
		if t.Log(part); !strings.Contains(part, want) || !strings.Contains(part, "20,000") || message.Header.Get("To") != "<billing@localhost>" {
			t.Errorf("the mail to %s lacks %s or the quota", message.Header.Get("To"), want)
		}
	}
}
