package socket

import (
	"io"
	"net"
	"net/http"
	"testing"
)

func TestAServerStillNoticesAHangUp(t *testing.T) {
	port, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	waiting, noticed := make(chan struct{}), make(chan struct{})
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/wait" {
			waiting <- struct{}{}
			<-r.Context().Done()
			noticed <- struct{}{}
		}
	})}
	go func() { _ = server.Serve(Accepting(port)) }()
	defer server.Close()
	for _, earlier := range []int{0, 3} { // Earlier requests leave nudges behind.
		caller, err := net.Dial("tcp", port.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		for range earlier {
			_, _ = io.WriteString(caller, "GET / HTTP/1.1\r\nHost: a\r\n\r\n")
			if _, err := caller.Read(make([]byte, 1000)); err != nil {
				t.Fatal(err)
			}
		}
		_, _ = io.WriteString(caller, "GET /wait HTTP/1.1\r\nHost: a\r\n\r\n")
		<-waiting
		_ = caller.Close()
		<-noticed
	}
}

// HTTP/2 without TLS reads each frame's payload by itself, however short.
func TestOnlyTheFirstByteReadAloneIsPutOff(t *testing.T) {
	near, far := connected(t)
	_, _ = far.Write([]byte("ab"))
	one := make([]byte, 1)
	if _, err := near.Read(one); err != nil || one[0] != 'a' {
		t.Fatal(one, err)
	}
	watches := near.(*Conn).watches
	watches.mu.Lock() // Putting a read off would wait for this.
	defer watches.mu.Unlock()
	if _, err := near.Read(one); err != nil || one[0] != 'b' {
		t.Fatal(one, err)
	}
}
