//go:build !amd64 || purego

package gear

func kernels() []rollFunc { return []rollFunc{rollPortable} }
