package policyrecord

import (
	"strconv"
	"strings"
)

// findings gathers the problems of one input. Its zero value is ready to use.
type findings struct {
	problems Problems
	// lines holds the line of each path and list item that a file states.
	lines map[string]int
	// rejected holds the paths whose values were refused, and damaged the sections above them.
	rejected, damaged map[string]bool
}

func (f *findings) add(path string, line int, p *Problem) {
	f.problems = append(f.problems, Problem{Code: p.Code, Path: path, Line: line, Args: p.Args})
}

// report adds a problem at the line of its path, or of the nearest section that the file has.
func (f *findings) report(path string, p *Problem) {
	stated := path
	for stated != "" && f.lines[stated] == 0 {
		stated = parent(stated)
	}
	f.add(path, f.lines[stated], p)
}

// reportItem adds a problem at the line of a list's item.
func (f *findings) reportItem(path string, index int, p *Problem) {
	f.add(path, f.lines[itemKey(path, index)], p)
}

func itemKey(path string, index int) string { return path + "\n" + strconv.Itoa(index) }

// reject adds a problem with a value that is therefore missing from the settings.
func (f *findings) reject(path string, line int, p *Problem) {
	f.add(path, line, p)
	if near, ok := p.Args["Near"].(string); ok {
		path = join(parent(path), near)
	}
	f.lose(path)
}

// lose notes that the settings lack what was written at a path.
func (f *findings) lose(path string) {
	if f.rejected == nil {
		f.rejected, f.damaged = map[string]bool{}, map[string]bool{}
	}
	f.rejected[path] = true
	for ; path != ""; path = parent(path) {
		f.damaged[path] = true
	}
}

// intact reports whether nothing at, under or above a path was rejected. A check on anything else
// would only repeat that problem in other words: a mistyped rate is not also a burst without one.
func (f *findings) intact(path string) bool {
	if f.damaged[path] {
		return false
	}
	for ; path != ""; path = parent(path) {
		if f.rejected[path] {
			return false
		}
	}
	return !f.rejected[""]
}

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '.'), 0)] }
