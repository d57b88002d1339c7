package route

import "fmt"

// Error says why a pattern or a request's path was refused. Its message is in the catalogue under
// "problem.route." + Code, and Args fills the placeholders.
type Error struct {
	Code string
	Args map[string]any
}

func (e *Error) Error() string {
	if len(e.Args) == 0 {
		return "route: " + e.Code
	}
	return fmt.Sprintf("route: %s %v", e.Code, e.Args)
}

type args = map[string]any
