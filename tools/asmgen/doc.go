// Package asmgen holds the generators of nimseq's assembly, one command for each file of it.
// Run `go generate ./...` here to rewrite the committed files.
package asmgen
