package serve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"strconv"
	"strings"
)

// listen opens a port, or says in one sentence why not and which flag mends it.
func listen(ctx context.Context, address, flag string) (*net.TCPListener, error) {
	if _, err := strconv.ParseUint(address, 10, 16); err == nil {
		return nil, fmt.Errorf("%s %s names no host: write :%s for every interface, or 127.0.0.1:%s for this machine only",
			flag, address, address, address)
	}
	port, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err == nil {
		return port.(*net.TCPListener), nil
	}
	if _, refused := errors.AsType[*os.SyscallError](err); !refused {
		return nil, fmt.Errorf("%s %s is not an address of this machine: write HOST:PORT, such as 127.0.0.1:8080", flag, address)
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return nil, fmt.Errorf("cannot listen on %s (%w): stop whatever holds that port, or give another HOST:PORT with %s",
		address, err, flag)
}

func isLoopback(port net.Listener) bool { return port.Addr().(*net.TCPAddr).IP.IsLoopback() }

// localAddress is an address at which this machine reaches a port.
func localAddress(port net.Listener) string {
	address := *port.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return address.String()
}

// serverNoise keeps out of the log what net/http says of each broken caller, since anyone can
// cause that at any rate. Its panics and accept failures stay.
type serverNoise struct{ slog.Handler }

func (h serverNoise) Handle(ctx context.Context, record slog.Record) error {
	if strings.HasPrefix(record.Message, "http: TLS handshake error") ||
		strings.HasPrefix(record.Message, "http2: ") && !strings.Contains(record.Message, "panic") {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}
