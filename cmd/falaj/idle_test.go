package main

import "testing"

func TestMemoryIsGivenBackOnceInEachLull(t *testing.T) {
	var watch lull
	var allocated uint64
	for i, step := range []struct {
		bytes uint64
		want  bool
	}{
		{50 << 20, false}, {1 << 10, true}, {1 << 10, false}, // A start, and then quiet.
		{1 << 20, false}, {0, false}, // Too little to be worth it.
		{9 << 20, false}, {1 << 20, false}, {0, true},
	} {
		if allocated += step.bytes; watch.begun(allocated) != step.want {
			t.Errorf("step %d: want %t", i, step.want)
		}
	}
	unmapProgram() // The tests that follow run on pages that have come back.
}
