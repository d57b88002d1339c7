package socket

import (
	"errors"
	"io"
	"net"
	"os"
	"testing"
	"time"

	"golang.org/x/net/nettest"
)

func pair() (accepted, dialled net.Conn, stop func(), err error) {
	port, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, nil, nil, err
	}
	defer port.Close()
	tcp, err := net.DialTCP("tcp", nil, port.Addr().(*net.TCPAddr))
	if err != nil {
		return nil, nil, nil, err
	}
	accepted, err = Accepting(port).Accept()
	return accepted, Wrap(tcp), func() { _, _ = accepted.Close(), tcp.Close() }, err
}

func connected(t *testing.T) (accepted, dialled net.Conn) {
	accepted, dialled, stop, err := pair()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return accepted, dialled
}

func TestItIsANetConn(t *testing.T) { nettest.TestConn(t, pair) }

// The runtime still has the first deadline, which passes while the transfer waits.
func TestADeadlineThatWasPutOffEndsNothing(t *testing.T) {
	for _, later := range []time.Time{{}, time.Now().Add(time.Hour)} {
		near, far := connected(t)
		first := time.Now().Add(20 * time.Millisecond)
		_ = near.SetDeadline(first)
		_, _ = far.Write([]byte("a"))
		_, _ = near.Write([]byte("a"))
		_, _ = io.ReadFull(near, make([]byte, 1))
		_ = near.SetDeadline(later)

		sent := make([]byte, 16<<20)
		for i := range sent {
			sent[i] = byte(i % 251)
		}
		received := make(chan []byte)
		time.AfterFunc(time.Until(first)+20*time.Millisecond, func() {
			_, _ = far.Write([]byte("b"))
			all, _ := io.ReadAll(far)
			received <- all
		})
		written := make(chan error)
		go func() {
			_, err := near.Write(sent)
			written <- errors.Join(err, near.(*Conn).CloseWrite())
		}()
		last := []byte("a")
		for err := error(nil); last[0] != 'b'; _, err = near.Read(last) {
			if err != nil {
				t.Fatal("read: ", err)
			}
		}
		if err := <-written; err != nil {
			t.Fatal("write: ", err)
		}
		if all := <-received; len(all) < len(sent) || string(all[len(all)-len(sent):]) != string(sent) || len(all) > len(sent)+1 {
			t.Errorf("%d bytes arrived of %d, or others than were sent", len(all), len(sent))
		}
	}
}

func TestADeadlineThatWasPutOffStillComes(t *testing.T) {
	near, _ := connected(t)
	_ = near.SetReadDeadline(time.Now().Add(time.Millisecond))
	_, _ = near.Read(make([]byte, 1))
	later := time.Now().Add(20 * time.Millisecond)
	_ = near.SetReadDeadline(later)
	if _, err := near.Read(make([]byte, 1)); !errors.Is(err, os.ErrDeadlineExceeded) || time.Now().Before(later) {
		t.Errorf("%v, %v before the deadline", err, time.Until(later))
	}
}

// net/http answers 400 to a failed read unless the error says that it was one.
func TestErrorsAreThoseOfTheNetPackage(t *testing.T) {
	near, far := connected(t)
	_ = far.(*Conn).SetLinger(0)
	_ = far.Close()
	_, reset := near.Read(make([]byte, 1))
	_ = near.Close()
	_, closed := near.Read(make([]byte, 1))
	for _, err := range []error{reset, closed} {
		if failed, ok := errors.AsType[*net.OpError](err); !ok || failed.Op != "read" {
			t.Errorf("%#v", err)
		}
	}
	if !errors.Is(closed, net.ErrClosed) {
		t.Error(closed)
	}
}
