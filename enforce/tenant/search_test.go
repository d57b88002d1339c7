package tenant_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/falaj-gateway/falaj/enforce/records"
	"github.com/falaj-gateway/falaj/enforce/tenant"
	"github.com/falaj-gateway/falaj/policyrecord"
)

func idsOf(page records.Page[*tenant.Tenant]) (ids []string) {
	for _, t := range page.Items {
		ids = append(ids, t.ID)
	}
	return ids
}

func TestSearchForgivesSpelling(t *testing.T) {
	f := newFixture(t)
	f.load([]policyrecord.TenantEntry{
		{ID: "t1", Name: "مؤسسة أحمد للتجارة"},
		{ID: "t2", Name: "مُسْتَشْفَى النور ٢٤"},
		{ID: "t3", Name: "شـركة عبد الله"},
		{ID: "t4", Name: "Café Olé"},
		{ID: "t5", Name: "الإمارات"},
		{ID: "a-nour", Name: "Big Nour"},
		{ID: "b", Name: "Nour Labs"},
		{ID: "nour"},
	})
	for query, want := range map[string]string{
		"احمد": "t1", "مؤسسه": "t1", "موسسة": "t1", "تجارة  أحمد": "t1", "ا\u0654حمد": "t1", "ٱحمد": "t1",
		"مستشفي": "t2", "نور 24": "t2", "۲۴": "t2", "مستشف\u06cc": "t2",
		"شركة": "t3", "شر\u06a9ة": "t3", "عبدالله": "t3", "\u200fشركة\u200f": "t3", "\ufeb7\ufeae\ufedb\ufe94": "t3",
		"CAFE": "t4", "ＯＬＥ": "t4", "T4": "t4", "امارات": "t5", "ا\ufefbمارات": "t5",
		"nour": "nour b a-nour", "أحمد النور": "", "\xff": "",
	} {
		if got := strings.Join(idsOf(f.Search(query, records.PageRequest{})), " "); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestPagesCoverEveryTenantOnce(t *testing.T) {
	f := newFixture(t)
	var entries []policyrecord.TenantEntry
	var byID, starting, within []string
	for i := range 60 {
		id := fmt.Sprintf("t%02d", i)
		entry, group := policyrecord.TenantEntry{ID: id, Name: "A shop"}, &within
		if i%3 == 0 {
			entry.Name, group = "Shop A", &starting
		}
		entries, byID, *group = append(entries, entry), append(byID, id), append(*group, id)
	}
	f.load(entries)
	expectPages := func(want []string, list func(records.PageRequest) records.Page[*tenant.Tenant]) {
		t.Helper()
		for _, limit := range []int{1, 7, 20, 60} {
			request := records.PageRequest{Limit: limit}
			for chunk := range slices.Chunk(want, limit) {
				page := list(request)
				if request.Cursor = page.Next; !slices.Equal(idsOf(page), chunk) {
					t.Fatalf("a page of %d holds %v, want %v", limit, idsOf(page), chunk)
				}
			}
			if request.Cursor != "" {
				t.Fatalf("the last page of %d has a next", limit)
			}
		}
	}
	expectPages(byID, func(r records.PageRequest) records.Page[*tenant.Tenant] {
		page, err := f.List(t.Context(), r)
		f.ok(err)
		return page
	})
	expectPages(byID, func(r records.PageRequest) records.Page[*tenant.Tenant] { return f.Search(" ", r) })
	expectPages(slices.Concat(starting, within), func(r records.PageRequest) records.Page[*tenant.Tenant] { return f.Search("shop", r) })
}
