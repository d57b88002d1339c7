package history

// BetweenWrites runs do while nothing is being written.
func (r *Recorder) BetweenWrites(do func()) {
	r.writer.Lock()
	defer r.writer.Unlock()
	do()
}
