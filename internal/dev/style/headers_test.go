package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A reader takes the statement before the semicolon of an if or a switch to be part of its test, and
// overlooks one that has another purpose.
func TestNoHeaderHidesAnUnrelatedStatement(t *testing.T) {
	const root = "../../.."
	checked := 0
	require.NoError(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case filepath.Ext(path) == ".go":
			checked++
			for _, at := range hiddenStatements(t, path, nil) {
				t.Errorf("%s: the condition does not test what this statement sets, so give it a line of its own", at)
			}
		}
		return nil
	}))
	require.NotZero(t, checked)
}

func TestWhichHeadersHideAStatement(t *testing.T) {
	for header, hides := range map[string]bool{
		"if n := f(); ok":                false,
		"if p.n, err = f(); err != nil":  false,
		"if p.n += m; p.n > most":        false,
		"if n++; n > most":               false,
		"if a, b = f(), g(); a < b":      false,
		"switch n = f(); n":              false,
		"switch n = f(); { case n > 0:;": false,
		"if p.n = n; err != nil":         true,
		"if p.n = n; n > 0":              true,
		"if a, b = f(), g(); a > 0":      true,
		"if n++; ok":                     true,
		"if f(); ok":                     true,
		"switch n = f(); m":              true,
	} {
		if !strings.Contains(header, "{") {
			header += " {"
		}
		found := hiddenStatements(t, "", "package p; func f() { "+header+" } }")
		assert.Equal(t, hides, len(found) > 0, header)
	}
}

func hiddenStatements(t *testing.T, path string, source any) (found []token.Position) {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, parser.SkipObjectResolution)
	require.NoError(t, err)
	for node := range ast.Preorder(file) {
		if statement, tests := headerOf(node); statement != nil && !serves(statement, tests) {
			found = append(found, files.Position(statement.Pos()))
		}
	}
	return found
}

// headerOf returns the statement that opens an if or a switch, and the expressions that are then tested.
func headerOf(node ast.Node) (statement ast.Stmt, tests []ast.Expr) {
	switch node := node.(type) {
	case *ast.IfStmt:
		return node.Init, []ast.Expr{node.Cond}
	case *ast.SwitchStmt:
		if node.Tag != nil {
			return node.Init, []ast.Expr{node.Tag}
		}
		for _, clause := range node.Body.List {
			tests = append(tests, clause.(*ast.CaseClause).List...)
		}
		return node.Init, tests
	}
	return nil, nil
}

// serves reports whether a statement only declares, or sets what the tests read. Of one call's
// results, one is enough.
func serves(statement ast.Stmt, tests []ast.Expr) bool {
	read := map[string]bool{}
	for _, test := range tests {
		for node := range ast.Preorder(test) {
			if e, ok := node.(ast.Expr); ok {
				read[types.ExprString(e)] = true
			}
		}
	}
	isUnread := func(e ast.Expr) bool { return !read[types.ExprString(e)] }
	switch s := statement.(type) {
	case *ast.IncDecStmt:
		return !isUnread(s.X)
	case *ast.AssignStmt:
		return s.Tok == token.DEFINE || len(slices.DeleteFunc(slices.Clone(s.Lhs), isUnread)) >= len(s.Rhs)
	}
	return false
}
