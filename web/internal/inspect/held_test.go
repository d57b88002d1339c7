package inspect

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/falaj-gateway/falaj/enforce"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

func upTo(size int64) *policyrecord.Class { return bounded(bounds{BodyBytes: &size}) }

func TestADeclaredLengthIsJudgedWithoutReading(t *testing.T) {
	r := newRig(t, 0, 0)
	files := bounded(bounds{Files: new(int64(2)), FileBytes: new(int64(100 << 20))})
	for _, c := range []struct {
		class     *policyrecord.Class
		length    int64
		want      string
		needsBody bool
	}{
		{upTo(10), 10, "0", false}, {upTo(10), 11, "body", false}, {upTo(10), -1, "0", true}, {bounded(bounds{}), 1 << 40, "0", false},
		{weighed("", 1), 0, "0", false}, {weighed("", 1), DefaultBodyBytes, "0", true}, {weighed("", 1), DefaultBodyBytes + 1, "body", false},
		{files, DefaultBodyBytes + 200<<20, "0", true}, {files, DefaultBodyBytes + 200<<20 + 1, "body", false},
	} {
		request := post(jsonType, iotest.ErrReader(errors.New("the body was read")))
		request.ContentLength = c.length
		if f, needsBody := r.Head(request, c.class); verdict(f) != c.want || needsBody != c.needsBody {
			t.Errorf("%d bytes: %+v, %v", c.length, f, needsBody)
		}
	}
	request, class := post(jsonType, strings.NewReader("{}")), upTo(10)
	if n := testing.AllocsPerRun(20, func() { r.Head(request, class) }); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAHeldBodyComesOutAsItWentIn(t *testing.T) {
	r := newRig(t, 0, 0)
	const inMemory = maxChunks * chunkBytes
	for _, size := range []int{0, 1, chunkBytes, chunkBytes + 1, inMemory - 1, inMemory, inMemory + 1, 3*inMemory + 5} {
		request := post("", iotest.HalfReader(bytes.NewReader(noise(size))))
		findings, release := r.start(request, 1, upTo(int64(size)))
		if err := iotest.TestReader(request.Body, noise(size)); err != nil || hasFailed(findings[0]) {
			t.Errorf("%d bytes: %+v, %.100v", size, findings, err)
		}
		if len(r.spool.held)+len(r.firstChunks.held) > 0 {
			t.Errorf("%d bytes: room is held after the last byte was read", size)
		}
		release()
	}
}

func TestReadingStopsAtTheBreach(t *testing.T) {
	r, text := newRig(t, 0, 0), "["+strings.Repeat("1,", 1<<19)+"1]"
	for want, class := range map[string]*policyrecord.Class{"body": upTo(100), "records": weighed("", 100)} {
		body := &counted{Reader: strings.NewReader(text)}
		findings, release := r.start(post(jsonType, body), 1, bounded(bounds{Files: new(int64(1))}), class)
		if release(); verdict(findings[1]) != want || body.readBytes > chunkBytes {
			t.Errorf("%+v after %d bytes", findings, body.readBytes)
		}
	}
}

func TestClassesShareOneReading(t *testing.T) {
	r := newRig(t, 0, 0)
	s := compressed("gzip", jsonType, `{"a":[1,2,3],"pad":"`+padding+`","b":[1,2]}`)
	findings, release := r.start(s.request(strings.NewReader(s.body)), 1, observed(weighed("a", 2)), weighed("b", 5), bounded(bounds{}), observed(upTo(1000)))
	defer release()
	for i, want := range []string{"records", "2", "0", "body"} {
		if got := verdict(findings[i]); got != want {
			t.Errorf("class %d: got %s, want %s", i, got, want)
		}
	}
}

func TestObservingLetsEveryByteThrough(t *testing.T) {
	body := []byte(`["` + strings.Repeat("0123456789", 100_000) + `",2]`)
	lost := newRig(t, 0, 0)
	if err := os.Remove(lost.folder); err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		rig                rig
		class              *policyrecord.Class
		enforced, observed string
	}{
		"too large":  {newRig(t, 0, 0), upTo(400_000), "body", "body"},
		"no memory":  {newRig(t, 1, 0), upTo(1 << 20), "crowded", "0"},
		"full spool": {newRig(t, 0, 1<<20), upTo(1 << 20), "crowded", "0"},
		"no folder":  {lost, upTo(1 << 20), "crowded", "0"},
	} {
		for _, want := range []string{c.enforced, c.observed} {
			request := post(jsonType, &counted{Reader: bytes.NewReader(body)})
			findings, release := c.rig.start(request, 1, c.class)
			if err := iotest.TestReader(request.Body, body); err != nil || verdict(findings[0]) != want {
				t.Errorf("%s, %s: %+v, %.100v", name, c.class.Mode, findings, err)
			}
			release()
			observed(c.class)
		}
	}
}

