package node_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/falaj-gateway/falaj/web/internal/nodetest"
)

var (
	describedMetric = regexp.MustCompile(`fqName: "(\w+)".*variableLabels: \{(.*)\}\}`)
	selector        = regexp.MustCompile(`(falaj_\w+)(?:\{([^}]*)\})?`)
	matchedLabel    = regexp.MustCompile(`(\w+)(?:=|!=|!~)`)
	// usedLabels finds those that a query groups by or lists, and those that a legend or a summary prints.
	usedLabels = regexp.MustCompile(`\b(?:by|on) \(([^)]*)\)|label_values\(.*, (\w+)\)|\{\{ ?(?:\$labels\.)?(\w+) ?\}\}`)
)

// eachQuery visits every query of a document, followed by the texts that print its labels.
func eachQuery(node any, visit func(string)) {
	switch node := node.(type) {
	case []any:
		for _, item := range node {
			eachQuery(item, visit)
		}
	case map[string]any:
		annotations, _ := node["annotations"].(map[string]any)
		var query string
		for _, part := range []any{node["expr"], node["query"], node["legendFormat"], annotations["summary"]} {
			if text, ok := part.(string); ok {
				query += text + "\n"
			}
		}
		if node["expr"] != nil || node["type"] == "query" {
			visit(query)
		}
		for _, member := range node {
			eachQuery(member, visit)
		}
	}
}

func labelsByMetric(registry *prometheus.Registry) map[string][]string {
	descriptions, labels := make(chan *prometheus.Desc, 1000), map[string][]string{}
	registry.Describe(descriptions)
	close(descriptions)
	for description := range descriptions {
		match := describedMetric.FindStringSubmatch(description.String())
		labels[match[1]] = append(strings.Split(match[2], ","), "job", "instance")
		if strings.HasSuffix(match[1], "_seconds") {
			labels[match[1]+"_bucket"] = append(slices.Clone(labels[match[1]]), "le")
		}
	}
	return labels
}

func TestMonitoringFilesNameRealMetrics(t *testing.T) {
	labels := labelsByMetric(nodetest.Open(t, nodetest.Policy).Metrics)
	for _, file := range []string{"grafana-dashboard.json", "prometheus-rules.yaml"} {
		var document any
		content, err := os.ReadFile("../../../cmd/deploy/" + file)
		if err == nil {
			err = yaml.Unmarshal(content, &document)
		}
		checked := 0
		eachQuery(document, func(query string) {
			var used []string
			for _, match := range usedLabels.FindAllStringSubmatch(query, -1) {
				used = append(used, strings.Split(match[1]+match[2]+match[3], ", ")...)
			}
			for _, metric := range selector.FindAllStringSubmatch(query, -1) {
				wanted := append(slices.Clone(used), "job") // which only a metric that does not exist lacks
				for _, match := range matchedLabel.FindAllStringSubmatch(metric[2], -1) {
					wanted = append(wanted, match[1])
				}
				checked++
				if lacking := slices.DeleteFunc(wanted, func(label string) bool { return slices.Contains(labels[metric[1]], label) }); len(lacking) > 0 {
					t.Errorf("%s: there is no %s with the labels %v", file, metric[1], lacking)
				}
			}
		})
		if named := strings.Count(string(content), "falaj_"); err != nil || checked != named {
			t.Errorf("%s: %d of its %d metrics were checked: %v", file, checked, named, err)
		}
	}
}
