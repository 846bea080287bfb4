// Package private lets a public package share unexported functions with rhumb's other packages, so
// that tuning stays out of the public API.
//
// The owner lends a function in its init. One internal package, which imports the owner and so starts
// after it, borrows the function into a documented variable for the rest to call. A call then costs
// what any call of a function value does. A wrong name or type panics at start-up, and so in every test.
package private

import "fmt"

var lent = map[string]any{}

// Lend offers a function under a name, such as "types.withMemo". It is for init functions only.
func Lend(name string, function any) { lent[name] = function }

// Borrow returns the function that was lent under a name.
func Borrow[Func any](name string) Func {
	function, ok := lent[name].(Func)
	if !ok {
		panic(fmt.Sprintf("%s was lent as %T, not %T", name, lent[name], function))
	}
	return function
}