func TestABodyThatFailsToArriveIsUnreadableAndStaysBroken(t *testing.T) {
	request := post(jsonType, io.MultiReader(strings.NewReader("[1]"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	findings, release := newRig(t, 0, 0).start(request, 1, weighed("", 5))
	if read, err := io.ReadAll(request.Body); !findings[0].Unreadable || string(read) != "[1]" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("%+v: %q, %v", findings, read, err)
	}
	release()
	if _, err := request.Body.Read(make([]byte, 1)); err == nil {
		t.Error("a released body can be read")
	}
}

func TestOneOwnerCannotCrowdOutAnother(t *testing.T) {
	const memoryBytes, spoolBytes = 4 << 20, 16 << 20
	r := newRig(t, memoryBytes, spoolBytes)
	hold := func(owner uint64, size int) bool {
		findings, release := r.start(post("", &counted{Reader: bytes.NewReader(make([]byte, size))}), owner, upTo(1<<20))
		if t.Cleanup(release); findings[0].Crowded {
			release()
		}
		return !findings[0].Crowded
	}
	for owner := range uint64(3) {
		for _, size := range []int{400_000, 10} {
			held := 0
			for ; hold(owner, size); held++ {
				if held*max(size, chunkBytes) > spoolBytes/2 {
					t.Fatalf("owner %d holds %d bodies of %d bytes", owner, held, size)
				}
			}
			if held == 0 {
				t.Errorf("owner %d was crowded out for %d bytes", owner, size)
			}
		}
	}
	for owner := range uint64(30) {
		for hold(100+owner, 10) {
		}
	}
	if !hold(1000, 10) {
		t.Error("a newcomer was crowded out")
	}
	if left, _ := os.ReadDir(r.folder); len(left) > 0 && runtime.GOOS != "windows" {
		t.Errorf("spool files have names: %v", left)
	}
}

func TestAnOwnersQueueLeavesTurnsForOthers(t *testing.T) {
	r, s := newRig(t, 0, 0), compressed("gzip", jsonType, "[1]")
	for range maxOwnerTurns {
		r.turns.byOwner[1] <- struct{}{}
		r.turns.all <- struct{}{}
	}
	gone, cancel := context.WithCancel(t.Context())
	cancel()
	for owner, c := range map[uint64]struct {
		ctx  context.Context
		want string
	}{1: {gone, "crowded"}, 2: {t.Context(), "1"}} {
		findings := make([]enforce.Finding, 1)
		r.Body(c.ctx, s.request(strings.NewReader(s.body)), owner, []*policyrecord.Class{weighed("", 1)}, findings)()
		if got := verdict(findings[0]); got != c.want {
			t.Errorf("owner %d: got %s, want %s", owner, got, c.want)
		}
	}
}

// gated is a body whose end waits, as a slow caller's does.
type gated struct {
	arrived *sync.WaitGroup
	end     chan struct{}
}

func (g gated) Read([]byte) (int, error) {
	g.arrived.Done()
	<-g.end
	return 0, io.EOF
}

func TestMemoryIsBoundedWithManyUploadsInFlight(t *testing.T) {
	const uploads, memoryBytes = 100, 8 << 20
	r, text := newRig(t, memoryBytes, 0), `["`+strings.Repeat("x", 500_000)+`"]`
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var arrived, ended sync.WaitGroup
	before, gate := heap(), gated{&arrived, make(chan struct{})}
	arrived.Add(uploads)
	for owner := range uint64(uploads) {
		ended.Go(func() {
			request := post(jsonType, io.MultiReader(strings.NewReader(text), gate))
			findings, release := r.start(request, owner, weighed("", 1))
			defer release()
			if n, err := io.Copy(io.Discard, request.Body); verdict(findings[0]) != "1" || n != int64(len(text)) || err != nil {
				t.Errorf("%+v: %d bytes, %v", findings, n, err)
			}
		})
	}
	arrived.Wait()
	if grown := heap() - before; grown > memoryBytes {
		t.Errorf("%d bytes in flight took %d of memory", uploads*len(text), grown)
	}
	close(gate.end)
	ended.Wait()
}

func TestTheSpoolIsClearedAtTheStart(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"body-1", "other"} {
		if err := os.WriteFile(filepath.Join(folder, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	_, err := NewInspector(Options{Secret: []byte("secret"), Spool: folder})
	if left, _ := os.ReadDir(folder); err != nil || len(left) != 1 || left[0].Name() != "other" {
		t.Errorf("%v, %v", left, err)
	}
}
