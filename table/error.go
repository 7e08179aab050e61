package table

import (
	"cmp"
	"fmt"
)

// An Error places a fault in a file.
type Error struct {
	File string
	// Line is a line of text, or a row of another format. It counts from 1, and is 0 if the fault has none.
	Line int
	// Column is a name, or empty.
	Column string
	Err    error

	// unit is what Line counts, if not lines.
	unit string
}

func (e *Error) Error() string {
	place := e.File
	if e.Line > 0 {
		place += fmt.Sprintf(", %s %d", cmp.Or(e.unit, "line"), e.Line)
	}
	if e.Column != "" {
		place += ", column " + e.Column
	}
	return place + ": " + e.Err.Error()
}

func (e *Error) Unwrap() error { return e.Err }
