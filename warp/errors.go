package warp

import (
	"errors"
	"fmt"
)

var (
	// ErrConstant is the cause when a column has no spread to learn from.
	ErrConstant = errors.New("the column is constant, so there is nothing to learn from it")
	// ErrNotInitialized is the cause when a warping that needs data has had none.
	ErrNotInitialized = errors.New("the warping has not been initialized or fitted")
)

// A DataError places a fault in the data.
type DataError struct {
	// Row and Column count from 0. Either is -1 if the fault has none.
	Row, Column int
	Err         error
}

func (e *DataError) Error() string {
	switch {
	case e.Row >= 0 && e.Column >= 0:
		return fmt.Sprintf("row %d, column %d: %v", e.Row, e.Column, e.Err)
	case e.Row >= 0:
		return fmt.Sprintf("row %d: %v", e.Row, e.Err)
	case e.Column >= 0:
		return fmt.Sprintf("column %d: %v", e.Column, e.Err)
	}
	return e.Err.Error()
}

func (e *DataError) Unwrap() error { return e.Err }

// dataError returns a [*DataError] with a formatted cause.
func dataError(row, column int, format string, args ...any) error {
	return &DataError{Row: row, Column: column, Err: fmt.Errorf(format, args...)}
}

// inColumn places a [*DataError] in a column. Other errors pass through.
func inColumn(err error, column int) error {
	if e, ok := errors.AsType[*DataError](err); ok {
		return &DataError{Row: e.Row, Column: column, Err: e.Err}
	}
	return err
}

// inRows renumbers the row of a [*DataError] that came from a part of the data.
func inRows(err error, original func(row int) int) error {
	if e, ok := errors.AsType[*DataError](err); ok && e.Row >= 0 {
		return &DataError{Row: original(e.Row), Column: e.Column, Err: e.Err}
	}
	return err
}

// constantColumn is the error for a column without spread.
func constantColumn(column int) error {
	return &DataError{Row: -1, Column: column, Err: ErrConstant}
}

// checkWidth returns an error if a table has other than the wanted number of
// columns, where 0 wants any.
func checkWidth(want, got int) error {
	if want > 0 && want != got {
		return fmt.Errorf("mismatched widths: the warping takes %d columns, and was given %d", want, got)
	}
	return nil
}
