package route

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const noRoute = "none"

func tableOf(t testing.TB, patterns ...string) *Table[string] {
	t.Helper()
	table := &Table[string]{}
	for _, text := range patterns {
		if clash := table.Add(mustParse(t, text), Where{}, text); clash != nil {
			t.Fatalf("%q clashes with %q", text, clash.Value)
		}
	}
	return table
}

// reached takes a request such as "DELETE,POST /items/7".
func reached(t testing.TB, table *Table[string], request string) []string {
	t.Helper()
	methods, path, _ := strings.Cut(request, " ")
	entries, err := table.Match(Where{}, strings.Split(methods, ","), path, nil)
	if err != nil {
		t.Fatalf("%s: %v", request, err)
	}
	values := make([]string, len(entries))
	for i, entry := range entries {
		if values[i] = noRoute; entry != nil {
			values[i] = entry.Value
		}
	}
	return values
}

func expect(t *testing.T, table *Table[string], cases map[string][]string) {
	t.Helper()
	for request, want := range cases {
		if got := reached(t, table, request); !slices.Equal(got, want) {
			t.Errorf("%s reaches %q, want %q", request, got, want)
		}
	}
}

func TestTheMostSpecificWinsInAnyOrder(t *testing.T) {
	patterns := []string{
		"/items/{id}", "GET /items/{id}", "HEAD /items/{id}", "/items/export", "GET /items/export.csv",
		"GET /items/{rest...}", "GET /{kind}/export", "GET /{kind}/7/notes", "/files", "GET /files/{rest...}",
	}
	for range 2 {
		expect(t, tableOf(t, patterns...), map[string][]string{
			"GET /items/7":           {"GET /items/{id}"},
			"PUT /items/7":           {"/items/{id}"},
			"HEAD /items/7":          {"HEAD /items/{id}"},
			"HEAD /users/export":     {"GET /{kind}/export"},
			"GET /items/export":      {"/items/export"},
			"GET /items/export.xml":  {"/items/export"},
			"GET /items/export.csv":  {"GET /items/export.csv"},
			"PUT /items/export.csv":  {"/items/export"},
			"GET /items/7/notes":     {"GET /items/{rest...}"},
			"GET /items.v2/7/notes":  {"GET /{kind}/7/notes"},
			"GET /items":             {"GET /items/{rest...}"},
			"GET /files":             {"/files"},
			"DELETE /items/7/notes":  {noRoute},
			"GET /.well-known/a/...": {noRoute},
			"OPTIONS *":              {noRoute},
		})
		slices.Reverse(patterns)
	}
}

func TestAddKeepsTheFirstOfAShape(t *testing.T) {
	table := tableOf(t, "GET /items/{id}")
	if clash := table.Add(mustParse(t, "get /ITEMS/{key}/"), Where{}, "second"); clash == nil || clash.Value != "GET /items/{id}" {
		t.Errorf("clash is %v", clash)
	}
	expect(t, table, map[string][]string{"GET /items/7": {"GET /items/{id}"}})
}

func TestSpellingDodgesNothing(t *testing.T) {
	table := tableOf(t, "GET /v1/reports", "/تقارير/{id}", "/École")
	for _, request := range []string{
		"GET //v1///reports/", "GET /v1/%72eport%73", "get /V1/REPORTS", "head /v1/reports", "GET /v1/report%C5%BF",
		"GET /v1;a=1/reports;jsessionid=2", "GET /v1/reports%3Bx", "GET /v1/reports.json", "GET /v1/reports%2EXML/",
		"GET /v1/reports.json;x.y", "GET /v1/reports.", "GET /v1/reports.anything-that-rails-takes", "GET /v1/reports%20",
		"GET /index.php/v1/reports", "GET //INDEX.PHP;x/v1/reports.csv", "GET " + strings.Repeat("/", 1000) + "v1/reports",
	} {
		expect(t, table, map[string][]string{request: {"GET /v1/reports"}})
	}
	expect(t, table, map[string][]string{
		"GET /تقارير/٧":                                    {"/تقارير/{id}"},
		"GET /%D8%AA%D9%82%D8%A7%D8%B1%D9%8A%D8%B1/100%25": {"/تقارير/{id}"},
		"GET /%C3%A9cole":                                  {"/École"},
	})
}

