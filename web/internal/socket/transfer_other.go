//go:build !(linux && (amd64 || arm64))

package socket

import "net"

func reader(tcp *net.TCPConn) func([]byte) (int, error) { return tcp.Read }
func writer(tcp *net.TCPConn) func([]byte) (int, error) { return tcp.Write }
