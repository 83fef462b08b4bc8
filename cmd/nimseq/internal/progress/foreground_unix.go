//go:build unix

package progress

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// inForeground reports whether this process may set the terminal's modes, as a pb.Pool does.
// The shell would stop a background job for it.
func inForeground(out io.Writer) bool {
	f, ok := out.(*os.File)
	if !ok {
		return false
	}
	foreground, err := unix.IoctlGetInt(int(f.Fd()), unix.TIOCGPGRP)
	own, unknown := unix.Getpgid(0)
	return err == nil && unknown == nil && foreground == own
}
