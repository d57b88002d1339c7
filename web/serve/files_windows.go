package serve

import "math"

// mostFiles is how many files the process may open, which only memory limits here.
func mostFiles() int { return math.MaxInt32 }
