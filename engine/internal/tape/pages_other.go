//go:build !linux

package tape

// FavourHugePages does nothing on this system.
func FavourHugePages[T ~byte | ~int8 | ~uint16 | ~int32 | ~uint32]([]T) {}
