//go:build !unix

package progress

import "io"

// inForeground is true where there is no job control.
func inForeground(io.Writer) bool { return true }
