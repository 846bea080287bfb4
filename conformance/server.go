package conformance

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rhumb-geo/rhumb/conformance/internal/presto"
	"github.com/rhumb-geo/rhumb/types"
)

const internalError = string(types.GenericInternalError)

// Server describes a Presto coordinator.
type Server struct {
	// URL is http or https. An https one may hold a user and password for basic authentication.
	URL                   string
	User, Catalog, Schema string
	// Session lists session properties, each NAME=VALUE.
	Session []string
	// Timeout bounds each statement, unless it is zero.
	Timeout time.Duration
}

// Connect checks that the server answers, and returns it as an engine. The engine runs only
// queries: to it, a statement that would change something is a SYNTAX_ERROR.
func (s Server) Connect(ctx context.Context) (Engine, error) {
	client, err := presto.New(s.URL, presto.Session{User: s.User, Catalog: s.Catalog, Schema: s.Schema, Properties: s.Session})
	if err != nil {
		return nil, err
	}
	engine := func(ctx context.Context, sql string) (Answer, error) {
		if s.Timeout > 0 {
			var stop context.CancelFunc
			ctx, stop = context.WithTimeout(ctx, s.Timeout)
			defer stop()
		}
		return answerOf(query(ctx, client, trimStatement(sql)))
	}
	answer, err := engine(ctx, "SELECT 1")
	if err == nil && answer.Error != nil {
		err = errors.New(answer.text())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot query %s: %w", client, err)
	}
	return engine, nil
}

// query first asks for the statement's types, which reads no data. Geometries are then fetched through
// ST_AsText, since what Presto sends for a bare one has other digits and windings, or breaks the reply.
func query(ctx context.Context, client *presto.Client, sql string) (presto.Result, error) {
	planned, err := client.Query(ctx, "SELECT * FROM (\n"+sql+"\n) LIMIT 0")
	if err != nil {
		return planned, err
	}
	names, shown := make([]string, len(planned.Types)), make([]string, len(planned.Types))
	for i, sqlType := range planned.Types {
		names[i] = fmt.Sprintf("c%d", i+1)
		shown[i] = asText(names[i], strings.ToLower(sqlType))
	}
	if !slices.Equal(shown, names) {
		// Presto ignores a subquery's ORDER BY unless it has a LIMIT.
		if hasClause(sql, "order by") && !hasClause(sql, "limit") && !hasClause(sql, "fetch first") {
			sql += fmt.Sprintf("\nLIMIT %d", presto.MaxRows+1)
		}
		sql = fmt.Sprintf("SELECT %s FROM (\n%s\n) AS t(%s)", strings.Join(shown, ", "), sql, strings.Join(names, ", "))
	}
	result, err := client.Query(ctx, sql)
	result.Types = planned.Types
	return result, err
}

// asText returns the expression that shows a geometry, or an array of them, as text.
func asText(name, sqlType string) string {
	if sqlType == "geometry" || sqlType == "sphericalgeography" {
		return "ST_AsText(" + name + ")"
	}
	if element, isArray := strings.CutPrefix(sqlType, "array("); isArray {
		if shown := asText(name+"e", strings.TrimSuffix(element, ")")); shown != name+"e" {
			return fmt.Sprintf("transform(%s, %se -> %s)", name, name, shown)
		}
	}
	return name
}

// answerOf keeps as errors the failures that say nothing of the statement, such as a lost worker.
func answerOf(result presto.Result, err error) (Answer, error) {
	if failure, ok := errors.AsType[*presto.Failure](err); ok &&
		(failure.Type == "USER_ERROR" || failure.Code == internalError) && failure.Code != string(types.UserCanceled) {
		return Answer{Error: &Failure{Code: failure.Code, Message: failure.Message}}, nil
	}
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Rows: result.Rows}
	for _, sqlType := range result.Types {
		answer.Types = append(answer.Types, withoutLengths(sqlType))
	}
	return answer, nil
}
