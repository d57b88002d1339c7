package send

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"io"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/delivery"
)

// postOffice is an SMTP server for one conversation.
type postOffice struct {
	implicitTLS, offersTLS, refuses bool

	config *tls.Config
	// These are set once done is closed.
	done               chan struct{}
	secure             bool
	login, to, message string
}

// open returns a sender that trusts the office, and counts it as local or not.
func (o *postOffice) open(t *testing.T, local bool) *Sender {
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	o.config, o.done = &tls.Config{Certificates: certified.TLS.Certificates}, make(chan struct{})
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		defer close(o.done)
		if connection, err := listener.Accept(); err == nil {
			defer connection.Close()
			o.converse(connection)
		}
	}()
	scheme := map[bool]string{false: "smtp", true: "smtps"}[o.implicitTLS]
	sender := must(New(scheme + "://user:p%2Fss@" + listener.Addr().String() + "?from=alerts+falaj@localhost"))
	sender.roots, sender.mail.local = x509.NewCertPool(), sender.mail.local && local
	sender.roots.AddCert(certified.Certificate())
	return sender
}

func (o *postOffice) converse(connection net.Conn) {
	text := textproto.NewConn(connection)
	secure := func() { text, o.secure = textproto.NewConn(tls.Server(connection, o.config)), true }
	say := func(line string) { _ = text.PrintfLine("%s", line) }
	if o.implicitTLS {
		secure()
	}
	for say("220 ready"); ; {
		line, err := text.ReadLine()
		switch verb, rest, _ := strings.Cut(line, " "); {
		case err != nil || verb == "QUIT": // with no goodbye
			return
		case verb == "EHLO" && o.offersTLS && !o.secure:
			say("250-hello\r\n250 STARTTLS")
		case verb == "EHLO":
			say("250-hello\r\n250 AUTH PLAIN")
		case verb == "STARTTLS":
			say("220 go ahead")
			secure()
		case verb == "AUTH":
			o.login = string(must(base64.StdEncoding.DecodeString(strings.TrimPrefix(rest, "PLAIN "))))
			say("235 welcome")
		case verb == "RCPT" && o.refuses:
			say("550 no such mailbox")
		case verb == "RCPT":
			o.to += rest
			say("250 ok")
		case verb == "DATA":
			say("354 go ahead")
			o.message = string(must(text.ReadDotBytes()))
			say("250 taken")
		default:
			say("250 ok")
		}
	}
}

func letter() delivery.Attempt {
	return delivery.Attempt{ID: "msg_1", URL: "mailto:ops@localhost", Subject: "تنبيه\r\nBcc: other@localhost", Payload: []byte("الحصة\n.\nنفدت\n")}
}

func TestMail(t *testing.T) {
	for name, office := range map[string]*postOffice{"local": {}, "STARTTLS": {offersTLS: true}, "smtps": {implicitTLS: true}} {
		outcome := office.open(t, name == "local").Send(t.Context(), letter())
		if <-office.done; outcome != (delivery.Outcome{Status: 250}) {
			t.Fatalf("%s: the outcome is %+v", name, outcome)
		}
		message := must(mail.ReadMessage(strings.NewReader(office.message)))
		header, body := message.Header, must(io.ReadAll(quotedprintable.NewReader(message.Body)))
		if subject := must(new(mime.WordDecoder).DecodeHeader(header.Get("Subject"))); !strings.HasPrefix(subject, "تنبيه") ||
			header.Get("Bcc") != "" || header.Get("Message-Id") != "<msg_1@localhost>" || header.Get("From") != "<alerts+falaj@localhost>" ||
			string(body) != string(letter().Payload) || office.to != "TO:<ops@localhost>" ||
			office.login != "\x00user\x00p/ss" || office.secure == (name == "local") {
			t.Errorf("%s: the server has %+v", name, office)
		}
	}
}

func TestMailThatIsNotSent(t *testing.T) {
	plain := new(postOffice)
	outcome := plain.open(t, false).Send(t.Context(), letter())
	if <-plain.done; !strings.Contains(outcome.Detail, "STARTTLS") || plain.login != "" || plain.message != "" {
		t.Errorf("a distant server with no TLS gives %+v, and has %+v", outcome, plain)
	}
	if got := (&postOffice{refuses: true}).open(t, true).Send(t.Context(), letter()); got.Status != 550 || got.Cause != delivery.Refused {
		t.Errorf("a refusal gives %+v", got)
	}
	if got := must(New("")).Send(t.Context(), letter()); got.Cause != delivery.NoMail {
		t.Errorf("no server gives %+v", got)
	}
	for _, url := range []string{"localhost:25", "smtp://u:hunter2@localhost", "smtp://u:hunter2/@localhost?from=a@localhost", "smtp://localhost?from=a@localhost&tls=off"} {
		if _, err := New(url); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gives %v", url, err)
		}
	}
}
