package types

// Builder gathers deep copies of values into a flat column that owns all its memory.
// It is how rows outlive the batch that they came in.
type Builder struct {
	column       Column
	arena        Arena
	children     []*Builder // an array's elements, or a row's fields
	childColumns []*Column
	onGrow       func(bytes int64)
}

// NewBuilder returns an empty builder.
func NewBuilder(t *Type) *Builder {
	b := &Builder{column: *NewBuffer(t)}
	for _, part := range t.physical.Parts() {
		b.addChild(part)
	}
	return b
}

func (b *Builder) addChild(t *Type) {
	child := NewBuilder(t)
	b.children, b.childColumns = append(b.children, child), append(b.childColumns, child.Column())
}

// Append copies the given rows of source, which has the builder's type.
func (b *Builder) Append(source *Column, rows []int32) {
	if len(rows) == 0 {
		return
	}
	start := b.extend(len(rows))
	b.column.typ.storage.keep(b, start, source, rows)
	if source.bad != nil {
		b.column.bad = source.appendBadRows(b.column.bad, start, rows)
	}
}

// AppendNull adds a NULL row.
func (b *Builder) AppendNull() { b.column.SetNull(int32(b.extend(1))) }

func (b *Builder) extend(rows int) (start int) {
	c := &b.column
	start = c.rows
	if b.onGrow != nil {
		if bytes := c.typ.storage.growth(c.values, start+rows); bytes > 0 {
			b.onGrow(bytes)
		}
	}
	c.rows += rows
	c.values = c.typ.storage.resize(c.values, c.rows)
	if len(c.nulls) > 0 {
		c.extendNulls()
	}
	return start
}

// Len returns the number of rows so far.
func (b *Builder) Len() int { return b.column.rows }

// Column returns the rows. It is the same column each time: it grows with Append, and its values
// stay valid until Reset.
func (b *Builder) Column() *Column { return &b.column }

// Size returns the bytes that the builder holds.
func (b *Builder) Size() int64 {
	size := b.column.typ.storage.size(b.column.values) + int64(cap(b.column.nulls)) + b.arena.Size()
	for _, child := range b.children {
		size += child.Size()
	}
	return size
}

// Reset drops the rows and keeps their memory for new ones.
func (b *Builder) Reset() {
	b.column.Reset(0)
	b.arena.Reset()
	for _, child := range b.children {
		child.Reset()
	}
}
