package listing

import (
	"io"
	"strings"
)

type sidecarFunction struct {
	DocString               string             `json:"docString"`
	FunctionKind            string             `json:"functionKind"`
	OutputType              string             `json:"outputType"`
	ParamTypes              []string           `json:"paramTypes"`
	Schema                  string             `json:"schema"`
	VariableArity           bool               `json:"variableArity"`
	RoutineCharacteristics  characteristics    `json:"routineCharacteristics"`
	AggregateMetadata       *aggregateMetadata `json:"aggregateMetadata,omitempty"`
	TypeVariableConstraints [0]struct{}        `json:"typeVariableConstraints"`
	LongVariableConstraints [0]struct{}        `json:"longVariableConstraints"`
}

type characteristics struct {
	Language       string `json:"language"`
	Determinism    string `json:"determinism"`
	NullCallClause string `json:"nullCallClause"`
}

type aggregateMetadata struct {
	IntermediateType string `json:"intermediateType"`
	IsOrderSensitive bool   `json:"isOrderSensitive"`
}

// WriteSidecar writes the document that a native worker's sidecar serves at /v1/functions. It leaves
// out casts and operators, as that does, and generic functions, whose constraints only Go code knows.
func WriteSidecar(w io.Writer, entries []Entry) error {
	document := map[string][]sidecarFunction{}
	for _, e := range entries {
		isNamed := e.Name[0] >= 'a' && e.Name[0] <= 'z'
		if isNamed && e.Kind != castKind && e.Function.Impl.Returns() != nil {
			document[e.Name] = append(document[e.Name], e.forSidecar())
		}
	}
	return writeIndented(w, document)
}

func (e Entry) forSidecar() sidecarFunction {
	f := sidecarFunction{
		DocString: "native.default." + e.Name, FunctionKind: strings.ToUpper(e.Kind), Schema: "default",
		OutputType: strings.ToLower(e.Returns), ParamTypes: make([]string, len(e.Arguments)),
		// CPP is the one language that Presto knows for a native worker's functions.
		RoutineCharacteristics: characteristics{"CPP", "DETERMINISTIC", "RETURNS_NULL_ON_NULL_INPUT"},
	}
	for i, argument := range e.Arguments {
		f.ParamTypes[i] = strings.ToLower(argument)
	}
	if e.Kind == aggregateKind {
		// The order of rows can show in a result's vertices, or in a sample.
		f.AggregateMetadata = &aggregateMetadata{IntermediateType: strings.ToLower(e.Intermediate), IsOrderSensitive: true}
		f.RoutineCharacteristics.NullCallClause = "CALLED_ON_NULL_INPUT"
	}
	return f
}
