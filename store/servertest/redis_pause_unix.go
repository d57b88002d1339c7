//go:build unix

package servertest

import "syscall"

// Pause stops the process, which then accepts connections and never answers.
func (r *Redis) Pause() { r.signal(syscall.SIGSTOP) }

// Resume lets a paused server go on, with the commands that it was sent meanwhile.
func (r *Redis) Resume() { r.signal(syscall.SIGCONT) }

func (r *Redis) signal(signal syscall.Signal) {
	if err := r.process.Process.Signal(signal); err != nil {
		r.t.Error(err)
	}
}
