package places

import "testing"

func TestEveryItemIsFoundAndNoOther(t *testing.T) {
	var index Index
	find := func(item uint32) (uint32, bool) {
		return index.Find(uint64(item/3), func(place uint32) bool { return place == item }) // Three share each hash.
	}
	for item := range uint32(5000) {
		if _, found := find(item); found {
			t.Fatalf("%d was found before it was added", item)
		}
		index.Add(uint64(item/3), item)
		for _, earlier := range []uint32{0, item / 2, item} {
			if place, found := find(earlier); !found || place != earlier {
				t.Fatalf("after %d items, %d is at %d, found %t", item+1, earlier, place, found)
			}
		}
	}
	if len(index.slots) > 2*5000+8 {
		t.Errorf("%d slots for 5000 items", len(index.slots))
	}
}

func TestAClearedIndexFindsNothingAndKeepsItsRoom(t *testing.T) {
	var index Index
	var room int
	for round := range uint64(4) {
		for item := range uint64(100) {
			index.Add(100*round+item, uint32(item))
		}
		if round == 0 {
			room = len(index.slots)
		}
		index.Clear()
		if _, found := index.Find(100*round, func(uint32) bool { return true }); found || len(index.slots) != room {
			t.Fatalf("round %d: found %t, with %d slots in place of %d", round, found, len(index.slots), room)
		}
	}
}
