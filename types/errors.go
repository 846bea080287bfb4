package types

import (
	"context"
	"errors"
	"fmt"
)

// Code is the name of one of Presto's standard error codes. It is an error itself,
// so errors.Is(err, types.SyntaxError) tells what kind err is.
type Code string

// The codes that rhumb reports.
const (
	InvalidFunctionArgument  Code = "INVALID_FUNCTION_ARGUMENT"
	InvalidCastArgument      Code = "INVALID_CAST_ARGUMENT"
	InvalidWindowFrame       Code = "INVALID_WINDOW_FRAME"
	DivisionByZero           Code = "DIVISION_BY_ZERO"
	NumericValueOutOfRange   Code = "NUMERIC_VALUE_OUT_OF_RANGE"
	SyntaxError              Code = "SYNTAX_ERROR"
	NotSupported             Code = "NOT_SUPPORTED"
	SubqueryMultipleRows     Code = "SUBQUERY_MULTIPLE_ROWS"
	ExceededLocalMemoryLimit Code = "EXCEEDED_LOCAL_MEMORY_LIMIT"
	UserCanceled             Code = "USER_CANCELED"
	// GenericUserError covers a file that is missing, damaged or cannot be written.
	GenericUserError     Code = "GENERIC_USER_ERROR"
	GenericInternalError Code = "GENERIC_INTERNAL_ERROR"
)

func (c Code) Error() string { return string(c) }

type codedError struct {
	error
	code Code
}

func (e codedError) Unwrap() []error { return []error{e.code, e.error} }

// Errorf is fmt.Errorf with a code attached. The code is not part of the message.
func Errorf(code Code, format string, args ...any) error {
	return codedError{fmt.Errorf(format, args...), code}
}

// CodeOf returns the outermost code in err's chain: UserCanceled for a context's error,
// and fallback when there is none.
func CodeOf(err error, fallback Code) Code {
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return UserCanceled
	}
	if code, ok := errors.AsType[Code](err); ok {
		return code
	}
	return fallback
}
