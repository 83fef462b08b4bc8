//go:build !amd64 || purego

package gear

func fastest() rollFunc { return rollPortable }
