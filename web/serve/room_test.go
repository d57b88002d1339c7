package serve

import "testing"

func TestThePortsLeaveAQuarterOfTheFiles(t *testing.T) {
	for _, files := range []int{256, 1024, 65536, 1 << 20} {
		for _, checks := range []bool{false, true} {
			r := roomWithin(files, defaultMaxConnections, checks)
			if used := r.gateway + r.requests() + r.check + r.admin; used > files/4*3 || r.admin == 0 || (r.check > 0) != checks {
				t.Errorf("%d files, checks %v: %+v takes %d", files, checks, r, used)
			}
			if files == 1<<20 && r.gateway != defaultMaxConnections {
				t.Errorf("with files to spare there is room for %+v", r)
			}
		}
	}
}
