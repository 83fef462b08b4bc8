package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/windows"
)

// rename tries for some seconds, since Windows cannot replace a file while a reader has it open.
// It may go by the path, since Windows does not move a directory whose lock file is open.
func rename(root *os.Root, from, to string) error {
	from, to = filepath.Join(root.Name(), from), filepath.Join(root.Name(), to)
	source, err1 := windows.UTF16PtrFromString(from)
	target, err2 := windows.UTF16PtrFromString(to)
	if err := errors.Join(err1, err2); err != nil {
		return err
	}
	for tries := 1; ; tries++ {
		err := windows.MoveFileEx(source, target, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
		if err == nil {
			return nil
		}
		if tries == 100 {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
		}
		time.Sleep(50 * time.Millisecond)
	}
}

// syncDir has nothing to do, since rename writes through.
func syncDir(func(string) (*os.File, error), string) error { return nil }

func freeSpace(path string) (uint64, error) {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return 0, err
	}
	var free uint64
	err = windows.GetDiskFreeSpaceEx(name, &free, nil, nil)
	return free, err
}

func inUse(err error) bool { return errors.Is(err, windows.ERROR_SHARING_VIOLATION) }
