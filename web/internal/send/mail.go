package send

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"html"
	"net"
	netmail "net/mail"
	"net/netip"
	"net/textproto"
	"net/url"
	"strings"

	"github.com/wneessen/go-mail"

	"github.com/falaj-gateway/falaj/enforce/delivery"
)

// smtpOK is the status with which a server takes a message.
const smtpOK = 250

// mailServer is the operator's own choice, so its address is not guarded.
type mailServer struct {
	host, port string
	// implicitTLS is for smtps. Otherwise STARTTLS is required, unless the server is local.
	implicitTLS, local bool
	user               *url.Userinfo
	from               *netmail.Address
}

// parseMailServer's errors do not quote the URL, which holds a password.
func parseMailServer(text string) (*mailServer, error) {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || u.Scheme != "smtp" && u.Scheme != "smtps" || u.Hostname() == "" {
		return nil, errors.New("the mail server's URL must look like smtp://USER:PASSWORD@HOST:587?from=ADDRESS, or begin with smtps://; percent-encode any / ? # or % in the password")
	}
	server := &mailServer{host: u.Hostname(), port: cmp.Or(u.Port(), "587"), user: u.User}
	if u.Scheme == "smtps" {
		server.implicitTLS, server.port = true, cmp.Or(u.Port(), "465")
	}
	ip, _ := netip.ParseAddr(server.host)
	server.local = ip.IsLoopback() || strings.EqualFold(server.host, "localhost")
	// In an address a plus is itself, not a space.
	query, err := url.ParseQuery(strings.ReplaceAll(u.RawQuery, "+", "%2B"))
	if err == nil {
		server.from, err = netmail.ParseAddress(query.Get("from"))
	}
	if err != nil || len(query) != 1 {
		return nil, errors.New("the mail server's URL must end in the sender's address and nothing else, such as ?from=falaj@example.com")
	}
	return server, nil
}

func (s *Sender) sendMail(ctx context.Context, mailbox string, attempt delivery.Attempt) delivery.Outcome {
	if s.mail == nil {
		return delivery.Outcome{Cause: delivery.NoMail}
	}
	err := s.mail.send(ctx, &tls.Config{ServerName: s.mail.host, RootCAs: s.roots}, mailbox, attempt)
	if err == nil {
		return delivery.Outcome{Status: smtpOK}
	}
	refused := delivery.Outcome{Cause: delivery.Refused, Detail: detailOf(err)}
	if reply, ok := errors.AsType[*textproto.Error](err); ok {
		refused.Status = reply.Code
	} else if failure, ok := errors.AsType[*mail.SendError](err); ok {
		refused.Status = failure.ErrorCode()
	}
	if refused.Status == 0 {
		return unanswered(ctx, err)
	}
	return refused
}

func (m *mailServer) send(ctx context.Context, config *tls.Config, mailbox string, attempt delivery.Attempt) error {
	message := mail.NewMsg(mail.WithNoDefaultUserAgent())
	if err := errors.Join(message.From(m.from.String()), message.To(mailbox)); err != nil {
		return err
	}
	message.Subject(attempt.Subject)
	message.SetDateWithValue(attempt.Time)
	// The id is the same in every attempt, so that a mailbox can drop a repeat.
	message.SetMessageIDWithValue(attempt.ID + m.from.Address[strings.LastIndexByte(m.from.Address, '@'):])
	message.SetGenHeader("Auto-Submitted", "auto-generated")
	message.SetBodyString(mail.TypeTextPlain, string(attempt.Payload))
	if attempt.ContentType == delivery.RightToLeft { // Plain text has no direction, and many readers lay it out from the left.
		lines := strings.ReplaceAll(html.EscapeString(string(attempt.Payload)), "\n", "<br>\n")
		message.AddAlternativeString(mail.TypeTextHTML, `<div dir="rtl" style="text-align:right;line-height:1.6">`+lines+"</div>")
	}

	client, err := mail.NewClient(m.host, m.options(ctx, config)...)
	if err != nil {
		return err
	}
	if err := client.DialAndSendWithContext(ctx, message); !message.IsDelivered() { // A failed goodbye undoes nothing.
		return err
	}
	return nil
}

func (m *mailServer) options(ctx context.Context, config *tls.Config) []mail.Option {
	// The library watches a context only while it dials, and leaves a connection open if its
	// greeting fails. Closing it when the attempt ends sees to both.
	dial := func(dialling context.Context, network, _ string) (net.Conn, error) {
		connection, err := new(net.Dialer).DialContext(dialling, network, net.JoinHostPort(m.host, m.port))
		if err != nil {
			return nil, err
		}
		context.AfterFunc(ctx, func() { _ = connection.Close() })
		if m.implicitTLS {
			return tls.Client(connection, config), nil
		}
		return connection, nil
	}
	policy := mail.TLSMandatory
	if m.implicitTLS || m.local {
		policy = mail.NoTLS
	}
	options := []mail.Option{mail.WithDialContextFunc(dial), mail.WithTLSConfig(config), mail.WithTLSPolicy(policy), mail.WithTimeout(timeout)}
	if m.user != nil {
		password, _ := m.user.Password()
		options = append(options, mail.WithUsername(m.user.Username()), mail.WithPassword(password),
			mail.WithOpportunisticSMTPAuth(mail.SMTPAuthPlain, mail.SMTPAuthLogin, mail.SMTPAuthCramMD5))
	}
	return options
}
