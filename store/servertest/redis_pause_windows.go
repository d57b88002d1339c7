package servertest

// Pause skips the test, since Windows cannot stop a process.
func (r *Redis) Pause() { r.t.Skip("a process cannot be paused on Windows") }

// Resume has nothing to undo.
func (r *Redis) Resume() {}
