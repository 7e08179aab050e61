package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// maxPageBytes is the most memory that a Parquet file's pages may take: the
// largest of each column, with its dictionary. A few bytes can stand for a huge page.
const maxPageBytes = 2 << 30

var errLargePages = fmt.Errorf("its pages unpack to more than the limit of %d MiB; write it with smaller row groups", maxPageBytes>>20)

// pageBytes returns the memory that maxPageBytes limits, from the pages' headers alone.
func pageBytes(file io.ReaderAt, groups []meta.RowGroup) (total int64, _ error) {
	largest, buffer := make(map[int]int64), bufio.NewReaderSize(nil, 512)
	for _, group := range groups {
		for at := range group.Columns {
			size, err := chunkBytes(file, &group.Columns[at].MetaData, buffer)
			if err != nil {
				return 0, err
			}
			if size > largest[at] {
				total, largest[at] = total+size-largest[at], size
			}
		}
	}
	return total, nil
}

func chunkBytes(file io.ReaderAt, chunk *meta.ColumnMetaData, buffer *bufio.Reader) (int64, error) {
	const cellBytes = 24 // about what a value takes while its page is decoded
	first := chunk.DataPageOffset
	if chunk.DictionaryPageOffset != 0 {
		first = chunk.DictionaryPageOffset
	}
	var dictionary, largest int64
	for next, end := first, first+chunk.TotalCompressedSize; next < end; {
		rest := io.NewSectionReader(file, next, end-next)
		buffer.Reset(rest)
		var h meta.PageHeader
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(buffer)).Decode(&h); err != nil {
			return 0, err
		}
		read, _ := rest.Seek(0, io.SeekCurrent) // That cannot fail.
		if next += read - int64(buffer.Buffered()) + int64(h.CompressedPageSize); h.CompressedPageSize < 0 || next > end {
			return 0, errors.New("a page's size is wrong")
		}
		values := max(h.DataPageHeader.V.NumValues, h.DataPageHeaderV2.V.NumValues, h.DictionaryPageHeader.V.NumValues)
		size := int64(h.UncompressedPageSize) + cellBytes*int64(values)
		if h.Type == meta.DictionaryPage {
			dictionary = max(dictionary, size)
		} else {
			largest = max(largest, size)
		}
	}
	return dictionary + largest, nil
}
