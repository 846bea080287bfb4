package kdb

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/javatext"
	"github.com/rhumb-geo/rhumb/types"
)

// String returns Presto's JSON for the tree, byte for byte.
func (t *Tree) String() string { return string(append(t.root.appendJSON([]byte(`{"root":`)), '}')) }

func (n *node) appendJSON(dst []byte) []byte {
	dst = appendOrdinate(append(dst, `{"extent":{"xmin":`...), n.extent.XMin)
	dst = appendOrdinate(append(dst, `,"ymin":`...), n.extent.YMin)
	dst = appendOrdinate(append(dst, `,"xmax":`...), n.extent.XMax)
	dst = appendOrdinate(append(dst, `,"ymax":`...), n.extent.YMax)
	if n.left == nil {
		dst = strconv.AppendInt(append(dst, `},"leafId":`...), int64(n.id), 10)
	} else {
		dst = n.left.appendJSON(append(dst, `},"left":`...))
		dst = n.right.appendJSON(append(dst, `,"right":`...))
	}
	return append(dst, '}')
}

func appendOrdinate(dst []byte, v float64) []byte {
	if math.IsInf(v, 0) {
		return append(javatext.AppendDouble(append(dst, '"'), v), '"')
	}
	return javatext.AppendDouble(dst, v)
}

type jsonNode struct {
	Extent      *struct{ XMin, YMin, XMax, YMax ordinate }
	LeafID      *int32
	Left, Right *jsonNode
}

// ordinate is a number that may be quoted, as an infinity has to be.
type ordinate float64

func (o *ordinate) UnmarshalJSON(text []byte) error {
	v, err := strconv.ParseFloat(strings.Trim(string(text), `"`), 64)
	if err != nil {
		return fmt.Errorf("%.40s is not an ordinate", text)
	}
	*o = ordinate(v)
	return nil
}

// Parse reads Presto's JSON. Like Presto it passes over unknown keys and whatever follows the
// document, and returns no tree and no error for `null`.
func Parse(text string) (*Tree, error) {
	var document *struct{ Root *jsonNode }
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&document); err != nil || document == nil {
		return nil, err
	}
	root, err := document.Root.convert(1)
	if err != nil {
		return nil, err
	}
	return &Tree{root}, nil
}

func (j *jsonNode) convert(depth int) (_ *node, err error) {
	switch {
	case depth > maxDepth:
		return nil, fmt.Errorf("the tree is more than %d levels deep", maxDepth)
	case j == nil && depth == 1:
		return nil, errors.New("there is no root")
	case j == nil:
		return nil, fmt.Errorf("a node at level %d has neither a leafId nor two children", depth-1)
	case j.Extent == nil:
		return nil, fmt.Errorf("a node at level %d has no extent", depth)
	}
	e := j.Extent
	n := &node{extent: types.Box{XMin: float64(e.XMin), YMin: float64(e.YMin), XMax: float64(e.XMax), YMax: float64(e.YMax)}}
	if n.extent.IsEmpty() {
		return nil, fmt.Errorf("the extent %v at level %d is empty", n.extent, depth)
	}
	if j.LeafID != nil {
		n.id = *j.LeafID
		if n.id < 0 || j.Left != nil || j.Right != nil {
			return nil, fmt.Errorf("leaf %d has a negative id or has children", n.id)
		}
		return n, nil
	}
	if n.left, err = j.Left.convert(depth + 1); err != nil {
		return nil, err
	}
	n.right, err = j.Right.convert(depth + 1)
	return n, err
}
