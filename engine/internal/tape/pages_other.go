//go:build !linux

package tape

func favourHugePages[T byte | uint16]([]T) {}
