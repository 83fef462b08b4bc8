package table

import (
	"errors"
	"fmt"
	"strings"

	"github.com/gabriel-vasile/mimetype"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/width"
)

// decode returns a file's text with plain digits, line ends and spaces.
func decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), width.Fold), data)
	return plainSpace.Replace(string(data)), err
}

var plainSpace = strings.NewReplacer(
	"\r\n", "\n", "\r", "\n", "\ufeff", "", "\u200b", "", "\x1a", "", "\u00a0", " ", "\u202f", " ", "\u2009", " ")

var errNotText = errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark; save it as UTF-8, or give --as u16 for raw values")

// foreignType says what to do about a file that is not plain text, or returns nil.
func foreignType(data []byte, text string) (binary bool, advice error) {
	kind := mimetype.Detect([]byte(text[:min(len(text), 1<<12)]))
	switch {
	case isA(kind, "text/html", "application/xhtml+xml"):
		return false, errors.New("it is a web page; save the b-file itself, or paste the terms into a text file")
	case isA(kind, "text/xml", "text/rtf"):
		return false, fmt.Errorf("it is a document (%s); save the table as CSV or plain text", kind.Extension())
	case isA(kind, "text/plain"):
		return false, nil
	}
	switch kind = mimetype.Detect(data); {
	case isA(kind, "application/zip", "application/x-ole-storage"):
		return false, errors.New("it is a spreadsheet or a zip archive; save the table as CSV")
	case isA(kind, "application/gzip", "application/zstd", "application/x-xz", "application/x-bzip2", "application/x-7z-compressed", "application/x-tar"):
		return false, errors.New("it is compressed or an archive; unpack it first")
	case isA(kind, "application/pdf"):
		return false, errors.New("it is a PDF; paste the terms into a text file")
	}
	return true, errNotText
}

func isA(kind *mimetype.MIME, names ...string) bool {
	for ; kind != nil; kind = kind.Parent() {
		if mimetype.EqualsAny(kind.String(), names...) {
			return true
		}
	}
	return false
}
