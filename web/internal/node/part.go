package node

import (
	"reflect"
	"sync"
)

// parts are what packages that import this one keep with a node, by type.
type parts struct {
	mu     sync.Mutex
	opened map[reflect.Type]interface{ Close() }
}

// Part returns the node's one T, which open makes when it is first asked for. It is closed before
// the rest of the node.
func Part[T interface{ Close() }](n *Node, open func(*Node) T) T {
	n.parts.mu.Lock()
	defer n.parts.mu.Unlock()
	if n.parts.opened == nil {
		n.parts.opened = map[reflect.Type]interface{ Close() }{}
	}
	key := reflect.TypeFor[T]()
	if n.parts.opened[key] == nil {
		n.parts.opened[key] = open(n)
	}
	return n.parts.opened[key].(T)
}

func (p *parts) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, part := range p.opened {
		part.Close()
	}
}