func TestEveryReadingIsReported(t *testing.T) {
	const project, export = "/projects/{id}", "/projects/{id}/export"
	table := tableOf(t, project, export, "/projects", "POST /items", "DELETE /items", "/{org}/audit", "/files/{rest...}")
	expect(t, table, map[string][]string{
		"GET /projects/a%2Fexport":     {project, export},
		"GET /projects/group%2fname":   {project, noRoute},
		"GET /projects%2Fa":            {project, noRoute},
		`GET /projects/a\export`:       {project, export},
		"GET /projects/a%5Cexport":     {project, export},
		"GET /projects/a%252Fexport":   {project, export},
		`GET /projects/a%2Fb\export`:   {project, export, noRoute},
		"GET /projects/a/%2565xport":   {export, noRoute},
		"GET /projects/;a":             {"/projects", project},
		"GET /index.php/audit":         {"/{org}/audit", noRoute},
		`GET /files/a%2Fb\c%2541`:      {"/files/{rest...}"},
		"DELETE,POST /items":           {"DELETE /items", "POST /items"},
		"PUT,POST /items":              {"POST /items", noRoute},
		"DELETE,PUT,POST /projects/17": {project},
	})
}

func TestRefusedPaths(t *testing.T) {
	table := tableOf(t, "/{rest...}")
	for code, paths := range map[string][]string{
		"dot_segment": {
			"/a/../b", "/a/./b", "/..", "..", "/a/%2e%2E/b", "/a/.%2e", "/a/..;x/b", "/a/..%3bx/b", "/a/..%2fb", "/a%2f../b",
			`/a\..\b`, "/a%5c..%5cb", "/a/%252e%252e/b", "/a/..%252fb", "/a/%25%32%65", "/a;x%2f../b", "/a/..%20/b",
		},
		"path_control":  {"/a%00", "/a%0d%0ab", "/a\tb", "/a\x7f"},
		"bad_escape":    {"/a%", "/a%2", "/a%zz", "/%u002e", "/%c0%ae%c0%ae/b", "/\xff"},
		"path_fragment": {"/reports#x", "/reports?x"},
		"path_too_long": {"/" + strings.Repeat("a", maxPathBytes)},
	} {
		for _, path := range paths {
			if _, err := table.Match(Where{}, []string{"GET"}, path, nil); err == nil || coded(t, err).Code != code {
				t.Errorf("%.40q: got %v, want %s", path, err, code)
			}
		}
	}
}

func TestTooManyReadings(t *testing.T) {
	table := tableOf(t, "PUT /{a}", "POST /{a}", "PUT /a/b", "POST /a/b")
	if got := reached(t, table, "PUT,POST /a%2Fb"); len(got) != MaxMatches {
		t.Errorf("reaches %q", got)
	}
	if _, err := table.Match(Where{}, []string{"PATCH", "PUT", "POST"}, "/a%2Fb", nil); coded(t, err).Code != "ambiguous" {
		t.Error(err)
	}
}

func TestMethodMatters(t *testing.T) {
	table := tableOf(t, "POST /reports", "/search", "DELETE /items/{id}", "POST /files/new", "/files/{rest...}")
	for path, want := range map[string]bool{
		"/reports": false, "/search": false, "/unknown": false, "/files/a": false, "/items/..": false,
		"/items/7": true, "/items%2F7": true, "/files/new": true,
	} {
		if got := table.MethodMatters(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

func TestMatchDoesNotAllocate(t *testing.T) {
	table := tableOf(t, "GET /{version}/items/{id}", "/تقارير")
	for _, path := range []string{"/v1/Items/7.json", "/%D8%AA%D9%82%D8%A7%D8%B1%D9%8A%D8%B1", "/index.php/a%2Fb"} {
		allocations := testing.AllocsPerRun(20, func() {
			var into [MaxMatches]*Entry[string]
			_, _ = table.Match(Where{}, []string{"GET"}, path, into[:0])
			table.MethodMatters(path)
		})
		if allocations > 0 {
			t.Errorf("%s: %v allocations", path, allocations)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	for _, size := range []int{10, 2000} {
		b.Run(fmt.Sprint(size, "_routes"), func(b *testing.B) {
			var patterns, paths []string
			for i := range size {
				patterns = append(patterns, fmt.Sprintf("GET /{version}/kind%04d/{id}/notes", i))
				paths = append(paths, fmt.Sprintf("/v1/kind%04d/12345/notes", i))
			}
			table, methods, into := tableOf(b, patterns...), []string{"GET"}, make([]*Entry[string], MaxMatches)
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				if entries, err := table.Match(Where{}, methods, paths[i%size], into); err != nil || entries[0] == nil {
					b.Fatal(entries, err)
				}
			}
		})
	}
}
